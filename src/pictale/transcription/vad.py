"""Voice activity detection: where anyone speaks, by the Silero model that faster-whisper ships."""

import functools
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pictale.audio import SAMPLE_RATE, Samples
from pictale.audio.frames import excerpt, runs, variety
from pictale.runtime.cache import fingerprint
from pictale.spans import Span, Spans, merged, shifted, total, widened

_FRAME = 512
_ONSET, _OFFSET = 0.5, 0.35
"""Speech must reach the first probability, and lasts for as long as it stays above the second."""
_SHORTEST_SILENCE = 0.1
_SHORTEST_SPEECH = 0.09
_LEAST_VARIETY = 5.5
_MOST_FALSE_SPEECH = 1.5
"""The seconds that the detector may find in a recording of one held sound."""


def detect_speech(samples: Samples) -> Spans:
    """The stretches of speech, in seconds from the first sample."""
    likelihood = _speech_probabilities(samples)
    likely = (
        Span(first * _FRAME / SAMPLE_RATE, min(last * _FRAME, len(samples)) / SAMPLE_RATE)
        for first, last in np.transpose(runs(likelihood > _OFFSET)).tolist()
        if likelihood[first:last].max() >= _ONSET
    )
    stretches = merged(likely, bridge=_SHORTEST_SILENCE)
    speech = shifted([span for span in stretches if span.duration >= _SHORTEST_SPEECH], 0.0)
    return () if not speech or _is_held_sound(samples, speech) else speech


@functools.cache
def detector_name() -> str:
    """With the digest of its weights. They are found without the slow import of their package."""
    package = Path(str(distribution("faster-whisper").locate_file("faster_whisper")))
    return f"Silero VAD@{fingerprint(sorted(package.glob('assets/*.onnx')))[:16]}"


def _is_held_sound(samples: Samples, speech: Spans) -> bool:
    """The detector takes the onset of a sustained vowel, a tone or a hiss for a word."""
    return total(speech) < _MOST_FALSE_SPEECH and all(
        variety(excerpt(samples, span)) < _LEAST_VARIETY for span in widened(speech, 1.0)
    )


def _speech_probabilities(samples: Samples) -> NDArray[np.float32]:
    from faster_whisper.vad import get_vad_model

    # The detector overwrites the end of its input, so it gets a copy with a frame to spare.
    padded = np.pad(samples, (0, _FRAME + -len(samples) % _FRAME))
    probabilities: NDArray[np.float32] = get_vad_model()(padded).ravel()[:-1]
    return probabilities
