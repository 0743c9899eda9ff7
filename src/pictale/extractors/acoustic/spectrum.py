"""A window's spectrum, as 22 Bark bands and 12 mel-frequency cepstral coefficients."""

import numpy as np
from scipy import fft

from pictale.audio import SAMPLE_RATE
from pictale.audio.frames import mel_filterbank
from pictale.extractors.acoustic.waveform import Floats

_BARK_BANDS = 22
_CEPSTRA = 12
_FFT_SIZE = 1024
_HERTZ = fft.rfftfreq(_FFT_SIZE, 1 / SAMPLE_RATE)
_MEL_BANDS = 32
# As in DisVoice. Half of a transition can be silence, and the floor keeps the room out of it.
_MEL_FLOOR = 1.0
_LIFTER = 22
_PRE_EMPHASIS = 0.97
# About what 16-bit rounding leaves in a bin; it stands in for digital silence.
_LEAST_MAGNITUDE = 1e-4


def _bark_weights() -> Floats:
    """Each row averages the bins of one critical band."""
    barks = 13 * np.arctan(0.00076 * _HERTZ) + 3.5 * np.arctan((_HERTZ / 7500) ** 2)
    members = np.floor(barks) == np.arange(_BARK_BANDS)[:, None]
    return np.asarray(members / members.sum(axis=1, keepdims=True), np.float32)


_BARK_WEIGHTS = _bark_weights()
_EMPHASIS = np.abs(1 - _PRE_EMPHASIS * np.exp(-2j * np.pi * _HERTZ / SAMPLE_RATE))
_MEL_WEIGHTS = (mel_filterbank(_FFT_SIZE, _MEL_BANDS, 0, SAMPLE_RATE / 2) * _EMPHASIS).astype(
    np.float32
)
_LIFTS = 1 + _LIFTER / 2 * np.sin(np.pi * np.arange(1, _CEPSTRA + 1) / _LIFTER)


def bark_bands(windows: Floats) -> Floats:
    """The natural logarithm of the mean magnitude in each band."""
    return np.log(np.maximum(_bands(windows, _BARK_WEIGHTS), _LEAST_MAGNITUDE))


def cepstra(windows: Floats) -> Floats:
    """Coefficients 1 to 12. Coefficient 0 is only the level."""
    mels = np.log(np.maximum(_bands(windows, _MEL_WEIGHTS), _MEL_FLOOR))
    return np.asarray(_LIFTS * fft.dct(mels, norm="ortho")[:, 1 : _CEPSTRA + 1])


def _bands(windows: Floats, weights: Floats) -> Floats:
    taper = np.hamming(windows.shape[1]).astype(np.float32)
    magnitudes = np.abs(fft.rfft(windows * taper, _FFT_SIZE))
    # Unlike a matrix product, this starts no threads and rounds alike in every batch.
    return np.asarray(np.vecdot(magnitudes[:, None, :], weights))
