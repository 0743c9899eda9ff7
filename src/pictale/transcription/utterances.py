"""From the pieces that Whisper writes to whole words, in utterances and turns."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from pictale.io.transcripts.copies import timed_like
from pictale.io.transcripts.notation import read_words
from pictale.records import Transcript, Turn, Word
from pictale.spans import shifted
from pictale.text.words import ends_sentence, looks_chinese
from pictale.transcription.decoding import Hypothesis
from pictale.transcription.pauses import SHORTEST_PAUSE

_RUN_ON = 25
"""Words. A longer sentence is taken for several whose full stops Whisper left out."""
_BREAK, _SHORTEST = 0.6, 3
"""So many seconds of silence then end an utterance of so many words. Fewer are a hesitation."""


def as_transcript(
    hypothesis: Hypothesis, language: str | None, offset: float, floors: Sequence[Turn]
) -> Transcript:
    """Of a clip that starts `offset` seconds into its file. A word is theirs who has the floor."""
    starts = [floor.start or 0.0 for floor in floors]
    held: list[list[Word]] = [[] for _ in floors]
    for word in _words(hypothesis, offset):
        index = max(bisect(starts, ((word.start or 0.0) + (word.end or 0.0)) / 2) - 1, 0)
        held[index].append(replace(word, speaker=floors[index].speaker))
    turns = (replace(floor, words=tuple(words)) for floor, words in zip(floors, held, strict=True))
    return Transcript(
        language,
        tuple(replace(turn, words=tuple(_with_breaks(turn))) for turn in turns),
        flags=shifted(hypothesis.flags, offset),
    )


def _words(hypothesis: Hypothesis, offset: float) -> Iterator[Word]:
    """A piece such as the `'clock` of `o'clock` has no space before it. Nor has any in Mandarin,
    where any pause ends a word. A long one always does.
    """
    spans = shifted((piece.span for piece in hypothesis.words), offset)
    pieces = [
        Word(x.text, s.start, s.end, "participant")
        for x, s in zip(hypothesis.words, spans, strict=True)
    ]
    text = "".join(
        f" {piece.text}"
        if _silence(last, piece) >= (SHORTEST_PAUSE if looks_chinese(piece.text) else _BREAK)
        else piece.text
        for last, piece in pairwise(pieces[:1] + pieces)
    )
    said = [word for word in read_words(text, "participant") if word.text]
    for word, at in timed_like(said, pieces):
        timed = pieces[at] if word.start is None else word
        yield replace(word, start=timed.start, end=timed.end)


def _with_breaks(turn: Turn) -> Iterator[Word]:
    for words in turn.utterances:
        runs_on, length = len(words) > _RUN_ON or not ends_sentence(words[-1].text), 0
        for word, following in pairwise(words):
            length += 1
            if runs_on and length >= _SHORTEST and _silence(word, following) >= _BREAK:
                word, length = replace(word, final=True), 0
            yield word
        yield words[-1]


def _silence(word: Word, following: Word) -> float:
    return (following.start or 0.0) - (word.end or 0.0)
