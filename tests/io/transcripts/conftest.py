import pytest

from pictale.io.transcripts import read_transcript
from pictale.records import Clip, Recording


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read a transcript from a file with the given ending and content, cut to `start` and `end`."""
    folder = tmp_path_factory.mktemp("transcripts")

    def read(ending, content, start=0.0, end=None):
        path = folder / f"said{ending}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_transcript(Recording("said", Clip(folder / "said.wav", start, end), path))

    return read
