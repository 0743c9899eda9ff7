"""Settles aligned words in the time that is open to them, with boundaries at the pauses."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise

from pictale.records import Speaker
from pictale.spans import Span, Spans, around, gaps, merged
from pictale.transcription.alignment import SpeechClock
from pictale.transcription.pauses import SHORTEST_PAUSE

_SNAP, _TURN_SNAP = 0.25, 0.6
"""Seconds of speech. A pause draws the nearest boundary between words, or speakers, this far."""
LEAST_ROOM = 0.02


@dataclass(frozen=True)
class Untimed:
    """A word that lacks its times."""

    text: str
    room: Span
    """Where it must lie. Words that follow one another have the same room, or a later one."""
    speaker: Speaker = "participant"


def spread(words: Sequence[Untimed], speech: Spans) -> Spans:
    """Without listening: the words of each room share its speech by their lengths."""
    spans: list[Span] = []
    for room, run in groupby(words, lambda word: word.room):
        clock = SpeechClock(around(speech, room), room)
        spans += clock.place(evenly([word.text for word in run], Span(0.0, clock.stops[-1])))
    return tuple(spans)


def evenly(words: Sequence[str], span: Span) -> list[Span]:
    sizes = list(accumulate((len(word) + 1 for word in words), initial=0))
    edges = (span.start + span.duration * size / max(sizes[-1], 1) for size in sizes)
    return [Span(*pair) for pair in pairwise(edges)]


def settled(words: Sequence[Untimed], spans: Sequence[Span], speech: Spans) -> Spans:
    """From the times at which the words were heard, to times in their rooms and inside speech."""
    return _in_rooms(_by_turn(words, spans, speech), spans, speech)


def _by_turn(words: Sequence[Untimed], spans: Sequence[Span], speech: Spans) -> list[Untimed]:
    """With a room for each turn. The speaker changes at the longest pause nearby, if any."""
    pauses = gaps(merged(speech, SHORTEST_PAUSE))
    divided: list[Untimed] = []
    for room, run in groupby(zip(words, spans, strict=True), lambda pair: pair[0].room):
        clock = SpeechClock(around(speech, room), room)
        turns = [list(turn) for _, turn in groupby(run, lambda pair: pair[0].speaker)]
        edges = [room.start]
        for before, after in pairwise(turns):
            change, first, last = after[0][1].start, before[0][1].start, after[-1][1].end
            near = [
                pause
                for pause in around(pauses, Span(first, last))
                if abs(clock.at(pause.start) - clock.at(change)) <= _TURN_SNAP
                if max(first, edges[-1]) < pause.start and pause.end < last
            ]
            edge = max(near, key=lambda pause: pause.duration).start if near else change
            edges.append(min(max(edge, edges[-1]), room.end))
        for turn, (start, end) in zip(turns, pairwise([*edges, room.end]), strict=True):
            own = Span(start, max(end, start + LEAST_ROOM))
            divided += [replace(word, room=own) for word, _ in turn]
    return divided


def _in_rooms(words: Sequence[Untimed], spans: Sequence[Span], speech: Spans) -> Spans:
    placed: list[Span] = []
    for room, run in groupby(zip(words, spans, strict=True), lambda pair: pair[0].room):
        clock, own = SpeechClock(around(speech, room), room), [span for _, span in run]
        edges = [*(clock.at(span.start) for span in own), clock.at(own[-1].end)]
        placed += clock.place([Span(*pair) for pair in pairwise(_snapped(edges, clock.stops))])
    return tuple(placed)


def _snapped(edges: Sequence[float], pauses: Sequence[float]) -> list[float]:
    snapped = list(edges)
    for pause in pauses:
        after = bisect_left(edges, pause)
        near = range(max(after - 1, 0), min(after + 1, len(edges)))
        nearest = min(near, key=lambda index: abs(edges[index] - pause))
        if abs(edges[nearest] - pause) <= _SNAP:
            snapped[nearest] = pause
    return snapped
