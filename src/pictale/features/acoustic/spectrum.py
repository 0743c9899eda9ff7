"""A window's spectrum, as 22 Bark bands and 12 mel-frequency cepstral coefficients."""

import numpy as np
from scipy import fft

from pictale.features.acoustic.waveform import RATE, Floats

WIDTH = 640
BARK_BANDS = 22
CEPSTRA = 12

_FFT_SIZE = 1024
_HERTZ = fft.rfftfreq(_FFT_SIZE, 1 / RATE)
_TAPER = np.hamming(WIDTH).astype(np.float32)
_MEL_BANDS = 32
_LIFTER = 22
_PRE_EMPHASIS = 0.97
# About what 16-bit rounding leaves in a bin; it stands in for digital silence.
_LEAST_MAGNITUDE = 1e-4


def _bark_weights() -> Floats:
    """Each row averages the bins of one critical band."""
    barks = 13 * np.arctan(0.00076 * _HERTZ) + 3.5 * np.arctan((_HERTZ / 7500) ** 2)
    members = np.floor(barks) == np.arange(BARK_BANDS)[:, None]
    return np.asarray(members / members.sum(axis=1, keepdims=True), np.float32)


def _mel_weights() -> Floats:
    """Triangles evenly spaced in mels, which also apply the pre-emphasis."""
    mels = np.log1p(_HERTZ / 700)
    places = (_MEL_BANDS + 1) * mels / mels[-1]
    triangles = np.maximum(1 - np.abs(places - np.arange(1, _MEL_BANDS + 1)[:, None]), 0)
    emphasis = np.abs(1 - _PRE_EMPHASIS * np.exp(-2j * np.pi * _HERTZ / RATE))
    return np.asarray(triangles * emphasis, np.float32)


_WEIGHTS = np.vstack([_bark_weights(), _mel_weights()])
_LIFTS = 1 + _LIFTER / 2 * np.sin(np.pi * np.arange(1, CEPSTRA + 1) / _LIFTER)


def bands_and_cepstra(windows: Floats) -> Floats:
    """A row a window: the log magnitude in each Bark band, then the coefficients from the first."""
    magnitudes = np.maximum(np.abs(fft.rfft(windows * _TAPER, _FFT_SIZE)), _LEAST_MAGNITUDE)
    barks, mels = np.hsplit(np.log(np.vecdot(magnitudes[:, None, :], _WEIGHTS)), [BARK_BANDS])
    return np.hstack([barks, _LIFTS * fft.dct(mels, norm="ortho")[:, 1 : CEPSTRA + 1]])
