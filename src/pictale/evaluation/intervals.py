"""95% intervals: Wilson's for scores between 0 and 1, and resampled people for all else."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq

from pictale.arrays import Floats, Indices

RESAMPLES = 2000
_AT_ONCE = 250
_LEAST_DEFINED = 0.8
"""A score that more than a fifth of the resamples cannot give has no interval to trust."""
_Z, _TAIL = 1.959964, 0.025
_NEARLY_ZERO = 1e-9

Statistic = Callable[[Floats], Floats]
"""From weights, resamples × rows, to a value for each resample."""


@dataclass(frozen=True)
class Score:
    """A value with its 95% interval. What cannot be known is NaN."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


def inflation(folds: int) -> float:
    """Nadeau and Bengio's (2003) factor for the variance of a score over k folds.

    The people are not independent, since the folds' models learnt from one another's test people.
    """
    # However alike k folds are, their mean varies no more than one of them, which bounds it at k.
    return min(1 + folds / (folds - 1), folds) if folds > 1 else 1.0


def wilson(value: float, size: Callable[[float], float], step: float = 0.0) -> Score:
    """Wilson's (1927) score interval: every true θ from which `value` is within chance.

    The variance is θ(1 − θ) / size(θ). It is taken at θ and not at `value`, so the interval keeps
    its width up to a perfect score, and a better score never has a lower bound. A share that
    moves by a `step` a person gets the continuity correction of half a step.
    """

    def bound(end: float, start: float) -> float:
        def excess(truth: float) -> float:
            return (start - truth) ** 2 - _Z**2 * truth * (1 - truth) / size(truth)

        inside = min(max(start, _NEARLY_ZERO), 1 - _NEARLY_ZERO)
        return end if abs(end - start) < _NEARLY_ZERO else float(brentq(excess, end, inside))

    return Score(value, bound(0.0, max(value - step / 2, 0)), bound(1.0, min(value + step / 2, 1)))


def mean_of_two(one: Score, other: Score) -> Score:
    """Newcombe's (1998) way to join the Wilson intervals of two separate groups."""
    value = (one.value + other.value) / 2
    below = math.hypot(one.value - one.low, other.value - other.low) / 2
    above = math.hypot(one.high - one.value, other.high - other.value) / 2
    return Score(value, value - below, value + above)


@dataclass(frozen=True)
class Bootstrap:
    """Draws the same people for every score, repeat and recipe, so that differences are paired."""

    people: int
    seed: int
    folds: int = 1

    @cached_property
    def _counts(self) -> np.typing.NDArray[np.int16]:
        generator = np.random.default_rng(self.seed)
        counts = np.ones((RESAMPLES + 1, self.people), dtype=np.int16)
        for row in counts[1:]:
            drawn = generator.integers(self.people, size=self.people)
            row[:] = np.bincount(drawn, minlength=self.people)
        return counts

    def draws(self, statistic: Statistic, person: Indices) -> Floats:
        """The statistic on the study as it is, followed by its value in each resample."""
        blocks = np.array_split(self._counts, RESAMPLES // _AT_ONCE)
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.concatenate([statistic(each[:, person].astype(float)) for each in blocks])

    def score(
        self, draws: Floats, lowest: float = 0.0, highest: float = 1.0, chosen_among: int = 1
    ) -> Score:
        """The percentile interval, with Bonferroni's level for a value `chosen_among` several."""
        value, defined = float(draws[0]), draws[1:][np.isfinite(draws[1:])]
        if np.isnan(value) or len(defined) < _LEAST_DEFINED * RESAMPLES:
            return Score(value)
        ends = np.quantile(defined, [_TAIL / chosen_among, 1 - _TAIL / chosen_among])
        widened = value + inflation(self.folds) ** 0.5 * (ends - value)
        low, high = np.clip(widened, lowest, highest).tolist()
        return Score(value, min(low, value), max(high, value))
