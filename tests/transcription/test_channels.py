import numpy as np
import pytest

from pictale.spans import Span
from pictale.transcription.channels import by_microphone, speech_by_channel
from pictale.transcription.diarization import Diarization

SPEECH = (Span(1, 5), Span(6, 8))


def levels(first, second):
    """Synthetic: two channels' decibels in each of the two stretches of speech."""
    frames = np.full((450, 2), -60.0)
    frames[50:250], frames[300:400] = first, second
    return frames + np.random.default_rng(0).normal(0, 1.5, frames.shape)


@pytest.mark.parametrize("gain", [0, 15])
def test_each_microphone_gets_its_speaker_whatever_its_gain(gain):
    found = speech_by_channel(levels((-20, -32), (-34, -22)) + np.array([0, gain]), SPEECH)
    assert found == {0: SPEECH[:1], 1: SPEECH[1:]}


@pytest.mark.parametrize(
    "frames",
    [
        levels((-20, -20), (-22, -22)),
        levels((-20, -23), (-23, -20)),
        levels((-20, -60), (-44, -60)),
    ],
    ids=["the same sound", "a stereo microphone", "a dead channel and a soft sentence"],
)
def test_other_stereo_says_nothing_of_the_speakers(frames):
    assert speech_by_channel(frames, SPEECH) == {}


def test_the_voices_outrank_who_says_most():
    channels = {0: SPEECH[:1], 1: SPEECH[1:]}
    assert by_microphone(channels, Diarization()).interviewer[0].start > 5
    assert by_microphone(channels, Diarization((Span(1, 4),))).interviewer[0].end < 6
