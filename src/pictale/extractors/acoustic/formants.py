"""F1 and F2, as poles of a model of five resonances under 5.5 kHz: Praat's usual settings."""

import numpy as np
from scipy import fft

from pictale.arrays import Indices
from pictale.audio import SAMPLE_RATE
from pictale.extractors.acoustic.linear_prediction import inverse_filters
from pictale.extractors.acoustic.waveform import Floats, Waveform

_CEILING = 5500
# Poles this near either end of the band shape its slope, and are no resonances.
_MARGIN = 50
_EMPHASIS_FROM = 50
_ORDER = 10
_WIDTH = 800
_TAPER = np.exp(-48 * np.linspace(-0.5, 0.5, _WIDTH) ** 2).astype(np.float32)


def _correlation_weights() -> Floats:
    """Takes a power spectrum to the autocorrelation of its pre-emphasised band, in one product."""
    hertz = fft.rfftfreq(_WIDTH, 1 / SAMPLE_RATE)
    angles = np.pi * hertz[hertz <= _CEILING] / _CEILING
    emphasis = np.abs(1 - np.exp(-np.pi * _EMPHASIS_FROM / _CEILING - 1j * angles)) ** 2
    emphasis[[0, -1]] /= 2
    return np.asarray(emphasis * np.cos(np.outer(np.arange(_ORDER + 1), angles)))


_WEIGHTS = _correlation_weights()


def track_formants(waveform: Waveform, places: Indices) -> Floats:
    """Rows of F1 and F2 in Hz around the given samples; NaN where resonances are too few."""
    return waveform.analyse(places - _WIDTH // 2, _WIDTH, _lowest_resonances)


def _lowest_resonances(windows: Floats) -> Floats:
    power = np.abs(fft.rfft(windows * _TAPER)[:, : _WEIGHTS.shape[1]]) ** 2
    correlations = np.vecdot(power.astype(np.float64)[:, None, :], _WEIGHTS)
    # A trace of white noise keeps the model of a pure tone stable.
    correlations[:, 0] = correlations[:, 0] * (1 + 1e-9) + 1e-20
    companions = np.tile(np.eye(_ORDER, k=-1), (len(windows), 1, 1))
    companions[:, 0] = -inverse_filters(correlations)[:, 1:]
    hertz = np.angle(np.linalg.eigvals(companions)) * _CEILING / np.pi
    hertz[(hertz < _MARGIN) | (hertz > _CEILING - _MARGIN)] = np.nan
    return np.sort(hertz, axis=1)[:, :2]
