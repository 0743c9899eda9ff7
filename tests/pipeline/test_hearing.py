import pytest

from pictale.pipeline.hearing import hear
from pictale.pipeline.workbench import Workbench
from pictale.recipe import DEFAULT
from pictale.records import Clip, Recording

TINY = DEFAULT.changed({"transcription": {"model": "openai/whisper-tiny"}})


@pytest.fixture
def bench(tmp_path):
    return Workbench.open(tmp_path / "cache", jobs=1, device="cpu")


def test_words_have_times_in_the_original_file(shared_data, bench):
    recording = Recording("a", Clip(shared_data / "monologues/en0.flac", 9.0, 18.0))
    transcript = hear([recording], TINY, bench, words=True).done["a"].transcript
    assert transcript.language == "en"
    assert "let me tell you" in transcript.text
    assert all(9.5 <= word.start < word.end <= 17.5 for word in transcript.words)


def test_a_missing_file_fails_alone(tmp_path, bench):
    recordings = [Recording("gone", Clip(tmp_path / "gone.wav")), Recording("row")]
    batch = hear(recordings, TINY, bench, words=True)
    assert list(batch.done) == ["row"]
    assert "does not exist" in batch.failed[0].reason
