"""The first pass over a recording's audio: its speech, its dropouts, and its background."""

import hashlib
import math
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pictale.arrays import Floats
from pictale.audio import SAMPLE_RATE, Samples
from pictale.audio.frames import conditioned, excerpt, extent, frame_levels, noise_level
from pictale.records import Clip, Sound
from pictale.runtime.cache import Cache, library_versions
from pictale.spans import Span, shifted
from pictale.transcription.channels import speech_by_channel
from pictale.transcription.vad import detect_speech, detector_name

_VERSION = 2
"""Raise it whenever the same samples would be described otherwise."""

_FRAME, _HOP = 1024, 512
_BAND_STARTS = np.unique(np.geomspace(2, _FRAME // 2, 36, endpoint=False).astype(int))
"""Narrow at the bottom, where hum lies."""
_BELOW_VOICE_DB = 15
_FEWEST_FRAMES, _MOST_FRAMES = 4, 2000
_FULL_SCALE = 0.985
_BAND_DB = 60


def describe_sound(cache: Cache, clip: Clip) -> Sound:
    def compute() -> Sound:
        decoded = cache.decode(clip)
        samples, clear = decoded.samples, conditioned(decoded.samples)
        speech, is_silent = detect_speech(clear), not samples.any()
        channels = speech_by_channel(decoded.levels, speech)
        return Sound(
            Span(clip.start, clip.start + extent(samples).end),
            shifted(speech, clip.start),
            decoded.dropouts,
            digest=None if is_silent else hashlib.sha256(samples.data).hexdigest()[:16],
            clipped=0.0 if is_silent else float(np.mean(np.abs(samples) >= _FULL_SCALE)),
            background=tuple(background(samples, speech).tolist()),
            signal_to_noise=signal_to_noise(clear, speech),
            bandwidth=bandwidth(samples, speech),
            channels={x: shifted(spans, clip.start) for x, spans in channels.items()},
        )

    key = (_VERSION, clip, detector_name(), library_versions("av", "onnxruntime"))
    return cache.of(clip).value("sound", key, Sound, compute)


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


def signal_to_noise(samples: Samples, speech: Sequence[Span]) -> float | None:
    """The mean power of the speech over that of the quietest moments."""
    if not (heard := [excerpt(samples, span) for span in speech]):
        return None
    power = sum(float(each @ each) for each in heard) / sum(map(len, heard))
    noise = 10 ** (noise_level(frame_levels(samples, _HOP)) / 10)
    return round(10 * math.log10(max(power / noise - 1, 0.1)), 1)


def bandwidth(samples: Samples, speech: Sequence[Span]) -> float | None:
    """Where the mean spectrum last comes within `_BAND_DB` of its peak: near 4 kHz by telephone."""
    sound = np.concatenate([excerpt(samples, span) for span in speech] or [samples])
    if len(sound) < _FRAME or not sound.any():
        return None
    frames = sliding_window_view(sound, _FRAME)[:: max(_HOP, len(sound) // _MOST_FRAMES)]
    spectrum = _decibels(np.square(np.abs(np.fft.rfft(frames * np.hanning(_FRAME)))).mean(axis=0))
    return float(np.flatnonzero(spectrum > spectrum.max() - _BAND_DB)[-1] * SAMPLE_RATE / _FRAME)


def _decibels(power: NDArray[np.floating]) -> Floats:
    return 10 * np.log10(power.astype(np.float64) + 1e-10)
