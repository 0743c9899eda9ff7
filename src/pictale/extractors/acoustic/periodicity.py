"""The periods at which each frame repeats: the peaks of its normalised cross-correlation."""

import numpy as np
from scipy import fft

from pictale.arrays import Indices
from pictale.audio import SAMPLE_RATE
from pictale.extractors.acoustic.waveform import STEP, Floats, Waveform, decibels

CANDIDATES = 12

_LOWEST_F0 = 60
_HIGHEST_F0 = 350
_SHORTEST_LAG = SAMPLE_RATE // _HIGHEST_F0
_LONGEST_LAG = SAMPLE_RATE // _LOWEST_F0 + 1
_REFERENCE = 120
_WIDTH = _REFERENCE + _LONGEST_LAG + 1
_FFT_SIZE = fft.next_fast_len(_WIDTH, real=True)
_LEAST_PEAK = 0.3
_LONG_LAG_PENALTY = 0.3

# Sound near this level, against the recording's peak, is too faint to count as voice.
_NOISE_DB = -56.3
NOISE_POWER = 10 ** (_NOISE_DB / 10)
# Under this the audio has been muted, and says nothing of the room.
_MUTED_DB = -90
_BACKGROUND_PERCENTILE = 5
_BACKGROUND_MARGIN_DB = 3
_LEAST_BACKGROUND_DEPTH_DB = 25


def candidate_periods(waveform: Waveform) -> tuple[Floats, Floats]:
    """Each frame's best periods in samples, and their peaks. A peak of 0 is no candidate."""
    audible = _above_background(waveform)
    candidates = _no_candidates(waveform.frame_count)
    candidates[audible] = waveform.analyse(audible * STEP, _WIDTH, _best_peaks)
    return candidates[:, 0], candidates[:, 1]


def merits(periods: Floats, peaks: Floats) -> Floats:
    """A sound that repeats also repeats at twice its period, so long periods count for less."""
    return np.asarray(peaks * (1 - _LONG_LAG_PENALTY * periods / _LONGEST_LAG))


def _above_background(waveform: Waveform) -> Indices:
    """Frames louder than the room. Mains hum has a pitch too, and would fill every pause."""
    starts = np.arange(waveform.frame_count) * STEP
    levels = waveform.analyse(starts, _WIDTH, decibels)
    heard = levels[levels > _MUTED_DB]
    if not heard.size:
        return np.empty(0, np.intp)
    # In a held vowel even the quietest frames are voice, so the room has to lie well below.
    background = min(
        np.percentile(heard, _BACKGROUND_PERCENTILE), heard.max() - _LEAST_BACKGROUND_DEPTH_DB
    )
    # A window that only ends in voice would pass on the pitch of the hum that it starts with.
    levels = np.minimum(levels, waveform.analyse(starts, STEP, decibels))
    return np.flatnonzero(levels > max(background + _BACKGROUND_MARGIN_DB, _NOISE_DB))


def _no_candidates(count: int) -> Floats:
    """Peaks of no height, at a period that is harmless to divide by."""
    return np.tile(np.array([[_LONGEST_LAG], [0]], np.float32), (count, 1, CANDIDATES))


def _best_peaks(windows: Floats) -> Floats:
    """Periods and heights, as [window, 2, candidate]."""
    rows, periods, peaks = _peaks(_cross_correlation(windows))
    # By window, then by merit: a merit never reaches 2, so one sort does both.
    order = np.argsort(2 * rows - merits(periods, peaks))
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    best = ranks < CANDIDATES
    candidates = _no_candidates(len(windows))
    candidates[rows[best], :, ranks[best]] = np.column_stack([periods, peaks])[order[best]]
    return candidates


def _cross_correlation(windows: Floats) -> Floats:
    """How like its first 7.5 ms each window is, from -1 to 1, with a spare lag at either end."""
    windows = windows - windows[:, :_REFERENCE].mean(axis=1, keepdims=True)
    spectra = fft.rfft(windows, _FFT_SIZE) * fft.rfft(windows[:, :_REFERENCE], _FFT_SIZE).conj()
    products = fft.irfft(spectra, _FFT_SIZE)[:, _SHORTEST_LAG - 1 : _LONGEST_LAG + 2]
    running = np.cumsum(windows * windows, axis=1)
    reference = running[:, _REFERENCE - 1, None]
    running = running[:, _SHORTEST_LAG - 2 :]
    lagged = running[:, _REFERENCE:] - running[:, :-_REFERENCE]
    noise = NOISE_POWER * _REFERENCE
    return np.asarray(products / np.sqrt((reference + noise) * (lagged + noise)))


def _peaks(correlation: Floats) -> tuple[Indices, Floats, Floats]:
    """The row, period and height of every peak."""
    before, middle, after = correlation[:, :-2], correlation[:, 1:-1], correlation[:, 2:]
    rows, columns = np.nonzero((middle > _LEAST_PEAK) & (middle > before) & (middle >= after))
    left, top, right = (side[rows, columns] for side in (before, middle, after))
    # The vertex of a parabola through the three points places the peak between samples.
    shift = (right - left) / (2 * ((top - left) + (top - right)))
    return rows, _SHORTEST_LAG + columns + shift, top + shift * (right - left) / 4
