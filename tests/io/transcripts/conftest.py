import pytest

from pictale.io.transcripts import read_transcript, render_transcript
from pictale.records import Clip, Recording


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read a transcript from a file with the given ending and content, cut to `start` and `end`."""
    folder = tmp_path_factory.mktemp("transcripts")

    def read(ending, content, start=0.0, end=None, **fields):
        path = folder / f"said{ending}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        clip = Clip(folder / "said.wav", start, end)
        return read_transcript(Recording("said", clip, path, **fields))

    return read


@pytest.fixture(scope="session")
def render():
    """The ending and the content of a transcript's file."""
    return lambda transcript, format, name="a": render_transcript(
        transcript, Recording(name), format
    )
