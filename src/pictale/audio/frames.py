"""Sound as a row of frames: their level, their mel bands, and runs of them."""

import functools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from pictale.arrays import Floats, Indices
from pictale.audio.decoding import SAMPLE_RATE, Samples
from pictale.spans import Span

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


def frame_levels(samples: Samples, size: int) -> Floats:
    """In decibels below full scale, for each `size` samples."""
    frames = np.pad(samples, (0, -len(samples) % size)).reshape(-1, size)
    return np.asarray(10 * np.log10(np.einsum("ij,ij->i", frames, frames) / size + 1e-10), float)


def noise_level(levels: Floats) -> float:
    """That of the quietest twentieth of the frames. Digital silence is no room's noise."""
    heard = levels[levels > -99]
    smooth = np.convolve(heard, np.full(5, 0.2), "valid") if len(heard) > 5 else levels
    return float(np.quantile(smooth, 0.05))


def running_maximum(level: Floats, frames: int) -> Floats:
    """Within so many frames around each."""
    highest: Floats = sliding_window_view(np.pad(level, frames // 2, "edge"), frames).max(axis=1)
    return highest


def mel_power(sound: Samples) -> Rows:
    """The power in 40 bands, a row every 10 ms."""
    frames = sliding_window_view(np.pad(sound, _FRAME // 2), _FRAME)[::_HOP]
    taper = np.hanning(_FRAME + 1)[:-1].astype(np.float32)
    power: Rows = np.square(np.abs(np.fft.rfft(frames * taper))) @ _slaney_filterbank().T
    return power


def variety(sound: Samples) -> float:
    """How far the spectrum strays from its median, in dB: about 9 in speech, 3 in a held sound."""
    power = mel_power(np.diff(sound))
    loudness = power.sum(axis=1)
    audible = power[loudness >= np.quantile(loudness, 0.9) / 100]
    levels = 10 * np.log10(audible.reshape(len(audible), -1, 4).sum(axis=2) + 1e-12)
    return float(np.median(np.sqrt(np.square(levels - np.median(levels, axis=0)).mean(axis=1))))


def mel_filterbank(fft_size: int, bands: int, lowest: float, highest: float) -> NDArray[np.float64]:
    """Bands × FFT bins: triangles evenly spaced on HTK's mel scale, between two frequencies."""
    mels = np.log1p(np.fft.rfftfreq(fft_size, 1 / SAMPLE_RATE) / 700)
    places = np.interp(mels, np.log1p(np.array([lowest, highest]) / 700), [0, bands + 1])
    return np.asarray(np.maximum(1 - np.abs(places - np.arange(1, bands + 1)[:, None]), 0))


def runs(mask: ArrayLike) -> tuple[Indices, Indices]:
    """Where each run of true values starts and stops."""
    edges = np.flatnonzero(np.diff(np.asarray(mask, bool), prepend=False, append=False))
    return edges[::2], edges[1::2]


@functools.cache
def _slaney_filterbank() -> Rows:
    """The speaker encoder was trained on these bands, which faster-whisper has too."""
    from faster_whisper.feature_extractor import FeatureExtractor

    return np.asarray(FeatureExtractor.get_mel_filters(SAMPLE_RATE, _FRAME, _BANDS), np.float32)
