"""F0 and voicing every 10 ms, after RAPT (Talkin 1995), with the settings that DisVoice gives it.

The track is the cheapest path through each frame's candidate periods, or through no voice at all.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation

from pictale.arrays import Indices
from pictale.audio import SAMPLE_RATE
from pictale.extractors.acoustic.linear_prediction import (
    autocorrelation,
    inverse_filters,
    residual_energy,
)
from pictale.extractors.acoustic.periodicity import (
    CANDIDATES,
    NOISE_POWER,
    candidate_periods,
    merits,
)
from pictale.extractors.acoustic.waveform import STEP, Floats, Waveform, blockwise

_CLEAR_PEAK = 0.6

# RAPT's weights.
_VOICING_COST = 0.2
_GLIDE_COST = 2.0
_OCTAVE_JUMP_COST = 0.35
_SWITCH_COST = 0.005
_STEADY_SPECTRUM_COST = 0.5
_LEVEL_COST = 0.5

_CHANGE_WIDTH = 480
_CHANGE_TAPER = np.hanning(_CHANGE_WIDTH).astype(np.float32)
_CHANGE_ORDER = 18
# White noise at this share of a window's power keeps its deepest valleys out of the comparison.
_SPECTRAL_FLOOR = 0.03
_PRE_EMPHASIS = 0.4


@dataclass(frozen=True)
class Pitch:
    """F0 in Hz, NaN where there is no voice: `fine` for every frame, `coarse` for every second.

    The coarse track is searched on its own, so it passes over the briefest breaks and bursts.
    """

    fine: Floats
    coarse: Floats


class _Trellis(NamedTuple):
    """A row a frame. State 0 of `costs` is no voice, and the others are the candidate `periods`."""

    frames: Indices
    periods: Floats
    costs: Floats
    onset_costs: Floats
    offset_costs: Floats

    def moves_into(self, rows: Indices) -> Floats:
        """The cost of each move from the row before, as [row, state before, state after]."""
        glide = np.abs(np.log(self.periods[rows, None, :] / self.periods[rows - 1, :, None]))
        glide = np.minimum(glide, _OCTAVE_JUMP_COST + np.abs(glide - np.log(2)))
        elapsed = self.frames[rows] - self.frames[rows - 1]
        moves = np.zeros((len(rows), CANDIDATES + 1, CANDIDATES + 1))
        moves[:, 1:, 1:] = glide * (_GLIDE_COST / elapsed)[:, None, None]
        moves[:, 0, 1:] = self.onset_costs[rows, None]
        moves[:, 1:, 0] = self.offset_costs[rows, None]
        return moves


def track_pitch(waveform: Waveform) -> Pitch:
    trellis = _build_trellis(waveform)
    return Pitch(*(_track(trellis, waveform.frame_count, every) for every in (1, 2)))


def _build_trellis(waveform: Waveform) -> _Trellis:
    periods, peaks = candidate_periods(waveform)
    # Voice cannot win far from a clear peak. So only the stretches around those are searched, each
    # with two frames of no voice at its ends, one of which the coarse track sees.
    possible = _widen(peaks.max(axis=1) > _CLEAR_PEAK)
    peaks[~possible] = 0
    frames = np.flatnonzero(_widen(possible))
    costs = _state_costs(periods[frames], peaks[frames])
    switches = blockwise(partial(_switch_costs, waveform), frames, size=4096)
    return _Trellis(frames, periods[frames], costs, *switches.T)


def _widen(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return np.asarray(binary_dilation(mask, iterations=2))


def _track(trellis: _Trellis, frame_count: int, every: int) -> Floats:
    trellis = _Trellis._make(column[trellis.frames % every == 0] for column in trellis)
    firsts = np.flatnonzero(np.diff(trellis.frames, prepend=-np.inf) > every)
    states = _cheapest_paths(trellis, firsts)
    voiced = np.flatnonzero(states)
    f0 = np.full(frame_count, np.nan)
    f0[trellis.frames[voiced]] = SAMPLE_RATE / trellis.periods[voiced, states[voiced] - 1]
    return f0[::every]


def _state_costs(periods: Floats, peaks: Floats) -> Floats:
    voiced = np.where(peaks > 0, 1 - merits(periods, peaks), np.inf)
    return np.column_stack([peaks.max(axis=1) - _VOICING_COST, voiced])


def _switch_costs(waveform: Waveform, frames: Indices) -> Floats:
    """Voice starts cheaply where the level rises and the spectrum changes, and stops likewise."""
    neighbours = np.union1d(frames - 1, frames + 1)
    found = waveform.analyse(
        neighbours * STEP - _CHANGE_WIDTH // 2, _CHANGE_WIDTH, _level_and_spectrum
    )
    levels, correlations = found[:, 0], found[:, 1:]
    filters = inverse_filters(correlations)
    before, after = np.searchsorted(neighbours, [frames - 1, frames + 1])
    itakura = residual_energy(filters[after], correlations[before])
    itakura /= residual_energy(filters, correlations)[before]
    steadiness = 0.2 / (itakura - 0.8)  # 1 for equal spectra, falling towards 0.
    switch = _SWITCH_COST + _STEADY_SPECTRUM_COST * steadiness
    rise = levels[after] / levels[before]
    return np.column_stack([switch + _LEVEL_COST / rise, switch + _LEVEL_COST * rise])


def _level_and_spectrum(windows: Floats) -> Floats:
    """A column of RMS levels, then the autocorrelation of each pre-emphasised window."""
    noise = NOISE_POWER * float(_CHANGE_TAPER @ _CHANGE_TAPER)
    tapered = windows * _CHANGE_TAPER
    correlations = autocorrelation(tapered[:, 1:] - _PRE_EMPHASIS * tapered[:, :-1], _CHANGE_ORDER)
    correlations[:, 0] = (1 + _SPECTRAL_FLOOR) * correlations[:, 0] + noise
    return np.column_stack([np.sqrt(np.vecdot(tapered, tapered) + noise), correlations])


def _cheapest_paths(trellis: _Trellis, firsts: Indices) -> Indices:
    """Each row's state, by a Viterbi search that goes through all the stretches side by side."""
    lengths = np.diff(firsts, append=len(trellis.frames))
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
