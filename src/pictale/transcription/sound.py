"""What the detectors need of the raw sound: a steady level, and its spectrum."""

import functools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pictale.audio import SAMPLE_RATE, Samples
from pictale.records import Span

Rows = NDArray[np.float32]

_FRAME, _HOP, _BANDS = 400, 160, 40
_LOUD = 0.2
"""The root mean square that the loudest moments are brought to."""
_MOST_GAIN = 300.0


def conditioned(samples: Samples) -> Samples:
    """Without rumble, and at one level. The voice detector misses quiet or rumbling speech."""
    if len(samples) < _FRAME:
        return samples
    taper = np.hanning(_FRAME - 1)
    clear = samples - np.convolve(samples, (taper / taper.sum()).astype(np.float32), "same")
    frames = sliding_window_view(clear, _FRAME)[::_FRAME]
    loud = np.sqrt(np.quantile(np.einsum("ij,ij->i", frames, frames), 0.99) / _FRAME)
    clear *= _LOUD / max(float(loud), _LOUD / _MOST_GAIN)
    return np.asarray(clear, np.float32)


def excerpt(samples: Samples, span: Span) -> Samples:
    return samples[round(max(span.start, 0) * SAMPLE_RATE) : round(span.end * SAMPLE_RATE)]


def extent(samples: Samples) -> Span:
    return Span(0.0, len(samples) / SAMPLE_RATE)


def mel_power(sound: Samples) -> Rows:
    """The power in 40 bands, a row every 10 ms."""
    frames = sliding_window_view(np.pad(sound, _FRAME // 2), _FRAME)[::_HOP]
    taper = np.hanning(_FRAME + 1)[:-1].astype(np.float32)
    power: Rows = np.square(np.abs(np.fft.rfft(frames * taper))) @ _mel_filters().T
    return power


def variety(sound: Samples) -> float:
    """How far the spectrum strays from its median, in dB: about 9 in speech, 3 in a held sound."""
    power = mel_power(np.diff(sound))
    loudness = power.sum(axis=1)
    audible = power[loudness >= np.quantile(loudness, 0.9) / 100]
    levels = 10 * np.log10(audible.reshape(len(audible), -1, 4).sum(axis=2) + 1e-12)
    return float(np.median(np.sqrt(np.square(levels - np.median(levels, axis=0)).mean(axis=1))))


@functools.cache
def _mel_filters() -> Rows:
    from faster_whisper.feature_extractor import FeatureExtractor

    return np.asarray(FeatureExtractor.get_mel_filters(SAMPLE_RATE, _FRAME, _BANDS), np.float32)
