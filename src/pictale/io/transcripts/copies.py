"""Where a file holds the words twice: which copy was edited, and the other's times for it."""

import hashlib
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from rapidfuzz.distance import Indel

from pictale.io.transcripts.turns import FormatError, span_of
from pictale.records import Word
from pictale.text.script import simplified
from pictale.text.words import join, letters

_CONTEXT = 3


def checksum(text: str) -> str:
    """Written beside two copies, it shows later which of them is still as it was."""
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:8]


def which_was_edited(copies: Sequence[str], checksums: Container[str]) -> int | None:
    """None unless just one of the two is as it was written."""
    untouched = [checksum(copy) in checksums for copy in copies]
    return untouched.index(False) if sum(untouched) == 1 else None


def say_the_same(one: Sequence[Word], other: Sequence[Word]) -> bool:
    """Whether they differ at most in spacing, punctuation, letter case and script."""
    return "".join(_keys(one)) == "".join(_keys(other))


def disagreement(copies: dict[str, Sequence[Word]], advice: str) -> FormatError:
    """Quotes both copies, by their names, around the first word in which they differ."""
    one, other = map(_keys, copies.values())
    first = next((x.src_start for x in Indel.opcodes(one, other) if x.tag != "equal"), 0)
    shown = slice(max(first - _CONTEXT, 0), first + _CONTEXT + 1)
    readings = (f"{name} has '{join(x.text for x in copies[name][shown])}'" for name in copies)
    return FormatError(
        f"holds the words twice, and they differ: {', but '.join(readings)}. {advice}"
    )


def timed_like(words: Sequence[Word], timed: Sequence[Word]) -> Iterator[tuple[Word, int]]:
    """Each word with the times of those it stands for, and the index of the nearest of them.

    A word that was added stays without times.
    """
    ours, theirs = _keys(words), _keys(timed)
    if "".join(ours) == "".join(theirs) and ours != theirs:
        yield from _by_letters(words, timed, 0)
        return
    at = other = 0
    for block in Indel.opcodes(ours, theirs).as_matching_blocks():
        new, old = words[at : block.a], timed[other : block.b]
        if old and say_the_same(new, old):
            yield from _by_letters(new, old, other)
        elif len(new) == len(old):
            yield from _one_to_one(new, old, other)
        else:
            yield from ((word, other if old else max(other - 1, 0)) for word in new)
        at, other = block.a + block.size, block.b + block.size
        yield from _one_to_one(words[block.a : at], timed[block.b : other], block.b)


def _one_to_one(new: Sequence[Word], old: Sequence[Word], first: int) -> Iterator[tuple[Word, int]]:
    for index, (word, timed) in enumerate(zip(new, old, strict=True), start=first):
        yield replace(word, start=timed.start, end=timed.end), index


def _by_letters(new: Sequence[Word], old: Sequence[Word], first: int) -> Iterator[tuple[Word, int]]:
    """The same letters, divided otherwise. A word's letters share its time evenly."""
    places = [(n, at, len(key)) for n, key in enumerate(_keys(old)) for at in range(len(key))]

    def time(letter: int, after: bool) -> float | None:
        index, at, size = places[letter]
        span = span_of(old[index])
        return round(span.start + span.duration * (at + after) / size, 3) if span else None

    sizes = list(map(len, _keys(new)))
    for word, size, stop in zip(new, sizes, accumulate(sizes), strict=True):
        start, end = (time(stop - size, False), time(stop - 1, True)) if size else (None, None)
        if start is not None and end is not None:
            word = replace(word, start=start, end=max(start, end))
        yield word, first + (places[min(stop - size, len(places) - 1)][0] if places else 0)


def _keys(words: Sequence[Word]) -> list[str]:
    """One character at a time, so that a word's key does not depend on its neighbours."""
    keys = [letters(word.text) for word in words]
    scripts = {ord(x): simplified(x)[0] for x in set("".join(keys)) if x >= "\u3400"}
    return [key.translate(scripts) for key in keys]
