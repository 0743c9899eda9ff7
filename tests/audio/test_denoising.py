import numpy as np

from pictale.audio.denoising import denoise

TIME = np.arange(4 * 16_000) / 16_000
TONE = (0.3 * np.sin(2 * np.pi * 220 * TIME)).astype(np.float32)


def test_noise_between_sounds_falls_and_the_sounds_stay():
    noisy = TONE * (TIME % 2 < 1) + np.random.default_rng(0).normal(0, 0.01, len(TIME))
    clean = denoise(noisy.astype(np.float32))
    sound, pause = slice(2000, 14_000), slice(18_000, 30_000)
    assert len(clean) == len(noisy)
    assert clean[pause].std() < noisy[pause].std() / 3
    assert abs(clean[sound].std() / noisy[sound].std() - 1) < 0.05


def test_a_held_vowel_is_not_taken_for_noise():
    assert np.array_equal(denoise(TONE), TONE)
