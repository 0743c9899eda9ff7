import numpy as np
import pytest

from pictale.audio import SAMPLE_RATE, decode
from pictale.audio.frames import conditioned
from pictale.spans import total, within
from pictale.transcription.vad import detect_speech

TIME = np.arange(8 * SAMPLE_RATE) / SAMPLE_RATE
NOISE = np.random.default_rng(0).normal(size=len(TIME))
TONE = np.sin(2 * np.pi * 440 * TIME)
NOT_SPEECH = {
    "nothing": TIME[:0],
    "a few samples": NOISE[:50],
    "silence": 0 * TIME,
    "faint hiss": NOISE / 1e4,
    "loud hiss": NOISE / 4,
    "rumble": np.cumsum(NOISE) / 1e3,
    "bursts": NOISE * (TIME % 1 < 0.3) / 4,
    "tone": TONE / 2,
    "beeps": TONE * (TIME % 1 < 0.4) / 2,
    "hum": (TIME * 120 % 1 - 0.5) / 2,
    "sweep": np.sin(2 * np.pi * 150 * TIME**2) / 2,
}


def speech_in(samples):
    return detect_speech(conditioned(samples.astype(np.float32)))


@pytest.mark.parametrize("name", NOT_SPEECH)
def test_silence_noise_and_tones_are_not_speech(name):
    assert speech_in(NOT_SPEECH[name]) == ()


def test_a_sustained_vowel_is_not_speech(shared_data):
    files = sorted(shared_data.glob("parkinson-vowels/*/*.flac"))[:30]
    assert [speech_in(decode(file)) for file in files] == [()] * 30


def test_neither_a_low_level_nor_rumble_hides_speech(shared_data):
    samples = decode(shared_data / "monologues/en0.flac", 9, 17)
    usual = speech_in(samples)
    assert total(usual) > 4
    for changed in (samples / 100, samples / 10 + np.sin(2 * np.pi * 3 * TIME) / 2):
        assert total(within(speech_in(changed), usual)) > 0.95 * total(usual)
