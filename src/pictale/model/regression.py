"""Estimates a clinical score, such as the MMSE, from the experts' vectors."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import lsq_linear

from pictale.arrays import Floats
from pictale.model.targets import Targets

FEWEST_SCORES = 8
_PENALTIES = np.logspace(-1, 3, 9)
"""As multiples of the vectors' total variance."""


@dataclass(frozen=True)
class Regression:
    """A ridge regression for each expert, weighted by how it did on people left out of it."""

    weights: Mapping[str, tuple[float, ...]]
    intercept: float
    baseline: float
    """The training mean, which is the estimate to beat."""
    bounds: tuple[float, float] = (0, 30)

    @classmethod
    def fit(cls, vectors: Mapping[str, Floats], targets: Targets) -> Self | None:
        """None if too few people have a score."""
        visits = targets.by_visit()
        scored = np.flatnonzero(~np.isnan(visits.score))
        # One visit a person, or leaving one out would leave that person in.
        chosen = scored[np.unique(visits.person[scored], return_index=True)[1]]
        if len(chosen) < FEWEST_SCORES:
            return None
        baseline = float(visits.score[chosen].mean())
        scores = visits.score[chosen] - baseline
        ridges = {
            name: _ridge(targets.visit_means(matrix)[chosen].astype(np.float64), scores)
            for name, matrix in vectors.items()
        }
        left_out = np.column_stack([estimates for _, estimates in ridges.values()])
        shares = lsq_linear(left_out, scores, bounds=(0, 1), method="bvls").x
        shared = {
            name: (ridges[name][0], share) for name, share in zip(ridges, shares, strict=True)
        }
        return cls(
            {name: tuple((fit.coef_ * share).tolist()) for name, (fit, share) in shared.items()},
            baseline + sum(float(fit.intercept_ * share) for fit, share in shared.values()),
            baseline,
            (min(float(visits.score[chosen].min()), 0), float(visits.score[chosen].max())),
        )

    def estimate(self, vectors: Mapping[str, Floats]) -> Floats:
        parts = [vectors[name] @ weights for name, weights in self.weights.items()]
        return np.asarray(np.clip(self.intercept + np.sum(parts, axis=0), *self.bounds))


def _ridge(matrix: Floats, scores: Floats) -> tuple[Any, Floats]:
    """The best ridge regression, and its estimate for each person when they are left out."""
    from sklearn.linear_model import RidgeCV  # A saved model predicts without this slow import.

    penalties = _PENALTIES * max(matrix.var(axis=0).sum(), 1.0)
    fit = RidgeCV(penalties, scoring="neg_mean_squared_error", store_cv_results=True)
    fit.fit(matrix, scores)
    return fit, fit.cv_results_[:, np.argmin(np.abs(penalties - fit.alpha_))]
