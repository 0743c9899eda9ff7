"""How steady the voice is, from each voiced 40 ms window to the next.

The voiced windows form one sequence, as in DisVoice, so that short syllables count too.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pictale.extractors.acoustic.contour import summarise
from pictale.extractors.acoustic.pitch import Pitch
from pictale.extractors.acoustic.waveform import COARSE_STEP, Floats, Waveform, decibels

_WIDTH = 640
_APQ_POINTS = 11
_PPQ_POINTS = 5


def measure(waveform: Waveform, pitch: Pitch) -> dict[str, float]:
    frames = np.flatnonzero(~np.isnan(pitch.coarse))
    f0 = pitch.coarse[frames]
    amplitude, energy = waveform.analyse(frames * COARSE_STEP, _WIDTH, _peak_and_energy).T
    return (
        summarise("f0_delta", np.diff(f0))
        | summarise("f0_delta2", np.diff(f0, 2))
        | summarise("jitter", _perturbation(f0))
        | summarise("shimmer", _perturbation(amplitude))
        | summarise("apq", _perturbation_quotient(amplitude, _APQ_POINTS))
        | summarise("ppq", _perturbation_quotient(1 / f0, _PPQ_POINTS))
        | summarise("energy", energy)
    )


def _peak_and_energy(windows: Floats) -> Floats:
    return np.column_stack([np.abs(windows).max(axis=1), decibels(windows)])


def _perturbation(values: Floats) -> Floats:
    """The size of each step, as a percentage of the highest value."""
    return np.asarray(100 * np.abs(np.diff(values)) / values.max(initial=0))


def _perturbation_quotient(values: Floats, points: int) -> Floats:
    """How far each value lies from the mean of the `points` around it, as a percentage of that."""
    if len(values) < points:
        return np.empty(0)
    around = sliding_window_view(values, points)
    return np.asarray(100 * np.abs(around[:, points // 2] / around.mean(axis=1) - 1))
