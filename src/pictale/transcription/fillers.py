"""Coaxes Whisper into writing the fillers that it would otherwise tidy away."""

from bisect import bisect
from collections.abc import Sequence

from pictale.spans import Span
from pictale.text.fillers import may_be_filler
from pictale.transcription.whisper import TimedWord

PROMPTS = {
    "en": " Um, so, uh, I, I think it's, um, okay.",
    "zh": "嗯,就是,呃,这个,这个,嗯,好。",
}
"""Whisper goes on in the style of the text before. These say nothing about any picture.

Each ends with a full stop: after half a sentence, it often skips the first one that it hears.
"""

_LEAST_ROOM = 0.08


def with_fillers(
    words: Sequence[TimedWord], verbatim: Sequence[TimedWord]
) -> tuple[TimedWord, ...]:
    """`words`, and those fillers of another reading of the same sound that they have room for."""
    merged = list(words)
    for filler in (word for word in verbatim if may_be_filler(word.text)):
        index = bisect(merged, filler.span.end, key=lambda word: word.span.end - _LEAST_ROOM)
        neighbours = merged[max(index - 1, 0) : index + 1]
        # Whisper stretches the next word over a filler that it leaves out.
        start = max([filler.span.start, *(word.span.end for word in merged[:index][-1:])])
        if filler.span.end - start < _LEAST_ROOM or any(may_be_filler(w.text) for w in neighbours):
            continue
        merged[index : index + 1] = [
            TimedWord(filler.text, Span(start, filler.span.end)),
            *(
                TimedWord(word.text, Span(max(word.span.start, filler.span.end), word.span.end))
                for word in merged[index : index + 1]
            ),
        ]
    return tuple(merged)
