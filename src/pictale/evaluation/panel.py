"""Predictions beside the truth, by participant or by recording, and their scores."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np

from pictale.evaluation import statistics
from pictale.evaluation.intervals import Bootstrap, Score
from pictale.model.targets import Floats, Indices, Mask, Targets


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
class Panel:
    """Scores pool the folds of a repeat, and are averaged over the repeats."""

    targets: Targets
    log_odds: Floats
    """Repeats × rows."""
    threshold: Floats
    bootstrap: Bootstrap

    @property
    def predicted(self) -> Mask:
        return self.log_odds > self.threshold

    def by_visit(self) -> "Panel":
        """A row for each participant's visit, with the mean log-odds of its recordings."""
        if not len(self.targets):
            return self
        log_odds, threshold = (
            self.targets.visit_means(x.T).T for x in (self.log_odds, self.threshold)
        )
        return Panel(self.targets.by_visit(), log_odds, threshold, self.bootstrap)

    def take(self, rows: Mask | Indices) -> "Panel":
        return Panel(
            self.targets.take(rows), self.log_odds[:, rows], self.threshold[:, rows], self.bootstrap
        )

    def judged(self, log_odds: Floats) -> "Panel":
        """The same people under other log-odds, which are cut at zero."""
        return replace(self, log_odds=log_odds, threshold=np.zeros_like(log_odds))

    def draws(self, name: str) -> Floats:
        """The resampled values of one of the `Scores`."""
        if name in ("auc", "brier"):
            return self.draws_of(statistics.auc if name == "auc" else statistics.brier)
        formula = statistics.FROM_COUNTS[name]
        return self.draws_of(lambda *rows: formula(*statistics.counts(*rows)), self.predicted)

    def draws_of(
        self, statistic: Callable[..., Floats], values: Floats | Mask | None = None
    ) -> Floats:
        """The resampled `statistic(weights, positive, values)`, by default of the log-odds."""
        repeats = self.log_odds if values is None else values

        def averaged(weights: Floats) -> Floats:
            if not len(self.targets):
                return np.full(len(weights), np.nan)
            each = [statistic(weights, self.targets.positive, repeat) for repeat in repeats]
            return np.asarray(np.mean(each, axis=0))

        return self.bootstrap.draws(averaged, self.targets.person)

    def score(self, name: str) -> Score:
        if name == "brier":
            return self.bootstrap.score(self.draws(name))
        positives, negatives = self.targets.people(True), self.targets.people(False)
        people = {"sensitivity": positives, "specificity": negatives}
        return self.bootstrap.share(self.draws(name), people.get(name, min(positives, negatives)))

    def scores(self) -> Scores:
        return Scores(**{field.name: self.score(field.name) for field in fields(Scores)})

    def gain(self, name: str, baseline: "Panel") -> Score:
        """How much higher a score is than the baseline's, with a paired interval."""
        return self.bootstrap.difference(self.draws(name), baseline.draws(name))
