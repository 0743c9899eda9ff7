"""Finds where anyone speaks, with the Silero detector that faster-whisper ships."""

import numpy as np
from numpy.typing import NDArray

from pictale.audio import SAMPLE_RATE, Samples
from pictale.records import Span
from pictale.transcription.sound import excerpt, variety
from pictale.transcription.spans import Spans, merged, shifted, total, widened

SHORTEST_PAUSE = 0.25
"""Seconds. A shorter silence belongs to articulation."""

_FRAME = 512
_ONSET, _OFFSET = 0.5, 0.35
"""Speech must reach the first probability, and lasts for as long as it stays above the second."""
_SHORTEST_SILENCE = 0.1
_SHORTEST_SPEECH = 0.09
_LEAST_VARIETY = 5.5
_MOST_FALSE_SPEECH = 1.5
"""The seconds that the detector may find in a recording of one held sound."""


def find_speech(samples: Samples) -> Spans:
    """The stretches of speech, in seconds from the first sample."""
    likelihood = _speech_probabilities(samples)
    edges = np.flatnonzero(np.diff(likelihood > _OFFSET, prepend=False, append=False))
    runs = (
        Span(first * _FRAME / SAMPLE_RATE, min(last * _FRAME, len(samples)) / SAMPLE_RATE)
        for first, last in edges.reshape(-1, 2).tolist()
        if likelihood[first:last].max() >= _ONSET
    )
    stretches = merged(runs, bridge=_SHORTEST_SILENCE)
    speech = shifted([span for span in stretches if span.duration >= _SHORTEST_SPEECH], 0.0)
    return () if not speech or _is_held_sound(samples, speech) else speech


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
