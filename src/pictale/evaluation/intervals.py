"""95% intervals, from resampling people."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pictale.model.targets import Floats, Indices

RESAMPLES = 2000
_AT_ONCE = 250
_LEAST_DEFINED = 0.8
"""A score that more than a fifth of the resamples cannot give has no interval to trust."""

Statistic = Callable[[Floats], Floats]
"""From weights, resamples × rows, to a value for each resample."""


@dataclass(frozen=True)
class Score:
    """A value with its 95% interval. What cannot be known is NaN."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


class Bootstrap:
    """Draws the same people for every score, repeat and recipe, so that differences are paired."""

    def __init__(self, people: int, seed: int, folds: int = 1) -> None:
        generator = np.random.default_rng(seed)
        self._counts = np.ones((RESAMPLES + 1, people), dtype=np.int16)
        for counts in self._counts[1:]:
            counts[:] = np.bincount(generator.integers(people, size=people), minlength=people)
        # Resampling alone misses that the folds' models learnt from one another's test people.
        # This is Nadeau and Bengio's (2003) correction of the variance for k folds.
        self.widening = (1 + folds / (folds - 1)) ** 0.5 if folds > 1 else 1.0

    def draws(self, statistic: Statistic, person: Indices) -> Floats:
        """The statistic on the study as it is, followed by its value in each resample."""
        blocks = np.array_split(self._counts, RESAMPLES // _AT_ONCE)
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.concatenate([statistic(each[:, person].astype(float)) for each in blocks])

    def score(self, draws: Floats, lowest: float = 0.0, highest: float = 1.0) -> Score:
        value, defined = float(draws[0]), draws[1:][np.isfinite(draws[1:])]
        if np.isnan(value) or len(defined) < _LEAST_DEFINED * RESAMPLES:
            return Score(value)
        ends = value + self.widening * (np.quantile(defined, [0.025, 0.975]) - value)
        low, high = np.clip(ends, lowest, highest).tolist()
        return Score(value, min(low, value), max(high, value))

    def share(self, draws: Floats, people: int) -> Score:
        """The score of a share that rests on so many `people`.

        Resampling sees no doubt in five out of five. The exact binomial bound does.
        """
        score = self.score(draws)
        if score.low == score.high and score.value in (0, 1):
            doubt = 1 - 0.025 ** (1 / max(people, 1))
            return Score(score.value, max(score.value - doubt, 0), min(score.value + doubt, 1))
        return score

    def difference(self, draws: Floats, baseline: Floats) -> Score:
        return self.score(draws - baseline, -1.0, 1.0)
