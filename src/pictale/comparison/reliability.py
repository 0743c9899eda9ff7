"""How well a measure agrees with itself: from visit to visit, and from picture to picture."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import stats

from pictale.arrays import Floats, Indices
from pictale.comparison.models import LEVEL, varies
from pictale.comparison.sample import FEWEST, Sample

RELIABLE = 1.96


@dataclass(frozen=True)
class Agreement:
    measure: str
    people: int
    icc: float
    low: float
    high: float


@dataclass(frozen=True)
class Retest(Agreement):
    """In the reference group, from the first visit to the second."""

    usual_change: float
    """The mean, which holds the effect of practice."""
    reliable_change: float
    """How far from that a change must lie to be beyond chance."""

    def index(self, change: Floats) -> Floats:
        """The reliable change index, adjusted for practice."""
        return (change - self.usual_change) / self.reliable_change * RELIABLE


def second_less_first(sample: Sample, measure: int) -> Floats:
    """For each person. NaN for one who did not come back."""
    values, change = sample.comparable(measure), np.full(sample.person.max() + 1, np.nan)
    seconds = np.flatnonzero(sample.order == 1)
    change[sample.person[seconds]] = values[seconds] - values[seconds - 1]
    return change


def retest(sample: Sample, measure: int) -> Iterator[Retest]:
    """ICC(2,1), for absolute agreement, with McGraw and Wong's interval."""
    values, seconds = (
        sample.comparable(measure),
        np.flatnonzero((sample.order == 1) & (sample.group == 0)),
    )
    pairs = np.column_stack([values[seconds - 1], values[seconds]])
    pairs = pairs[~np.isnan(pairs).any(axis=1)]
    n, change = len(pairs), np.diff(pairs)[:, 0]
    if n < FEWEST or not varies(change - change.mean(), pairs):
        return
    people, visits, error = (
        2 * pairs.mean(axis=1).var(ddof=1),
        n * change.mean() ** 2 / 2,
        change.var(ddof=1) / 2,
    )

    def icc(f: float) -> float:
        return float(n * (people - f * error) / (f * (2 * visits + (n - 2) * error) + n * people))

    a, b = 2 * icc(1) * visits, (n * (1 + icc(1)) - 2 * icc(1)) * error
    freedom = (a + b) ** 2 / (a**2 + b**2 / (n - 1))
    low, high = map(icc, stats.f.isf([LEVEL / 2, 1 - LEVEL / 2], n - 1, freedom))
    yield Retest(
        sample.measures[measure],
        n,
        icc(1),
        low,
        high,
        float(change.mean()),
        RELIABLE * math.sqrt(2 * error),
    )


def across_pictures(sample: Sample, measure: int) -> Iterator[Agreement]:
    """ICC(3,1) at first visits, by Henderson's third method, since people's pictures may differ."""
    rows = ~np.isnan(sample.recorded[:, measure]) & (sample.order[sample.visit] == 0)
    pairs, cell = np.unique([sample.visit[rows], sample.picture[rows]], axis=1, return_inverse=True)
    values = np.bincount(cell, sample.recorded[rows, measure]) / np.bincount(cell)
    several = np.bincount(pairs[0])[pairs[0]] > 1
    values, (person, picture) = (
        values[several],
        (np.unique(x[several], return_inverse=True)[1] for x in pairs),
    )
    if (people := len(np.unique(person))) < FEWEST:
        return

    def centred(column: Floats, by: Indices) -> Floats:
        return np.asarray(column - (np.bincount(by, column) / np.bincount(by))[by])

    pictures = np.column_stack([centred(1.0 * (picture == x), person) for x in np.unique(picture)])
    effects, _, rank, _ = np.linalg.lstsq(pictures, centred(values, person), rcond=1e-8)
    residuals, spare = centred(values, person) - pictures @ effects, len(values) - people - rank
    if spare < 1 or not varies(residuals, values):
        return
    total, freedom = np.square(centred(values, picture)).sum(), people + rank - pictures.shape[1]
    ratio = (total / (residuals @ residuals) - 1) * spare / freedom
    ratios = ratio / np.array([1, *stats.f.isf([LEVEL / 2, 1 - LEVEL / 2], freedom, spare)])
    each = (len(values) - pictures.shape[1]) / freedom
    yield Agreement(
        sample.measures[measure], people, *((ratios - 1) / (ratios + each - 1)).tolist()
    )
