"""How far the recogniser's words are from supplied ones, by language and diagnosis."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein
from scipy import stats

from pictale.evaluation.intervals import Score, wilson
from pictale.extractors.tokens import tokens
from pictale.records import Recording, Transcript, grouped
from pictale.text.fillers import is_filler
from pictale.text.numbers import spelt_out

_FILLER = ""
"""Stands for any filler: "um" for "uh" is a filler that was kept."""
_BY_CHARACTER = ("zh", "yue")


@dataclass(frozen=True)
class ErrorRate:
    """Of the participants' speech in one language, for one label or for `all`."""

    language: str | None
    label: str
    participants: int
    unit: str
    """`words`, or in Chinese `characters`."""
    length: int
    """How many of them the supplied transcripts have, without the fillers."""
    errors: Score
    fillers: int
    fillers_kept: Score


@dataclass(frozen=True)
class ErrorGap:
    """By how much one label's error rate exceeds another's."""

    language: str | None
    label: str
    other: str
    difference: Score

    @property
    def is_clear(self) -> bool:
        return self.difference.low > 0 or self.difference.high < 0


@dataclass(frozen=True)
class _Ratio:
    """A ratio of sums over people, with the variance that comes of their differing."""

    value: float
    variance: float
    people: int
    whole: int

    @classmethod
    def of(cls, counts: Sequence[tuple[int, int]]) -> _Ratio:
        parts, wholes = np.array([each for each in counts if each[1]]).reshape(-1, 2).T
        people, whole = len(wholes), int(wholes.sum())
        value = parts.sum() / whole if whole else math.nan
        spread = np.square(parts - value * wholes).sum()
        variance = spread * people / (people - 1) / whole**2 if people > 1 else math.nan
        return cls(float(value), float(variance), people, whole)

    def score(self) -> Score:
        """Wilson's interval, for the number of independent words that would vary as much."""
        if self.people < 2 or self.value > 1:
            return _t_interval(self.value, self.variance, self.people - 1)
        binomial = self.value * (1 - self.value)
        size = (
            min(binomial / self.variance, self.whole) if binomial and self.variance else self.whole
        )
        size *= (stats.norm.ppf(0.975) / stats.t.ppf(0.975, self.people - 1)) ** 2
        return wilson(self.value, lambda _: size)


def error_rates(
    supplied: Sequence[Recording], automatic: Mapping[str, Recording]
) -> tuple[list[ErrorRate], list[ErrorGap]]:
    """Each recording of `supplied` against the one of its name in `automatic`."""
    rates, gaps = [], []
    for language, own in grouped(supplied, lambda each: each.language).items():
        counts = {x.name: _counts(x.transcript, automatic[x.name].transcript) for x in own}
        by_label = grouped((each for each in own if each.label), lambda each: each.label or "")
        errors = {}
        for label, group in [*sorted(by_label.items()), ("all", own)]:
            people = grouped(group, lambda each: each.person).values()
            sums = [np.sum([counts[x.name] for x in person], axis=0).tolist() for person in people]
            wrong, kept = (_Ratio.of([(x[at], x[at + 1]) for x in sums]) for at in (0, 2))
            unit = "characters" if language in _BY_CHARACTER else "words"
            figures = (wrong.whole, wrong.score(), kept.whole, kept.score())
            rates.append(ErrorRate(language, label, len(people), unit, *figures))
            errors[label] = wrong
        for one, other in combinations(sorted(by_label), 2):
            gaps.append(ErrorGap(language, one, other, _difference(errors[one], errors[other])))
    return rates, gaps


def _counts(supplied: Transcript | None, automatic: Transcript | None) -> tuple[int, int, int, int]:
    """Errors, words, fillers kept and fillers."""
    assert supplied
    assert automatic
    said, heard = (
        list(_units(replace(x, language=supplied.language))) for x in (supplied, automatic)
    )
    words, guesses = ([unit for unit in each if unit != _FILLER] for each in (said, heard))
    matches = LCSseq.editops(said, heard).as_matching_blocks()
    kept = sum(said[x.a : x.a + x.size].count(_FILLER) for x in matches)
    return Levenshtein.distance(words, guesses), len(words), kept, said.count(_FILLER)


def _units(transcript: Transcript) -> Iterator[str]:
    """A word that only a transcriber could code as a filler, such as "like", is a word here."""
    language = transcript.language
    for word in (word for word in transcript.words if word.speaker == "participant"):
        if is_filler(word.text, language):
            yield _FILLER
        else:
            said = tokens(spelt_out(word.text, language), language)
            yield from "".join(said) if language in _BY_CHARACTER else said


def _difference(one: _Ratio, other: _Ratio) -> Score:
    variance = one.variance + other.variance
    return _t_interval(one.value - other.value, variance, min(one.people, other.people) - 1)


def _t_interval(value: float, variance: float, freedom: int) -> Score:
    margin = float(stats.t.ppf(0.975, freedom)) * math.sqrt(variance) if freedom > 0 else math.nan
    return Score(value, value - margin, value + margin)
