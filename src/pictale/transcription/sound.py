"""The first pass over a recording's audio: its speech, its dropouts, and its background."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pictale.arrays import Floats
from pictale.audio import SAMPLE_RATE, Samples
from pictale.audio.frames import conditioned, extent
from pictale.records import Clip, Sound
from pictale.runtime.cache import Cache, library_versions
from pictale.spans import Span, shifted
from pictale.transcription.vad import detect_speech, detector_name

_VERSION = 1
"""Raise it whenever the same samples would be described otherwise."""

_FRAME, _HOP = 1024, 512
_BAND_STARTS = np.unique(np.geomspace(2, _FRAME // 2, 36, endpoint=False).astype(int))
"""Narrow at the bottom, where hum lies."""
_BELOW_VOICE_DB = 15
_FEWEST_FRAMES, _MOST_FRAMES = 4, 2000
_FULL_SCALE = 0.985


def describe_sound(cache: Cache, clip: Clip) -> Sound:
    def compute() -> Sound:
        samples, dropouts = cache.decode(clip)
        speech, is_silent = detect_speech(conditioned(samples)), not samples.any()
        return Sound(
            Span(clip.start, clip.start + extent(samples).end),
            shifted(speech, clip.start),
            dropouts,
            digest=None if is_silent else hashlib.sha256(samples.data).hexdigest()[:16],
            clipped=0.0 if is_silent else float(np.mean(np.abs(samples) >= _FULL_SCALE)),
            background=tuple(background(samples, speech).tolist()),
        )

    key = (_VERSION, clip, detector_name(), library_versions("av", "onnxruntime"))
    return cache.value("sound", key, Sound, compute)


def background(samples: Samples, speech: Sequence[Span]) -> Floats:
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


def _decibels(power: NDArray[np.floating]) -> Floats:
    return 10 * np.log10(power.astype(np.float64) + 1e-10)
