"""F0 and voicing every 10 ms, after RAPT (Talkin 1995), with the settings that DisVoice gives it.

The peaks of each frame's normalised cross-correlation are its candidate periods. The track is the
cheapest path through them, or through no voice at all.
"""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from pictale.features.acoustic.contour import runs
from pictale.features.acoustic.linear_prediction import (
    autocorrelation,
    inverse_filters,
    residual_energy,
)
from pictale.features.acoustic.waveform import RATE, STEP, Floats, Indices, Waveform

LOWEST_F0 = 60
HIGHEST_F0 = 350

_SHORTEST_LAG = RATE // HIGHEST_F0
_LONGEST_LAG = -(-RATE // LOWEST_F0)
_REFERENCE = 120
_WIDTH = _REFERENCE + _LONGEST_LAG + 1
_FFT_SIZE = fft.next_fast_len(_WIDTH, real=True)
_CANDIDATES = 6
# Sound near this power, 56 dB under the recording's peak, is too faint to count as voice.
_NOISE_POWER = 2.3e-6
_LEAST_PEAK = 0.3
_CLEAR_PEAK = 0.6

_LONG_LAG_COST = 0.3
_VOICING_COST = 0.2
_GLIDE_COST = 2.0
_OCTAVE_JUMP_COST = 0.35
_SWITCH_COST = 0.005
_STEADY_SPECTRUM_COST = 0.5
_LEVEL_COST = 0.5

_CHANGE_WIDTH = 480
_CHANGE_TAPER = np.hanning(_CHANGE_WIDTH).astype(np.float32)
_CHANGE_ORDER = 18
SHIFT = 0
STAB = 1.03


@dataclass(frozen=True)
class _Trellis:
    """A row a frame. State 0 of `costs` is no voice, and the others are the candidate `periods`."""

    periods: Floats
    costs: Floats
    onset_costs: Floats
    offset_costs: Floats

    def moves_into(self, rows: Indices) -> Floats:
        """The cost of each move, as [row, state before, state after]."""
        before, after = np.log(self.periods[rows - 1]), np.log(self.periods[rows])
        glide = np.abs(after[:, None, :] - before[:, :, None])
        octave_jump = _OCTAVE_JUMP_COST + np.abs(glide - np.log(2))
        moves = np.zeros((len(rows), _CANDIDATES + 1, _CANDIDATES + 1))
        moves[:, 1:, 1:] = _GLIDE_COST * np.minimum(glide, octave_jump)
        moves[:, 0, 1:] = self.onset_costs[rows, None]
        moves[:, 1:, 0] = self.offset_costs[rows, None]
        return moves


def track_pitch(waveform: Waveform) -> Floats:
    """F0 in Hz for each frame, or NaN where there is no voice."""
    frames = np.arange(waveform.frame_count)
    candidates = waveform.analyse(frames * STEP + SHIFT, _WIDTH, _candidates)
    periods, peaks = candidates[:, 0], candidates[:, 1]

    # Voice cannot win far from a clear peak, so only the stretches around those are searched.
    clear = np.pad(peaks.max(axis=1) > _CLEAR_PEAK, 2)
    near = np.logical_or.reduce([clear[shift : shift + len(frames)] for shift in range(5)])
    frames, periods, peaks = frames[near], periods[near], peaks[near]
    trellis = _Trellis(periods, _state_costs(periods, peaks), *_switch_costs(waveform, frames))
    starts, stops = runs(near)
    states = _cheapest_paths(trellis, stops - starts)

    voiced = np.flatnonzero(states)
    f0 = np.full(waveform.frame_count, np.nan)
    f0[frames[voiced]] = RATE / periods[voiced, states[voiced] - 1]
    return f0


def _cross_correlation(windows: Floats) -> Floats:
    """How like its first 7.5 ms each window is at each lag, from -1 to 1."""
    windows = windows - windows[:, :_REFERENCE].mean(axis=1, keepdims=True)
    spectra = fft.rfft(windows, _FFT_SIZE) * fft.rfft(windows[:, :_REFERENCE], _FFT_SIZE).conj()
    products = fft.irfft(spectra, _FFT_SIZE)[:, _SHORTEST_LAG - 1 : _LONGEST_LAG + 2]
    running = np.cumsum(windows * windows, axis=1)
    lagged = (
        running[:, _SHORTEST_LAG + _REFERENCE - 2 :] - running[:, _SHORTEST_LAG - 2 : -_REFERENCE]
    )
    noise = _NOISE_POWER * _REFERENCE
    return np.asarray(
        products / np.sqrt((running[:, _REFERENCE - 1, None] + noise) * (lagged + noise))
    )


def _candidates(windows: Floats) -> Floats:
    """The periods and heights of each window's best peaks, as [window, 2, candidate]."""
    correlation = _cross_correlation(windows)
    middle = correlation[:, 1:-1]
    is_peak = (
        (middle > _LEAST_PEAK) & (middle > correlation[:, :-2]) & (middle >= correlation[:, 2:])
    )
    rows, columns = np.nonzero(is_peak)
    left, top, right = (correlation[rows, columns + side] for side in range(3))
    # The vertex of a parabola through the three points places the peak between samples.
    shift = (right - left) / (2 * ((top - left) + (top - right)))
    periods = _SHORTEST_LAG + columns + shift
    peaks = top + shift * (right - left) / 4

    order = np.argsort(rows + _voiced_costs(periods, peaks) / 2)
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    best = ranks < _CANDIDATES
    candidates = np.zeros((len(windows), 2, _CANDIDATES), np.float32)
    candidates[:, 0] = _LONGEST_LAG
    candidates[rows[best], :, ranks[best]] = np.column_stack([periods, peaks])[order[best]]
    return candidates


def _voiced_costs(periods: Floats, peaks: Floats) -> Floats:
    """A sound that repeats also repeats at twice its period, so long periods pay a little more."""
    return 1 - peaks * (1 - _LONG_LAG_COST * periods / _LONGEST_LAG)


def _state_costs(periods: Floats, peaks: Floats) -> Floats:
    voiced = np.where(peaks > 0, _voiced_costs(periods, peaks), np.inf)
    return np.column_stack([peaks.max(axis=1) - _VOICING_COST, voiced])


def _switch_costs(waveform: Waveform, frames: Indices) -> tuple[Floats, Floats]:
    """Voice starts cheaply where the level rises and the spectrum changes, and stops likewise."""
    sides = np.union1d(frames - 1, frames + 1)
    found = waveform.analyse(
        sides * STEP - _CHANGE_WIDTH // 2 + SHIFT, _CHANGE_WIDTH, _level_and_spectrum
    )
    levels, correlations = found[:, 0], found[:, 1:]
    filters = inverse_filters(correlations)
    before, after = np.searchsorted(sides, [frames - 1, frames + 1])
    itakura = residual_energy(filters[after], correlations[before])
    itakura /= residual_energy(filters, correlations)[before]
    switch = _SWITCH_COST + _STEADY_SPECTRUM_COST * 0.2 / (itakura - 0.8)
    rise = levels[after] / levels[before]
    return switch + _LEVEL_COST / rise, switch + _LEVEL_COST * rise


def _level_and_spectrum(windows: Floats) -> Floats:
    """A column of RMS levels, then the autocorrelation of each pre-emphasised window."""
    noise = _NOISE_POWER * float(_CHANGE_TAPER @ _CHANGE_TAPER)
    tapered = windows * _CHANGE_TAPER
    correlations = autocorrelation(tapered[:, 1:] - 0.4 * tapered[:, :-1], _CHANGE_ORDER)
    correlations[:, 0] = STAB * correlations[:, 0] + noise
    return np.column_stack([np.sqrt(np.vecdot(tapered, tapered) + noise), correlations])


def _cheapest_paths(trellis: _Trellis, lengths: Indices) -> Indices:
    """Each row's state, by a Viterbi search that takes all the stretches forward in step."""
    firsts = np.cumsum(lengths) - lengths
    totals = trellis.costs.astype(np.float64)
    sources = np.zeros(totals.shape, np.int8)
    steps = range(1, lengths.max(initial=0))
    for step in steps:
        rows = firsts[lengths > step] + step
        arrivals = totals[rows - 1, :, None] + trellis.moves_into(rows)
        sources[rows] = arrivals.argmin(axis=1)
        totals[rows] += arrivals.min(axis=1)

    states: Indices = totals.argmin(axis=1)
    for step in reversed(steps):
        rows = firsts[lengths > step] + step
        states[rows - 1] = sources[rows, states[rows]]
    return states
