"""Predictions beside the truth, by participant or by recording, and their scores."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np

from pictale.arrays import Floats, Indices, Mask
from pictale.evaluation import statistics
from pictale.evaluation.intervals import Bootstrap, Score, inflation, mean_of_two, wilson
from pictale.evaluation.statistics import auc, effective_size
from pictale.model.targets import Targets

FEWEST_IN_SUBGROUP = 5
"""The figures of fewer people would tell of each of them, and of little else."""


@dataclass(frozen=True)
class Scores:
    uar: Score
    f1: Score
    auc: Score
    sensitivity: Score
    specificity: Score
    precision: Score
    brier: Score


@dataclass(frozen=True)
class Scorer:
    """The AUC compares people within a fold, and other scores pool the folds of a repeat."""

    targets: Targets
    log_odds: Floats
    """Repeats × rows, as are the next two."""
    threshold: Floats
    folds: Indices
    bootstrap: Bootstrap
    holds_out_groups: bool = False
    """Whether the folds are sites or the like, between which a share may really differ."""

    @property
    def predicted(self) -> Mask:
        return self.log_odds > self.threshold

    def by_visit(self) -> Scorer:
        """A row for each participant's visit, with the mean log-odds of its recordings."""
        if not len(self.targets):
            return self
        log_odds, threshold = (
            self.targets.visit_means(x.T).T for x in (self.log_odds, self.threshold)
        )
        folds = self.folds[:, self.targets.first_rows()]
        if not np.allclose(self.targets.visit_means(self.folds.T.astype(float)).T, folds):
            folds = 0 * folds  # Under the leaky split, a visit belongs to no one fold.
        return self._with(self.targets.by_visit(), log_odds, threshold, folds)

    def take(self, rows: Mask | Indices) -> Scorer:
        log_odds, threshold = self.log_odds[:, rows], self.threshold[:, rows]
        return self._with(self.targets.take(rows), log_odds, threshold, self.folds[:, rows])

    def subgroup(self, rows: Mask, beside: Mask | bool = False) -> Scorer:
        """These rows, with any that they stand `beside`. It is empty if they are too few people."""
        is_enough = rows.all() or len(np.unique(self.targets.person[rows])) >= FEWEST_IN_SUBGROUP
        return self.take((rows | beside) & is_enough)

    def with_log_odds(self, log_odds: Floats, folds: Indices | None = None) -> Scorer:
        """The same people under other log-odds, which are cut at zero."""
        folds = self.folds if folds is None else folds
        return replace(self, log_odds=log_odds, threshold=np.zeros_like(log_odds), folds=folds)

    def among_alike(self, strata: Indices) -> Scorer:
        """The same, but the AUC compares only rows of the same stratum."""
        return replace(self, folds=self.folds * (strata.max() + 1) + strata)

    def unpaired(self) -> int:
        """How many people have no one of the other class in their fold."""
        positive, folds = self.targets.positive, self.folds[0]
        is_paired = np.isin(folds, np.intersect1d(folds[positive], folds[~positive]))
        return len(np.unique(self.targets.person[~is_paired]))

    def scores(self) -> Scores:
        return Scores(**{field.name: self.score(field.name) for field in fields(Scores)})

    def score(self, name: str) -> Score:
        if name == "brier":
            return self.bootstrap.score(self.draws(name))
        if name == "uar":
            return mean_of_two(self.score("sensitivity"), self.score("specificity"))
        with np.errstate(invalid="ignore", divide="ignore"):
            value = float(self._statistic(name)(np.ones((1, len(self.targets))))[0])
        if np.isnan(value):
            return Score()
        positive = np.broadcast_to(self.targets.positive, self.log_odds.shape)
        if name == "auc":
            size = effective_size(self.targets.positive, self.targets.person, self.folds)
            return wilson(value, lambda truth: size(truth) / inflation(self.bootstrap.folds))
        is_right = self.predicted == positive
        if name == "f1":  # It rises with a plain share: the hits among the hits and all errors.
            share = self._share(value / (2 - value), self.predicted | positive, is_right)
            return Score(value, *(2 * end / (1 + end) for end in (share.low, share.high)))
        counted = {"sensitivity": positive, "specificity": ~positive, "precision": self.predicted}
        return self._share(value, counted[name], is_right)

    def gain(self, name: str, baseline: Scorer) -> Score:
        """How much higher a score is than the baseline's, with a paired interval."""
        return self.bootstrap.score(self.draws(name) - baseline.draws(name), -1.0, 1.0)

    def draws(self, name: str) -> Floats:
        """The resampled values of one of the `Scores`."""
        return self.bootstrap.draws(self._statistic(name), self.targets.person)

    def draws_of(self, statistic: Callable[..., Floats], values: Floats) -> Floats:
        """The resampled `statistic(weights, positive, values)`. The values are repeats × rows."""
        averaged = partial(self._averaged, statistic, values)
        return self.bootstrap.draws(averaged, self.targets.person)

    def _with(
        self, targets: Targets, log_odds: Floats, threshold: Floats, folds: Indices
    ) -> Scorer:
        return replace(self, targets=targets, log_odds=log_odds, threshold=threshold, folds=folds)

    def _statistic(self, name: str) -> Callable[[Floats], Floats]:
        if name == "auc" and len(self.targets):
            return lambda weights: auc(weights, self.targets.positive, self.log_odds, self.folds)
        if name in statistics.FROM_COUNTS:
            return partial(self._averaged, partial(statistics.from_counts, name), self.predicted)
        return partial(self._averaged, statistics.brier, self.log_odds)

    def _averaged(
        self, statistic: Callable[..., Floats], repeats: Floats | Mask, weights: Floats
    ) -> Floats:
        if not len(self.targets):
            return np.full(len(weights), np.nan)
        each = [statistic(weights, self.targets.positive, repeat) for repeat in repeats]
        return np.asarray(np.mean(each, axis=0))

    def _share(self, value: float, counted: Mask, hits: Mask) -> Score:
        """The interval of a share of the `counted` rows. Both masks are repeats × rows."""
        rows = [np.bincount(self.targets.person[each]) for each in counted]
        # Kish's effective size, which is the number of people if all have as many rows.
        people = float(np.mean([each.sum() ** 2 / (each @ each) for each in rows]))
        size = people
        if self.holds_out_groups:
            dispersion = statistics.dispersion(self.folds[0], counted[0], hits[0])
            size = min(people, counted[0].sum() / max(dispersion, 1))
        return wilson(value, lambda _: size / inflation(self.bootstrap.folds), step=1 / people)
