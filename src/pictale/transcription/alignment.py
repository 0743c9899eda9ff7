"""Gives words their times in the recording: in order, and inside speech."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

from pictale.spans import Span, Spans, hull, merged, within
from pictale.transcription.pauses import SHORTEST_PAUSE
from pictale.transcription.whisper import TimedWord
from pictale.transcription.windows import Window

LEADS = {"zh": 0.1}
"""Seconds by which attention reaches a token before it is heard: in Mandarin, half a syllable."""
_SHORTEST_WORD = 0.02
_LAST_PART_WEIGHT = 3


class SpeechClock:
    """A clock that runs only while someone speaks, and stands still in their pauses."""

    def __init__(self, speech: Spans, limit: Span) -> None:
        self._runs = within([limit], merged(speech, SHORTEST_PAUSE)) or (limit,)
        self._starts = [run.start for run in self._runs]
        self.stops = list(accumulate((run.duration for run in self._runs), initial=0.0))
        """What it shows at the start, in each pause, and at the end."""

    def at(self, time: float) -> float:
        """What it shows at a time of the recording."""
        index = max(bisect(self._starts, time) - 1, 0)
        run = self._runs[index]
        return self.stops[index] + min(max(time - run.start, 0.0), run.duration)

    def place(self, spans: Sequence[Span]) -> list[Span]:
        """Words' times on this clock, as times of the recording.

        Whisper's alignment leaves no time between words, so one of them takes in each pause. Here
        a word keeps only its longest part that has no pause in it. Its last part counts most, since
        the first word after a pause is often given the fading end of the one before.
        """
        return [self._longest_part(span) for span in _spaced(spans, self.stops[-1])]

    def _longest_part(self, span: Span) -> Span:
        first, last = (min(bisect(self.stops, t), len(self._runs)) for t in (span.start, span.end))
        first = max(first - 1, 0)
        offset = self.stops[first]
        parts = Window(self._runs[first:last]).locate(Span(span.start - offset, span.end - offset))
        weighted = {x: x.duration * (_LAST_PART_WEIGHT if x == parts[-1] else 1) for x in parts}
        return max(weighted, key=weighted.__getitem__, default=self._runs[first])


def placed(
    words: Sequence[TimedWord], window: Window, speech: Spans, lead: float = 0.0
) -> tuple[TimedWord, ...]:
    """Move words from the window's clock to the recording's."""
    clock = SpeechClock(speech, hull(window.pieces))
    edges = ((x.span.start and x.span.start + lead, x.span.end + lead) for x in words)
    spans = [Span(*(clock.at(window.time(time)) for time in pair)) for pair in edges]
    return tuple(TimedWord(x.text, span) for x, span in zip(words, clock.place(spans), strict=True))


def _spaced(spans: Sequence[Span], duration: float) -> list[Span]:
    """Each with some length, and after the one before, between 0 and `duration`."""
    least = min(_SHORTEST_WORD, duration / max(len(spans), 1))
    spaced, end = [], 0.0
    for index, span in enumerate(spans):
        latest = duration - least * (len(spans) - index - 1)
        start = min(max(span.start, end), latest - least)
        end = min(max(span.end, start + least), latest)
        spaced.append(Span(start, end))
    return spaced
