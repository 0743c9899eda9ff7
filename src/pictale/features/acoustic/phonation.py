"""How steady the voice is, from one voiced 40 ms window to the next, 20 ms on."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pictale.features.acoustic.contour import Contour, frames_between, runs, summarise
from pictale.features.acoustic.waveform import Floats, Waveform, centred, decibels

_WIDTH = 640
_APQ_POINTS = 11
_PPQ_POINTS = 5


def measure(waveform: Waveform, f0: Floats) -> dict[str, float]:
    frames, segments = frames_between(*runs(~np.isnan(f0)), every=2)
    peaks, energy = waveform.analyse(centred(frames, _WIDTH), _WIDTH, _peak_and_energy).T
    pitch, amplitude = Contour(f0[frames], segments), Contour(peaks, segments)
    return (
        summarise("f0_delta", pitch.differences().values)
        | summarise("f0_delta2", pitch.differences().differences().values)
        | summarise("jitter", _perturbation(pitch))
        | summarise("shimmer", _perturbation(amplitude))
        | summarise("apq", _perturbation_quotient(amplitude, _APQ_POINTS))
        | summarise("ppq", _perturbation_quotient(Contour(1 / pitch.values, segments), _PPQ_POINTS))
        | summarise("energy", energy)
    )


def _peak_and_energy(windows: Floats) -> Floats:
    return np.column_stack([np.abs(windows).max(axis=1), decibels(windows)])


def _perturbation(contour: Contour) -> Floats:
    """The size of each step, as a percentage of the contour's highest value."""
    return np.asarray(100 * np.abs(contour.differences().values) / contour.values.max(initial=0))


def _perturbation_quotient(contour: Contour, points: int) -> Floats:
    """How far each value lies from the mean of the `points` around it, as a percentage of that."""
    if len(contour.values) < points:
        return np.empty(0)
    around = sliding_window_view(contour.values, points)
    unbroken = contour.segments[points - 1 :] == contour.segments[: 1 - points]
    return np.asarray(100 * np.abs(around[:, points // 2] / around.mean(axis=1) - 1)[unbroken])
