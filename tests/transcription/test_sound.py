import numpy as np
import sounds

from pictale.records import Clip
from pictale.runtime.cache import Cache
from pictale.spans import Span
from pictale.transcription.sound import background, describe_sound

TIME = np.arange(3 * 16_000) / 16_000
ROOM = np.random.default_rng(0).normal(0, 1e-4, len(TIME))


def sound(voice=300, hum=0.0, gain=0.3):
    speaking = gain * np.sin(2 * np.pi * voice * TIME) * (abs(TIME - 1.5) < 0.5)
    samples = (ROOM + speaking + hum * np.sin(2 * np.pi * 50 * TIME)).clip(-1, 1)
    return samples.astype(np.float32)


def test_the_background_shows_a_hum_and_nothing_of_the_voice():
    plain = background(sound(), [Span(1, 2)])
    assert np.allclose(background(sound(voice=150), [Span(1, 2)]), plain)
    assert (background(sound(hum=0.001), [Span(1, 2)]) - plain)[:4].max() > 20


def test_a_held_vowel_is_no_background():
    assert not background(np.sin(2 * np.pi * 200 * TIME, dtype=np.float32), []).size


def test_clipping_is_measured(tmp_path):
    def clipped(gain):
        path = sounds.write(tmp_path / f"{gain}.wav", sound(gain=gain))
        return describe_sound(Cache(tmp_path), Clip(path)).clipped

    assert clipped(0.3) == 0
    assert clipped(5) > 0.25
