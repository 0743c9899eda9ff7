"""Noise removal by spectral gating."""

import numpy as np

from pictale.audio.decoding import Samples

_WINDOW, _HOP = 512, 128
_BLOCK = 2**20
"""About a minute of samples. Each block has its own noise estimate, which also bounds memory."""
_QUIET_SHARE = 0.2
_GATE_DEVIATIONS = 1.5
_CLOSED_GAIN = 0.1
_LEAST_CONTRAST_DB = 6.0


def denoise(samples: Samples) -> Samples:
    """The same sound, 20 dB quieter wherever it does not rise above its own background."""
    if len(samples) < 4 * _WINDOW:
        return samples
    blocks = np.array_split(samples, -(-len(samples) // _BLOCK))
    return np.concatenate([_gate(block) for block in blocks], dtype=np.float32)


def _gate(samples: Samples) -> Samples:
    from scipy import ndimage, signal  # It takes a second to import.

    _, _, spectrum = signal.stft(samples, nperseg=_WINDOW, noverlap=_WINDOW - _HOP)
    power = np.abs(spectrum) ** 2 + 1e-20
    level, loudness = 10 * np.log10(power), 10 * np.log10(power.sum(axis=0))
    quiet, loud = np.quantile(loudness, [_QUIET_SHARE, 1 - _QUIET_SHARE / 4])
    if loud - quiet < _LEAST_CONTRAST_DB:
        return samples  # A held vowel has no background to learn from: it would gate itself.
    background = level[:, loudness <= quiet]
    threshold = background.mean(axis=1) + _GATE_DEVIATIONS * background.std(axis=1)
    # Smoothing the gate over neighbouring bins and frames avoids a warble.
    is_open = ndimage.uniform_filter((level > threshold[:, None]).astype(np.float32), size=(3, 5))
    gain = np.clip(1.5 * is_open, _CLOSED_GAIN, 1)
    _, gated = signal.istft(spectrum * gain, nperseg=_WINDOW, noverlap=_WINDOW - _HOP)
    return np.asarray(gated[: len(samples)], dtype=np.float32)
