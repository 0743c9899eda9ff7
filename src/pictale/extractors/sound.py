"""What a recording's sound says of its circumstances. No expert reads this: the audit does."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pictale.audio import SAMPLE_RATE, Samples
from pictale.case import Sound
from pictale.records import Span

VERSION = 1
"""Raise it whenever the same samples would be described otherwise."""

_FRAME, _HOP = 1024, 512
_BAND_STARTS = np.unique(np.geomspace(2, _FRAME // 2, 36, endpoint=False).astype(int))
"""Narrow at the bottom, where hum lies."""
_BELOW_VOICE_DB = 15
_FEWEST_FRAMES, _MOST_FRAMES = 4, 2000
_FULL_SCALE = 0.985


def describe_sound(samples: Samples, speech: Sequence[Span]) -> Sound:
    """`speech` is where anyone speaks, in seconds from the first sample."""
    is_silent = not samples.any()
    return Sound(
        digest=None if is_silent else hashlib.sha256(samples.tobytes()).hexdigest()[:16],
        clipped=0.0 if is_silent else float(np.mean(np.abs(samples) >= _FULL_SCALE)),
        background=tuple(_background(samples, speech).tolist()),
    )


def _background(samples: Samples, speech: Sequence[Span]) -> NDArray[np.float64]:
    """The level of each band while no one makes a sound. It is empty if someone always does."""
    if len(samples) < _FRAME:
        return np.empty(0)
    frames = sliding_window_view(samples, _FRAME)[::_HOP]
    level = _decibels(np.einsum("ij,ij->i", frames, frames))
    # A held vowel is not found as speech, so frames must be quiet as well.
    is_quiet = level < np.quantile(level, 0.95) - _BELOW_VOICE_DB
    for span in speech:
        first, last = (int(time * SAMPLE_RATE / _HOP) for time in (span.start, span.end))
        is_quiet[max(first - 1, 0) : last + 1] = False
    quiet = np.flatnonzero(is_quiet)
    if len(quiet) < _FEWEST_FRAMES:
        return np.empty(0)
    chosen = frames[quiet[:: -(-len(quiet) // _MOST_FRAMES)]]
    power = np.abs(np.fft.rfft(chosen * np.hanning(_FRAME))) ** 2
    return np.median(_decibels(np.add.reduceat(power, _BAND_STARTS, axis=1)), axis=0)


def _decibels(power: NDArray[np.floating]) -> NDArray[np.float64]:
    return 10 * np.log10(power.astype(np.float64) + 1e-10)
