"""The participant's utterances as tokens, each with the hesitation that comes before it."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby

from pictale.extractors.tokens import tokens
from pictale.io.transcripts.notation import pause_seconds
from pictale.records import Transcript, Word
from pictale.text.numbers import spelt_out
from pictale.text.words import join

LONG_PAUSE = 2.0
_LONG_MARK, _COMMAS = "(...)", tuple(",;，、；")


@dataclass(frozen=True, slots=True)
class Pause:
    seconds: float
    """NaN if a transcriber marked it and did not time it."""
    is_long: bool


@dataclass(frozen=True, slots=True)
class Token:
    """A word as it is counted: in lower case, without punctuation, and never a filler."""

    text: str
    is_fragment: bool = False
    is_retraced: bool = False
    """As a transcriber coded it."""
    pauses: tuple[Pause, ...] = ()
    """Since the token before it."""
    after_filler: bool = False
    after_comma: bool = False

    @property
    def after_hesitation(self) -> bool:
        return self.after_filler or bool(self.pauses)


Utterance = Sequence[Token]


def utterances_of(transcript: Transcript) -> list[Utterance]:
    """Those that hold more than fillers."""
    pauses, found = _pauses_before(transcript), []
    waiting = Token("")
    for words in transcript.utterances:
        hesitations = []
        for word in words:
            waiting = replace(waiting, pauses=waiting.pauses + next(pauses))
            if word.kind == "filler":
                waiting = replace(waiting, after_filler=True)
            else:
                hesitations.append(waiting)
                waiting = Token("", after_comma=word.text.endswith(_COMMAS))
        found.append(list(_tokens(words, iter(hesitations), transcript.language)))
    return [each for each in found if each]


def places_pauses(transcript: Transcript, has_audio: bool) -> bool:
    """Whether it tells before which words the pauses lie. With no mark at all, it does not."""
    words = [word for each in transcript.utterances for word in each]
    if has_audio or transcript.pauses:
        return all(word.start is not None for word in words)
    return any(word.pauses for word in words)


def _pauses_before(transcript: Transcript) -> Iterator[tuple[Pause, ...]]:
    """For each of the participant's words. Measured pauses take the place of marked ones."""
    measured = list(reversed(transcript.pauses))
    for word in (word for each in transcript.utterances for word in each):
        lengths = []
        while measured and (word.start or -math.inf) > measured[-1].start:
            lengths.append(round(measured.pop().duration, 6))
        marks = () if transcript.pauses else word.pauses
        yield (
            *(Pause(x, x >= LONG_PAUSE) for x in lengths),
            *(Pause(x := pause_seconds(m), x >= LONG_PAUSE or m == _LONG_MARK) for m in marks),
        )


def _tokens(
    words: Sequence[Word], hesitations: Iterator[Token], language: str | None
) -> Iterator[Token]:
    # Mandarin is segmented anew, but not across a filler, a fragment or a retracing.
    for (kind, retraced, _), run in groupby(
        words, lambda x: (x.kind, x.retraced, x.kind == "word" or id(x))
    ):
        if kind == "filler":
            continue
        texts = [spelt_out(word.text, language) for word in run]
        said = tokens(join(texts), language)
        openings = list(accumulate(map(len, said), initial=0))
        before = [Token("")] * len(said)
        starts = accumulate((sum(map(len, tokens(x, language))) for x in texts[:-1]), initial=0)
        for start, hesitation in zip(starts, hesitations, strict=False):
            if (place := bisect_left(openings, start)) < len(said):
                before[place] = replace(
                    hesitation,
                    pauses=before[place].pauses + hesitation.pauses,
                    after_filler=before[place].after_filler or hesitation.after_filler,
                )
        for place, (text, token) in enumerate(zip(said, before, strict=True), start=1):
            is_fragment = kind == "fragment" and place == len(said)
            yield replace(token, text=text, is_fragment=is_fragment, is_retraced=retraced)
