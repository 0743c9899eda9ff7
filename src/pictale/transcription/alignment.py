"""Aligns words: gives them their times in the recording: in order, and inside speech."""

from collections.abc import Sequence

from pictale.spans import Span, Spans, hull, merged, total, within
from pictale.transcription.pauses import SHORTEST_PAUSE
from pictale.transcription.whisper import TimedWord
from pictale.transcription.windows import Window

_SHORTEST_WORD = 0.02


def placed(words: Sequence[TimedWord], window: Window, speech: Spans) -> tuple[TimedWord, ...]:
    """Move words from the window's clock to the recording's.

    Whisper's alignment leaves no time between words, so one of them takes in each pause. Here a
    word keeps only its longest part that has no pause in it.
    """
    unbroken = within([hull(window.pieces)], merged(speech, SHORTEST_PAUSE))
    spoken = Window(unbroken or window.pieces)

    def elapsed(time: float) -> float:
        heard = window.locate(Span(0.0, time))
        return total(within(spoken.pieces, [hull(heard)])) if heard else 0.0

    spans = [Span(elapsed(word.span.start), elapsed(word.span.end)) for word in words]
    return tuple(
        TimedWord(word.text, max(spoken.locate(span), key=lambda s: s.duration))
        for word, span in zip(words, _spaced(spans, spoken.duration), strict=True)
    )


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
