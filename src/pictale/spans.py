"""Stretches of time, and arithmetic on them."""

import math
from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of time, in seconds from the start of the audio file."""

    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Flag:
    """A passage that someone should listen to."""

    kind: str
    start: float
    end: float


FLAG_ADVICE = {
    "unclear_speakers": "The voices could not be told apart. Listen for the examiner.",
    "possible_interviewer": "This may be the examiner. Listen for who speaks.",
    "recurring_voice": "This sounds like an examiner. Listen for whether the participant speaks.",
    "transcript_mismatch": "The words do not seem to fit the sound. Listen for whether they do.",
    "dropout": "The recorder lost sound here. Listen for a word that is cut off.",
    "other_language": (
        "This seems to be another language. Listen for whether it is written as said."
    ),
    "missed_speech": "There is a voice here, but no words. Listen for any that are missing.",
    "repetition": "A phrase comes many times. Listen for how often it was said.",
    "invented_words": "Words that matched no sound were dropped. Listen for any that were said.",
}
"""By kind of flag."""
Spans = tuple[Span, ...]


def total(spans: Iterable[Span]) -> float:
    """Their seconds, added up."""
    return sum(span.duration for span in spans)


def merged(spans: Iterable[Span], bridge: float = 0.0) -> Spans:
    """In order and apart: spans that overlap, or lie within `bridge` seconds, become one."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if joined and span.start - joined[-1].end <= bridge:
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
        elif span.duration > 0:
            joined.append(span)
    return tuple(joined)


def hull(spans: Iterable[Span]) -> Span:
    """From the first start to the last end."""
    ordered = merged(spans)
    return Span(ordered[0].start, ordered[-1].end)


def gaps(spans: Iterable[Span]) -> Spans:
    """The time between the spans."""
    return tuple(Span(before.end, after.start) for before, after in pairwise(merged(spans)))


def within(spans: Iterable[Span], limits: Iterable[Span]) -> Spans:
    """The parts of `spans` that `limits` cover."""
    ours, theirs = list(merged(spans)), list(merged(limits))
    shared = []
    while ours and theirs:
        shared.append(
            Span(max(ours[-1].start, theirs[-1].start), min(ours[-1].end, theirs[-1].end))
        )
        (ours if ours[-1].start > theirs[-1].start else theirs).pop()
    return merged(span for span in shared if span.duration > 0)


def without(spans: Iterable[Span], holes: Iterable[Span]) -> Spans:
    """The parts of `spans` that `holes` do not cover."""
    edges = [-math.inf, *(t for hole in merged(holes) for t in (hole.start, hole.end)), math.inf]
    return within(spans, map(Span, edges[::2], edges[1::2], strict=True))


def untouched(spans: Spans, others: Iterable[Span]) -> Spans:
    """Those of `spans` that none of the `others` overlaps."""
    whole = set(without(spans, others))
    return tuple(span for span in spans if span in whole)


def around(ordered: Spans, limit: Span) -> Spans:
    """Those that `limit` overlaps and a few neighbours, found without a look at the rest."""
    first, last = (
        bisect(ordered, t, key=lambda span: span.start) for t in (limit.start, limit.end)
    )
    return ordered[max(first - 2, 0) : last + 1]


def widened(spans: Iterable[Span], margin: float) -> Spans:
    """With `margin` seconds more on either side."""
    return merged(Span(span.start - margin, span.end + margin) for span in spans)


def divided(span: Span, longest: float) -> Spans:
    """In the fewest equal parts that last `longest` seconds at most."""
    count = math.ceil(span.duration / longest)
    starts = [span.start + span.duration * index / count for index in range(count)]
    return tuple(map(Span, starts, [*starts[1:], span.end], strict=True))


def shifted[Timed: (Span, Flag)](spans: Iterable[Timed], offset: float) -> tuple[Timed, ...]:
    """Later by `offset` seconds, to the millisecond."""
    return tuple(
        replace(x, start=round(x.start + offset, 3), end=round(x.end + offset, 3)) for x in spans
    )
