import numpy as np

from pictale.extractors.sound import describe_sound
from pictale.records import Span

TIME = np.arange(3 * 16_000) / 16_000
ROOM = np.random.default_rng(0).normal(0, 1e-4, len(TIME))


def described(voice=300, hum=0.0, gain=0.3):
    speaking = gain * np.sin(2 * np.pi * voice * TIME) * (abs(TIME - 1.5) < 0.5)
    samples = (ROOM + speaking + hum * np.sin(2 * np.pi * 50 * TIME)).clip(-1, 1)
    return describe_sound(samples.astype(np.float32), [Span(1, 2)])


def test_the_background_shows_a_hum_and_nothing_of_the_voice():
    plain = np.array(described().background)
    assert np.allclose(described(voice=150).background, plain)
    assert (described(hum=0.001).background - plain)[:4].max() > 20


def test_a_held_vowel_is_no_background():
    assert describe_sound(np.sin(2 * np.pi * 200 * TIME, dtype=np.float32), []).background == ()


def test_clipping_is_measured():
    assert described().clipped == 0
    assert described(gain=5).clipped > 0.25
