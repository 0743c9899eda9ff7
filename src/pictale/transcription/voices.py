"""What the voices in a recording sound like, step by step, before anyone asks whose they are."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pictale.arrays import Arrays, Floats, Mask
from pictale.audio import SAMPLE_RATE, Samples
from pictale.audio.frames import (
    excerpt,
    frame_levels,
    mel_power,
    noise_level,
    running_maximum,
    runs,
)
from pictale.spans import Span, Spans, divided
from pictale.transcription.speaker_encoder import embed

_RATE = 100
"""Frames a second."""
_STEP, _CONTEXT = 0.75, 1.5
"""Each step is judged by the seconds of speech around it, but never by another passage's."""
_SHORTEST_DIP, _SHORTEST_PASSAGE, _LONGEST_PASSAGE = 0.15, 0.3, 6.0
_MARKS = (15, 30, 45, 60, 80, 100, 125, 152)
_EARLY = _MARKS.index(60)


@dataclass(frozen=True)
class Voices:
    """A row for each step of a recording's speech. A passage is the steps between two silences."""

    times: Floats
    """Steps × 2, from the first sample."""
    passage: NDArray[np.intp]
    level: Floats
    """In decibels."""
    vectors: NDArray[np.float16]
    drift: NDArray[np.float16]
    """Differences between vectors that are surely of one voice. They show what does not matter."""

    @cached_property
    def seconds(self) -> Floats:
        return np.asarray(self.times[:, 1] - self.times[:, 0])

    def spans(self, chosen: Mask) -> Spans:
        return tuple(Span(*each) for each in self.times[chosen].round(3).tolist())


def describe_voices(samples: Samples, speech: Spans) -> Arrays:
    """The fields of `Voices`."""
    power = _above_the_noise(samples)
    steps, contexts, passage = [], [], []
    for index, whole in enumerate(_passages(samples, speech)):
        for step in divided(whole, _STEP):
            start = max(
                min((step.start + step.end - _CONTEXT) / 2, whole.end - _CONTEXT), whole.start
            )
            end = min(start + _CONTEXT, whole.end)
            steps.append(step)
            contexts.append(power[round(start * _RATE) : round(end * _RATE) + 1])
            passage.append(index)
    heard, lengths = embed(contexts, _MARKS), np.array([len(each) for each in contexts])
    vectors, is_long = heard[-1], lengths > _MARKS[-2]
    drift = [(vectors[2:] - vectors[:-2])[np.equal(passage[2:], passage[:-2])]]
    if is_long.sum() > 2:
        # All short sounds resemble one another. The long ones show how, in their first moments.
        early = heard[:, is_long] - vectors[is_long]
        bias = early.mean(axis=1)
        shares = np.array([np.interp(lengths, _MARKS, row) for row in np.eye(len(_MARKS))])
        vectors = vectors - shares.T @ bias
        drift.append(early[_EARLY] - bias[_EARLY])
    return {
        "times": np.array([(step.start, step.end) for step in steps]),
        "passage": np.array(passage),
        "level": np.array(
            [10 * np.log10(np.square(excerpt(samples, x)).mean() + 1e-10) for x in steps]
        ),
        "vectors": vectors.astype(np.float16),
        "drift": np.concatenate(drift).astype(np.float16),
    }


def _above_the_noise(samples: Samples) -> NDArray[np.float32]:
    """The mel spectrogram less the room's, which would otherwise colour soft speech."""
    minutes = range(0, len(samples), 60 * SAMPLE_RATE)
    power = np.concatenate(
        [mel_power(samples[x : x + 60 * SAMPLE_RATE])[: 60 * _RATE] for x in minutes]
    )
    loudness = power.sum(axis=1)
    noise = power[loudness <= np.quantile(loudness, 0.05)].mean(axis=0)
    return np.asarray(np.maximum(power - noise, 0))


def _passages(samples: Samples, speech: Spans) -> Iterator[Span]:
    """Speech, cut wherever it dips for long enough that someone else could take over."""
    level = np.convolve(frame_levels(samples, SAMPLE_RATE // _RATE), np.full(3, 1 / 3), "same")
    is_quiet = (level < noise_level(level) + 6) | (level < running_maximum(level, 101) - 22)
    starts, stops = runs(is_quiet)
    dips = ((starts + stops)[stops - starts >= _SHORTEST_DIP * _RATE] / 2 / _RATE).tolist()
    for span in speech:
        start = span.start
        for dip in dips[bisect(dips, span.start) : bisect(dips, span.end - _SHORTEST_PASSAGE)]:
            if dip - start >= _SHORTEST_PASSAGE:
                yield from divided(Span(start, dip), _LONGEST_PASSAGE)
                start = dip
        yield from divided(Span(start, span.end), _LONGEST_PASSAGE)
