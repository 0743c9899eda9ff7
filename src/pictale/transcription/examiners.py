"""Lets a study say who its examiners are: theirs is the voice that recurs across participants."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from pictale.arrays import Mask
from pictale.transcription.diarization import Passages, Voice, best_split, split_of

_RECURS = 0.5
"""A recurring voice is at most this share as far from itself as from the voices beside it."""
_LEAST_SEPARATION, _LEAST_SECONDS = 0.05, 2.0
_SAME_VOICE, _SAME_EXAMINER = 0.025, 0.1
"""Separations: in one room, and from one room to the next."""
_LEAST_LEAD, _LEAST_FIT = 0.4, 0.04
_MOST_COMPARED = 600
"""Recordings. So many show every examiner of a study, and keep its time linear."""
_ROUNDS = 2
_OWN_SHARES = (0.5, 0.2)
"""Guesses at how much of the speech is the participant's, at least."""


@dataclass(frozen=True)
class Take:
    """A recording, as the search for the examiner sees it."""

    passages: Passages
    person: str | None
    """None if the study does not say whose it is. That a voice recurs then proves nothing."""
    examiner: str | None
    """The manifest's name for them."""

    @property
    def everything(self) -> Mask:
        return np.ones(len(self.passages.seconds), bool)


@dataclass(frozen=True)
class Examiner:
    name: str | None
    voice: Voice

    def may_be_in(self, take: Take) -> bool:
        return None in (self.name, take.examiner) or self.name == take.examiner


@dataclass(frozen=True)
class Cast:
    """Who speaks in a recording in which an examiner was found."""

    examiner: int
    theirs: Mask
    participant: Voice


def find_examiners(
    takes: Mapping[str, Take], samples: Sequence[Examiner]
) -> tuple[list[Examiner], dict[str, Cast]]:
    """The examiners' voices, and their passages in each recording that has any."""
    examiners = [*samples, *_recurring(takes)]
    # A name under which no one was found may be another spelling, and must not hide an examiner.
    if strays := {x.examiner for x in takes.values()} - {None, *(x.name for x in examiners)}:
        takes = {
            k: replace(x, examiner=None) if x.examiner in strays else x for k, x in takes.items()
        }
        examiners = [*samples, *_recurring(takes)]
    by_person: dict[str, dict[str, Take]] = defaultdict(dict)
    for name, take in takes.items():
        by_person[take.person or name][name] = take
    casts: dict[str, Cast] = {}
    for _ in range(_ROUNDS if examiners else 0):
        for index, examiner in enumerate(examiners[len(samples) :], start=len(samples)):
            heard = [(takes[name], x.theirs) for name, x in casts.items() if x.examiner == index]
            examiners[index] = Examiner(examiner.name, _pooled(heard)) if heard[1:] else examiner
        casts = {
            k: v
            for own in by_person.values()
            for k, v in _casts(own, examiners, len(samples)).items()
        }
    return examiners, casts


def is_an_examiner(voice: Voice, examiners: Sequence[Examiner]) -> bool:
    return any(voice.separation(each.voice) < _SAME_VOICE for each in examiners)


def _recurring(study: Mapping[str, Take]) -> list[Examiner]:
    """Each recording is split in two. A half is an examiner's if it matches a half of another
    person's, and far better than the other halves match each other or it.
    """
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    takes = [take for take in study.values() if take.person]
    halves: list[tuple[Take, Mask]] = []
    for take in takes[:: len(takes) // _MOST_COMPARED + 1]:
        split = best_split(take.passages, take.everything)
        if split and split.separation >= _LEAST_SEPARATION:
            halves += [(take, split.minority), (take, ~split.minority)]
    if not halves:
        return []
    voices = [take.passages.voice(half) for take, half in halves]
    means, squares = np.array([x.mean for x in voices]), np.array([x.square for x in voices])
    apart = squares[:, None] + squares - 2 * means @ means.T
    other = np.arange(len(halves)) ^ 1
    within = apart[range(len(halves)), other]
    people = np.array([take.person or "" for take, _ in halves])
    names = np.array([take.examiner or "" for take, _ in halves])
    may_share = (names[:, None] == names) | (names[:, None] == "") | (names == "")
    is_long = np.array([take.passages.seconds[x].sum() >= _LEAST_SECONDS for take, x in halves])
    limit = np.minimum(np.minimum(within[:, None], within), apart[np.ix_(other, other)])
    matches = (apart < _RECURS * limit) & (limit >= _LEAST_SEPARATION) & may_share
    matches &= (people[:, None] != people) & is_long[:, None] & is_long
    support = matches.sum(axis=1)
    seeds = np.flatnonzero(support > support[other])
    if len(seeds) < 2:
        return []
    distances = np.where(may_share, apart.clip(0), 9)[np.ix_(seeds, seeds)]
    groups = fcluster(
        linkage(squareform(distances, checks=False), "average"), _SAME_EXAMINER, "distance"
    )
    clusters = [seeds[groups == group] for group in np.unique(groups)]
    return [
        Examiner(max(names[each]) or None, _pooled([halves[n] for n in each]))
        for each in clusters
        if len(set(people[each])) > 1
    ]


def _casts(own: Mapping[str, Take], examiners: Sequence[Examiner], samples: int) -> dict[str, Cast]:
    """For one person. Their own voice is the one that recurs in all their recordings."""
    casts: dict[str, Cast] = {}
    fits: dict[str, float] = {}
    for (index, examiner), share in product(enumerate(examiners), _OWN_SHARES):
        if not any(map(examiner.may_be_in, own.values())):
            continue
        theirs = _nearer_to(examiner.voice, list(own.values()), share)
        participant = _pooled([(take, ~x) for take, x in zip(own.values(), theirs, strict=True)])
        if index < samples and is_an_examiner(participant, examiners[samples:]):
            continue  # The sample is of the participant, by mistake.
        for (name, take), chosen in zip(own.items(), theirs, strict=True):
            fit = _fit(take, chosen, examiner.voice, participant)
            if examiner.may_be_in(take) and fit > fits.get(name, 0.0):
                fits[name], casts[name] = fit, Cast(index, chosen, participant)
    return casts


def _nearer_to(examiner: Voice, takes: Sequence[Take], share: float) -> list[Mask]:
    """Starts from the `share` of a person's speech that is least like the examiner."""
    vectors = np.concatenate([take.passages.vectors for take in takes])
    weights = np.concatenate([take.passages.weights for take in takes])
    nearness = examiner.nearness(vectors)
    order = np.argsort(nearness - np.square(vectors).sum(axis=1) / 2, kind="stable")
    is_own = np.isin(
        range(len(order)),
        order[: np.searchsorted(weights[order].cumsum(), weights.sum() * share) + 1],
    )
    for _ in range(4):
        found = Voice.of(vectors[is_own], weights[is_own]).nearness(vectors) >= nearness
        is_own = found if found.any() else is_own
    return np.split(~is_own, np.cumsum([len(take.everything) for take in takes])[:-1])


def _fit(take: Take, theirs: Mask, examiner: Voice, participant: Voice) -> float:
    """Above 0 if these passages are the examiner's, and not just the nearest that one voice has."""
    distance = participant.separation(examiner)
    if not theirs.any() or theirs.all():
        return 0.0
    heard, split = take.passages.voice(theirs), split_of(take.passages, theirs, take.everything)
    lead = heard.separation(participant) - heard.separation(examiner)
    is_theirs = min(distance, split.separation) >= _SAME_VOICE and lead >= _LEAST_LEAD * distance
    return max(lead * heard.weight**0.5 - _LEAST_FIT, 0.0) if is_theirs else 0.0


def _pooled(parts: Sequence[tuple[Take, Mask]]) -> Voice:
    vectors = np.concatenate([take.passages.vectors[chosen] for take, chosen in parts])
    return Voice.of(vectors, np.concatenate([take.passages.weights[x] for take, x in parts]))
