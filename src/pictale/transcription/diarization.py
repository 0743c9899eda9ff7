"""Speaker diarization: tells the voices in one recording apart.

Voices are compared by their *separation*: the squared distance between the means of two groups of
passages, less what the scatter within the groups would give alone. So a noisy room, which makes
all vectors alike, and a small group, whose mean is unsure, do not move it much.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from pictale.arrays import Floats, Mask
from pictale.spans import Flag, Span, Spans, gaps, hull, untouched, widened, without
from pictale.transcription.voices import Voices

LEAST_SPEECH = 6.0
"""Seconds. Less than this cannot show by itself what one voice is like and that another differs."""

_OTHER_VOICE, _ENOUGH_EVIDENCE, _SOME_EVIDENCE = 0.12, 0.3, 0.27
"""The evidence is the separation times the root of the weight. One voice stays below about 0.25."""
_LONE_VOICE, _LONE_SECONDS = 0.3, 1.4
"""What a single passage needs, since no second one bears it out."""
_SOFT_DB, _SOFT_VOICE = 12, 0.22
"""One voice differs more from itself where it is so much softer."""
_MOST_SCATTER = 0.28
"""One voice has about 0.2."""
_SHRINKAGE, _SEEDS, _CLEAR_SHARE = 8, 12, 0.6
_CHANGE_COST = 0.5
"""In seconds of clear speech. Speakers change mostly in silence."""


@dataclass(frozen=True)
class Diarization:
    interviewer: Spans = ()
    flags: tuple[Flag, ...] = ()


@dataclass(frozen=True)
class Voice:
    """The mean of some passages' vectors."""

    mean: Floats
    square: float
    """An unbiased estimate of the true mean's squared length."""
    weight: float

    @classmethod
    def of(cls, vectors: Floats, weights: Floats, scatter: float = 0.0) -> Self:
        """The `scatter` of one unit of weight serves where there is only one vector."""
        weight, summed = float(weights.sum()), weights @ vectors
        if len(weights) == 1:
            return cls(vectors[0], float(vectors[0] @ vectors[0]) - scatter / weight, weight)
        own = float(np.square(weights) @ np.square(vectors).sum(axis=1))
        pairs = weight**2 - float(weights @ weights)
        return cls(summed / weight, (float(summed @ summed) - own) / pairs, weight)

    def separation(self, other: Voice) -> float:
        return self.square + other.square - 2 * float(self.mean @ other.mean)

    def nearness(self, vectors: Floats) -> Floats:
        """Of two voices, a vector is more likely the one for which this is higher."""
        return np.asarray(vectors @ self.mean - self.square / 2)


@dataclass(frozen=True)
class Passages:
    """A recording's passages, each a vector in a space where one voice varies little."""

    steps: Voices
    whitening: Floats
    vectors: Floats
    seconds: Floats
    weights: Floats
    """How sure each vector is: 1 for about a second of speech, and 1 more for each 1.5 s."""

    @classmethod
    def of(cls, steps: Voices, whitening: Floats) -> Self:
        seconds = np.bincount(steps.passage, steps.seconds).astype(float)
        firsts = np.searchsorted(steps.passage, range(len(seconds)))
        means = np.add.reduceat(steps.vectors * steps.seconds[:, None], firsts) / seconds[:, None]
        weights = np.maximum(seconds / 1.5, 1) * np.minimum(seconds / 0.8, 1)
        return cls(steps, whitening, means @ whitening, seconds, weights)

    def voice(self, chosen: Mask) -> Voice:
        scatter = self.scatter(~chosen) if chosen.sum() == 1 else 0.0
        return Voice.of(self.vectors[chosen], self.weights[chosen], scatter)

    def seconds_of(self, steps: Mask) -> Floats:
        """How much of each passage these steps fill."""
        return np.asarray(np.bincount(self.steps.passage, self.steps.seconds * steps), float)

    def level(self, chosen: Mask) -> float:
        steps = chosen[self.steps.passage]
        return float(np.average(self.steps.level[steps], weights=self.steps.seconds[steps]))

    def trace(self, participant: Voice, others: Iterable[Voice], favour: float = 0.0) -> Mask:
        """The steps that are the others'. Each one's lead, from -1 to 1, gets the `favour`."""
        vectors, steps = self.steps.vectors @ self.whitening, self.steps
        leads = [
            (other.nearness(vectors) - participant.nearness(vectors))
            / max(other.separation(participant) / 2, 0.02)
            for other in others
        ]
        gains = (np.max(leads, axis=0).clip(-1.5, 1.5) + favour) * steps.seconds
        costs = _CHANGE_COST * (np.diff(steps.passage) == 0)
        return np.array(viterbi(gains.tolist(), costs.tolist()))

    def scatter(self, chosen: Mask) -> float:
        vectors, weights = self.vectors[chosen], self.weights[chosen]
        if len(weights) < 2:
            return 0.0
        distances = np.square(vectors - weights @ vectors / weights.sum()).sum(axis=1)
        return float(np.median(weights * distances))


@dataclass(frozen=True)
class Split:
    """Some passages, and how clearly they are another voice than the rest, which say more."""

    minority: Mask
    separation: float
    evidence: float


def whitening_of(recordings: Iterable[Voices]) -> Floats:
    """Shrinks the directions in which one voice varies (within-class covariance normalisation)."""
    covariance = sum(each.drift.T.astype(np.float32) @ each.drift for each in recordings)
    variances, axes = np.linalg.eigh(covariance)
    return np.asarray(
        axes / np.sqrt(1 + variances.clip(0) / (_SHRINKAGE * variances.mean() + 1e-9))
    )


def best_split(passages: Passages, among: Mask) -> Split | None:
    """Two-means from several starts, in which no passage counts towards its own group's mean."""
    places = np.flatnonzero(among)
    vectors, weights = passages.vectors[places], passages.weights[places]
    if len(places) < 4:
        return None
    offsets = vectors - weights @ vectors / weights.sum()
    splits = []
    for seed in np.argsort(-np.square(offsets).sum(axis=1) * weights, kind="stable")[:_SEEDS]:
        likeness = offsets @ offsets[seed] * np.sqrt(weights)
        likeness[seed] = -np.inf
        group = _settled(vectors, weights, np.isin(range(len(places)), [seed, likeness.argmax()]))
        if group is not None:
            is_less = 2 * passages.seconds[places[group]].sum() <= passages.seconds[places].sum()
            minority = np.isin(range(len(among)), places[group if is_less else ~group])
            splits.append(split_of(passages, minority, among))
    return max(splits, key=lambda split: split.evidence, default=None)


def split_of(passages: Passages, minority: Mask, among: Mask) -> Split:
    one, other = passages.voice(minority), passages.voice(among & ~minority)
    separation = one.separation(other)
    return Split(minority, separation, separation * (1 / one.weight + 1 / other.weight) ** -0.5)


def other_voices(passages: Passages, among: Mask, least: float = 0.0) -> tuple[list[Mask], Mask]:
    """The voices that clearly differ from the one that says most, and passages that may be one."""
    found: list[Mask] = []
    doubtful, least = np.zeros_like(among), max(least, _OTHER_VOICE)
    if passages.seconds[among].sum() < LEAST_SPEECH:
        return found, doubtful
    while (split := best_split(passages, among)) and _is_apart(passages, split, among, least):
        if split.evidence < _ENOUGH_EVIDENCE:
            doubtful = split.minority if split.evidence >= _SOME_EVIDENCE else doubtful
            break
        found.append(split.minority)
        among = among & ~split.minority
    for place in np.flatnonzero(among & (passages.seconds >= _LONE_SECONDS) & (among.sum() > 3)):
        lone = split_of(passages, np.arange(len(among)) == place, among)
        found += [lone.minority] * _is_apart(passages, lone, among, _LONE_VOICE)
    return found, doubtful


def is_one_voice(passages: Passages, kept: Mask, others: Sequence[Mask]) -> bool:
    """Whether what is kept is one voice, which clearly says most."""
    seconds = [passages.seconds[each].sum() for each in (kept, *others)]
    is_alike = passages.scatter(kept & (passages.seconds > 1)) <= _MOST_SCATTER
    return is_alike and speaks_most(dict(enumerate(seconds))) == 0


def speaks_most[T](seconds: Mapping[T, float]) -> T | None:
    """The one who clearly speaks most, if anyone does."""
    most = max(seconds, key=seconds.__getitem__)
    return most if seconds[most] >= _CLEAR_SHARE * sum(seconds.values()) else None


def unclear(speech: Sequence[Span]) -> Diarization:
    """Nothing is removed, and someone should listen."""
    whole = hull(speech)
    return Diarization(flags=(Flag("unclear_speakers", whole.start, whole.end),))


def viterbi(gains: Sequence[float], costs: Sequence[float]) -> list[bool]:
    """Which gains to take, if each change between taking and leaving has its cost."""
    leads = [gains[0]]
    for gain, cost in zip(gains[1:], costs, strict=True):
        leads.append(gain + max(-cost, min(leads[-1], cost)))
    taken = [leads[-1] > 0]
    for lead, cost in zip(leads[-2::-1], costs[::-1], strict=True):
        taken.append(taken[-1] if abs(lead) <= cost else lead > 0)
    return taken[::-1]


def with_silences(theirs: Sequence[Span], speech: Spans) -> Spans:
    """The interviewer's speech, with its soft edges and the silences inside their turns."""
    participant = without(speech, theirs)
    silences = untouched(gaps(theirs), participant)
    return without(widened([*theirs, *silences], 0.1), participant)


def _settled(vectors: Floats, weights: Floats, group: Mask) -> Mask | None:
    def nearness(members: Mask) -> Floats:
        own = weights * members
        products = vectors @ (own @ vectors) - own * np.square(vectors).sum(axis=1)
        square = (own @ products) / (own.sum() ** 2 - own @ own)
        return np.asarray(products / (own.sum() - own) - square / 2)

    for _ in range(8):
        before, group = group, nearness(group) > nearness(~group)
        if not 2 <= group.sum() <= len(group) - 2:
            return None
        if (before == group).all():
            break
    return group


def _is_apart(passages: Passages, split: Split, among: Mask, least: float) -> bool:
    gap = abs(passages.level(split.minority) - passages.level(among & ~split.minority))
    return split.separation >= least + (_SOFT_VOICE - _OTHER_VOICE) * (gap >= _SOFT_DB)
