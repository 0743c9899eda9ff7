"""What every transcript format comes down to: people taking turns to say words."""

import bisect
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pictale.records import Clip, Speaker, Transcript, Turn, Word
from pictale.spans import Flag, Span

LATEST = 1e7
"""No time in a transcript is later than this many seconds."""


class FormatError(Exception):
    """A transcript is not what its format demands. The message follows the file's name."""


def span_of(item: Word | Turn | Span | Flag) -> Span | None:
    return None if item.start is None or item.end is None else Span(item.start, item.end)


def extent(items: Iterable[Word | Turn | Span | Flag]) -> Span | None:
    """From the first start to the last end, if any of them has times."""
    spans = list(filter(None, map(span_of, items)))
    return Span(min(s.start for s in spans), max(s.end for s in spans)) if spans else None


def turn_at(span: Span | None, speaker: Speaker, words: Iterable[Word] = ()) -> Turn:
    start, end = (span.start, span.end) if span else (None, None)
    return Turn(start, end, speaker, tuple(words))


def turn_of(words: Sequence[Word]) -> Turn:
    """One that lasts as long as its words."""
    return turn_at(extent(words), words[0].speaker, words)


def by_speaker[Spoken: (Word, Turn)](items: Iterable[Spoken]) -> list[list[Spoken]]:
    return [list(run) for _, run in itertools.groupby(items, lambda item: item.speaker)]


def assemble(turns: Iterable[Turn]) -> tuple[Turn, ...]:
    """A timed turn without words still says who spoke when. A word without text only holds marked
    pauses, which go to its speaker's next word.
    """
    kept = []
    waiting: dict[Speaker, tuple[str, ...]] = {}
    for turn in turns:
        words = []
        for word in turn.words:
            pauses = waiting.pop(turn.speaker, ())
            if word.text:
                words.append(replace(word, pauses=pauses + word.pauses) if pauses else word)
            else:
                waiting[turn.speaker] = pauses + word.pauses
        if words or span_of(turn):
            kept.append(replace(turn, words=tuple(words)))
    return tuple(kept)


def dealt(words: Sequence[Word], turns: Sequence[Turn]) -> list[Turn]:
    """Words dealt out to empty turns: by their times if they can be, or else by their order."""
    runs = by_speaker(words)
    if all(map(extent, runs)):
        return _dealt_by_time(runs, turns)
    floors = by_speaker(turns)
    if [run[0].speaker for run in runs] != [floor[0].speaker for floor in floors]:
        return list(map(turn_of, runs))
    return [turn_at(extent(x), x[0].speaker, run) for run, x in zip(runs, floors, strict=True)]


def sentences(turns: Iterable[Turn]) -> list[Turn]:
    """A turn for each utterance, as far as the words' times tell where each lies."""
    parts = []
    for turn in turns:
        own = list(map(turn_of, turn.utterances))
        if span_of(turn) and not (own and all(map(span_of, own))):
            own = [turn]
        elif span_of(turn):
            own[0] = replace(own[0], start=min(_start(turn), _start(own[0])))
            own[-1] = replace(own[-1], end=max(turn.end or 0.0, own[-1].end or 0.0))
        parts += own
    return sorted(parts, key=_start) if all(map(span_of, parts)) else parts


def cut(transcript: Transcript, clip: Clip | None) -> Transcript:
    """What is said in a clip. A transcript without any times is taken to be that already."""
    if clip is None or (not clip.start and clip.end is None):
        return transcript
    kept = replace(
        transcript,
        turns=tuple(_within(transcript.turns, clip)),
        pauses=_clipped(transcript.pauses, clip),
        flags=_clipped(transcript.flags, clip),
    )
    if transcript.words and not kept.words:
        raise FormatError(
            f"holds no words in the cut that starts at {clip.start:g} s (its times must count "
            "from the start of the audio file)"
        )
    return kept


def _dealt_by_time(runs: Iterable[Sequence[Word]], turns: Iterable[Turn]) -> list[Turn]:
    """Words that fall outside their speaker's turns make turns of their own."""
    timed = sorted(filter(span_of, turns), key=_start)
    places: dict[Speaker, list[int]] = {"participant": [], "interviewer": []}
    for index, turn in enumerate(timed):
        places[turn.speaker].append(index)

    def place(item: tuple[Word, float]) -> int | Speaker:
        (word, middle), own = item, places[item[0].speaker]
        after = bisect.bisect_right(own, middle, key=lambda index: _start(timed[index]))
        is_inside = after and middle <= (timed[own[after - 1]].end or 0.0)
        return own[after - 1] if is_inside else word.speaker

    held: list[list[Word]] = [[] for _ in timed]
    strays = []
    placed = (pair for run in runs for pair in zip(run, _middles(run, 0.0), strict=True))
    for key, run in itertools.groupby(placed, place):
        words = [word for word, _ in run]
        if isinstance(key, int):
            held[key] += words
        else:
            strays.append(turn_of(words))
    filled = (replace(turn, words=tuple(words)) for turn, words in zip(timed, held, strict=True))
    return sorted([*filled, *strays], key=_start)


def _clipped[Stretch: (Turn, Span, Flag)](
    items: Iterable[Stretch], clip: Clip
) -> tuple[Stretch, ...]:
    first, last = clip.start, clip.end or math.inf
    kept = []
    for item in items:
        span = span_of(item)
        if span is None:
            kept.append(item)
        elif first <= span.start < last or span.start < first < span.end:
            kept.append(replace(item, start=max(span.start, first), end=min(span.end, last)))
    return tuple(kept)


def _within(turns: Sequence[Turn], clip: Clip) -> Iterator[Turn]:
    for turn, middle in zip(turns, _middles(turns, clip.start), strict=True):
        pairs = zip(turn.words, _middles(turn.words, middle), strict=True)
        words = tuple(word for word, time in pairs if clip.start <= time < (clip.end or math.inf))
        if words or span_of(turn):
            yield from _clipped([replace(turn, words=words)], clip)


def _middles[Spoken: (Word, Turn)](items: Sequence[Spoken], otherwise: float) -> Iterator[float]:
    """What has no times goes with the one before it, or at first with the one after."""
    spans = list(map(span_of, items))
    now = next(filter(None, spans), Span(otherwise, otherwise))
    for span in spans:
        now = span or now
        yield (now.start + now.end) / 2


def _start(turn: Turn) -> float:
    return turn.start or 0.0
