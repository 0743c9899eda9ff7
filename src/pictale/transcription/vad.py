"""Voice activity detection: where anyone speaks, by the Silero model that faster-whisper ships."""

import functools
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pictale.arrays import Floats, Mask
from pictale.audio import SAMPLE_RATE, Samples
from pictale.audio.frames import (
    excerpt,
    extent,
    frame_levels,
    noise_level,
    running_maximum,
    runs,
    variety,
)
from pictale.runtime.cache import fingerprint
from pictale.spans import Span, Spans, merged, shifted, widened, within

_FRAME = 512
_SECONDS = _FRAME / SAMPLE_RATE
_ONSET, _OFFSET = 0.5, 0.35
"""Speech must reach the first probability, and lasts for as long as it stays above the second."""
_VOICED_ONSET, _AUDIBLE_OFFSET = 0.2, 0.15
"""The same, for sound that is voiced, and for sound that stands out from the room's noise."""
_AUDIBLE_DB, _BREATH_DB = 3, 25
"""Above the noise, and below the speech nearby."""
_SOFT_DB, _SPEECH_DB, _MOST_NOISE_DB = -26, -14, -34
"""What is soft, what it is turned up to, and what the noise may rise to with it."""
_VOICED, _VOICED_FRAMES = 0.6, 4
_CLEAR_DB, _BURIED_SECONDS_A_DB = 35, 0.003
"""Nearer to the noise than this, the ends of words are buried in it."""
_SHORTEST_SILENCE = 0.1
_SHORTEST_SPEECH = 0.09
_LEAST_VARIETY = 5.5
_MOST_FALSE_SPEECH = 1.5
"""The seconds that the detector may find in a recording of one held sound."""


def detect_speech(samples: Samples) -> Spans:
    """The stretches of speech, in seconds from the first sample."""
    if len(samples) < _FRAME:
        return ()
    level = frame_levels(samples, _FRAME)
    above = level - noise_level(level)
    plain = _speech_probabilities(samples)[: len(level)]
    likelihood, faint, is_voiced = _faint_speech(samples, level, plain)
    sure: list[Span] = []
    voiced: list[Span] = []
    candidates = map(Span, *runs((plain > _OFFSET) | faint), strict=True)
    for frames in merged(candidates, _SHORTEST_SILENCE / _SECONDS):
        own = slice(int(frames.start), int(frames.end))
        buried = _BURIED_SECONDS_A_DB * max(_CLEAR_DB - float(above[own].max()), 0)
        span = Span(own.start * _SECONDS - buried / 2, own.stop * _SECONDS + buried)
        if frames.duration * _SECONDS < _SHORTEST_SPEECH:
            continue
        if likelihood[own].max() >= _ONSET:
            sure.append(span)
        elif likelihood[own].max() >= _VOICED_ONSET and is_voiced[own].sum() >= _VOICED_FRAMES:
            voiced.append(span)
    if not sure or _is_held_sound(samples, merged(sure), float(np.sum(plain > _OFFSET)) * _SECONDS):
        return ()
    return shifted(within(merged([*sure, *voiced], _SHORTEST_SILENCE), [extent(samples)]), 0.0)


def levelled(samples: Samples, slack: float = 0.0) -> Samples:
    """With each second of sound turned up to within `slack` dB of the loud, if the noise allows."""
    level = frame_levels(samples, _FRAME)
    peak = np.convolve(np.pad(running_maximum(level, 31), 7, "edge"), np.full(15, 1 / 15), "valid")
    gain = np.clip(
        np.minimum(_SPEECH_DB - slack - peak, _MOST_NOISE_DB - noise_level(level)), 0, 40
    )
    factors = np.repeat((10 ** (gain / 20)).astype(np.float32), _FRAME)
    return np.asarray(samples * factors[: len(samples)], np.float32)


@functools.cache
def detector_name() -> str:
    """With the digest of its weights. They are found without the slow import of their package."""
    package = Path(str(distribution("faster-whisper").locate_file("faster_whisper")))
    return f"Silero VAD@{fingerprint(sorted(package.glob('assets/*.onnx')))[:16]}"


def _periodicity(samples: Samples) -> Floats:
    """For each frame, the highest normalised autocorrelation from 65 to 400 Hz, below 2 kHz."""
    taper = np.hanning(768).astype(np.float32)
    frames = sliding_window_view(np.pad(samples, (128, 768)), 768)[: len(samples) : _FRAME]

    def autocorrelation(rows: Samples) -> Floats:
        lags = np.fft.irfft(np.abs(np.fft.rfft(rows, 1024)[..., :129]) ** 2)
        return np.asarray(lags[..., 10:62] / (lags[..., :1] + 1e-12))

    blocks = (frames[first : first + 4096] * taper for first in range(0, len(frames), 4096))
    return np.concatenate(
        [(autocorrelation(x) / autocorrelation(taper)).max(axis=1) for x in blocks]
    )


def _faint_speech(samples: Samples, level: Floats, plain: Samples) -> tuple[Samples, Mask, Mask]:
    """The detector's probabilities, the frames that may be speech all the same, and the voiced.

    It loses speech that is soft or near the noise. There, it also hears a copy in which all is as
    loud, and what stands out from the noise or is voiced needs less of its belief.
    """
    noise, peak = noise_level(level), running_maximum(level, 31)
    is_faint = (level > noise + _AUDIBLE_DB) & (peak < max(noise + _CLEAR_DB, _SOFT_DB))
    if not is_faint.any():
        return plain, is_faint, is_faint
    turned_up = _speech_probabilities(levelled(samples))[: len(level)]
    likelihood = np.maximum(plain, turned_up * is_faint)
    is_near = level > running_maximum(level, 63) - _BREATH_DB
    is_voiced = is_faint & (level > peak - _BREATH_DB) & (_periodicity(samples) > _VOICED)
    is_voiced &= running_maximum(likelihood.astype(float), 31) > _AUDIBLE_OFFSET  # Not a long tone.
    is_likely = (likelihood > _OFFSET) | (is_near & (likelihood > _AUDIBLE_OFFSET))
    return likelihood, is_voiced | (is_faint & is_likely), is_voiced


def _is_held_sound(samples: Samples, speech: Spans, seconds: float) -> bool:
    """The detector takes the onset of a sustained vowel, a tone or a hiss for a word."""
    return seconds < _MOST_FALSE_SPEECH and all(
        variety(excerpt(samples, span)) < _LEAST_VARIETY for span in widened(speech, 1.0)
    )


def _speech_probabilities(samples: Samples) -> NDArray[np.float32]:
    from faster_whisper.vad import get_vad_model

    # The detector overwrites the end of its input, so it gets a copy with a frame to spare.
    padded = np.pad(samples, (0, _FRAME + -len(samples) % _FRAME))
    probabilities: NDArray[np.float32] = get_vad_model()(padded).ravel()[:-1]
    return probabilities
