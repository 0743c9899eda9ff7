"""What every transcript format comes down to: people taking turns to say words."""

import bisect
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from pictale.io.transcripts import prose
from pictale.records import Clip, Speaker, Transcript, Turn, Word
from pictale.spans import Flag, Span

Timed = TypeVar("Timed", Word, Turn, Span, Flag)
Spoken = TypeVar("Spoken", Word, Turn)

LATEST = 1e7
"""No time in a transcript is later than this many seconds."""


class FormatError(Exception):
    """A transcript is not what its format demands. The message follows the file's name."""


@dataclass(frozen=True)
class Utterance:
    """A turn and its words."""

    turn: Turn
    words: tuple[Word, ...]
    text: str

    @classmethod
    def of_text(cls, text: str, turn: Turn) -> Self:
        words = tuple(Word(word, None, None, turn.speaker) for word in prose.split(text))
        return cls(turn, words, text)

    @classmethod
    def of_words(cls, words: Iterable[Word], turn: Turn | None = None) -> Self:
        """Without a `turn`, it lasts as long as its words."""
        said = tuple(words)
        turn = turn or turn_over(said, said[0].speaker)
        return cls(turn, said, prose.join(word.text for word in said))


@dataclass(frozen=True)
class CountedTranscript(Transcript):
    """A transcript in which nothing but a count tells which words belong to which turn."""

    turn_sizes: tuple[int, ...] = ()


def span_of(item: Word | Turn | Span | Flag) -> Span | None:
    return None if item.start is None or item.end is None else Span(item.start, item.end)


def extent(items: Iterable[Word | Turn | Span | Flag]) -> Span | None:
    """From the first start to the last end, if any of them has times."""
    spans = list(filter(None, map(span_of, items)))
    return Span(min(s.start for s in spans), max(s.end for s in spans)) if spans else None


def turn_over(items: Iterable[Word | Turn | Span], speaker: Speaker) -> Turn:
    span = extent(items)
    return Turn(span.start, span.end, speaker) if span else Turn(None, None, speaker)


def assemble(utterances: Iterable[Utterance], language: str | None = None) -> Transcript:
    """The transcript of some utterances. A timed one without words still says who spoke when."""
    kept = [each for each in utterances if each.words or span_of(each.turn)]
    own = (each.text for each in kept if each.words and each.turn.speaker == "participant")
    words = tuple(word for each in kept for word in each.words)
    transcript = Transcript(language, prose.join(own), words, tuple(each.turn for each in kept))
    sizes = tuple(len(each.words) for each in kept)
    if sizes == tuple(len(each.words) for each in utterances_of(transcript)):
        return transcript
    return CountedTranscript(**vars(transcript), turn_sizes=sizes)


def utterances_of(transcript: Transcript) -> list[Utterance]:
    """A transcript's words, dealt out to its turns."""
    words, turns = transcript.words, transcript.turns
    if not words:
        only = Utterance.of_text(transcript.text, Turn(None, None, "participant"))
        return [only] if only.words else []
    sizes = transcript.turn_sizes if isinstance(transcript, CountedTranscript) else ()
    if len(sizes) == len(turns) and sum(sizes) == len(words) and min(sizes) >= 0:
        rest = iter(words)
        pairs = zip(turns, sizes, strict=True)
        counted = [Utterance.of_words(itertools.islice(rest, size), turn) for turn, size in pairs]
        if all(word.speaker == each.turn.speaker for each in counted for word in each.words):
            return counted
    if all(map(span_of, words)):
        return dealt_by_time(words, turns)
    runs, floors = _by_speaker(words), _by_speaker(turns)
    if [run[0].speaker for run in runs] != [floor[0].speaker for floor in floors]:
        return [Utterance.of_words(run) for run in runs]
    merged = (turn_over(floor, floor[0].speaker) for floor in floors)
    return list(map(Utterance.of_words, runs, merged))


def dealt_by_time(words: Iterable[Word], turns: Iterable[Turn]) -> list[Utterance]:
    """Each timed word in the turn in which it falls. Words outside any make turns of their own."""
    timed = sorted(filter(span_of, turns), key=_start)
    places: dict[Speaker, list[int]] = {"participant": [], "interviewer": []}
    for index, turn in enumerate(timed):
        places[turn.speaker].append(index)

    def place(word: Word) -> int | Speaker:
        own, middle = places[word.speaker], _middle(word) or 0.0
        after = bisect.bisect_right(own, middle, key=lambda index: _start(timed[index]))
        is_inside = after and middle <= (timed[own[after - 1]].end or 0.0)
        return own[after - 1] if is_inside else word.speaker

    held: list[list[Word]] = [[] for _ in timed]
    strays = []
    for key, run in itertools.groupby(words, place):
        if isinstance(key, int):
            held[key] += run
        else:
            strays.append(Utterance.of_words(run))
    dealt = [*map(Utterance.of_words, held, timed), *strays]
    return sorted(dealt, key=lambda each: _start(each.turn))


def within(utterances: Sequence[Utterance], clip: Clip | None) -> list[Utterance]:
    """What is said in a clip. A transcript without any times is taken to be that already."""
    if clip is None or (not clip.start and clip.end is None):
        return list(utterances)
    kept = list(_within(utterances, clip))
    if any(each.words for each in utterances) and not any(each.words for each in kept):
        raise FormatError(
            f"holds no words in the cut that starts at {clip.start:g} s (its times must count "
            "from the start of the audio file)"
        )
    return kept


def clipped(items: Iterable[Timed], clip: Clip | None) -> tuple[Timed, ...]:
    """The parts of some stretches that lie in a clip."""
    first, last = (clip.start, clip.end or math.inf) if clip else (0.0, math.inf)
    kept = []
    for item in items:
        span = span_of(item)
        if span is None:
            kept.append(item)
        elif first <= span.start < last or span.start < first < span.end:
            kept.append(replace(item, start=max(span.start, first), end=min(span.end, last)))
    return tuple(kept)


def _within(utterances: Sequence[Utterance], clip: Clip) -> Iterator[Utterance]:
    # An utterance without times goes with the one before it, or at first with the one after.
    middles = [_middle(each.turn) for each in utterances]
    now = next((middle for middle in middles if middle is not None), clip.start)
    for each, middle in zip(utterances, middles, strict=True):
        now = now if middle is None else middle
        turns = clipped([each.turn], clip)
        words = [word for word in each.words if _holds(clip, _middle(word) or now)]
        if turns and words and len(words) == len(each.words):
            yield replace(each, turn=turns[0])
        elif turns and (words or span_of(each.turn)):
            yield Utterance.of_words(words, turns[0])


def _by_speaker(items: Iterable[Spoken]) -> list[list[Spoken]]:
    return [list(run) for _, run in itertools.groupby(items, lambda item: item.speaker)]


def _holds(clip: Clip, time: float) -> bool:
    return clip.start <= time < (clip.end or math.inf)


def _start(turn: Turn) -> float:
    return turn.start or 0.0


def _middle(item: Word | Turn) -> float | None:
    span = span_of(item)
    return (span.start + span.end) / 2 if span else None
