"""Weighs the experts by how they did on people new to them, which calibrates their product."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from pictale.model.targets import Floats, Targets

_LEAST_SPREAD = 0.01
"""In log-odds. An expert that barely moves must not have its rounding errors magnified."""


@dataclass(frozen=True)
class Calibration:
    """Turns each factor's log-odds into its share of the evidence."""

    centres: tuple[float, ...]
    slopes: tuple[float, ...]

    @classmethod
    def identity(cls, factors: int) -> Self:
        return cls((0.0,) * factors, (1.0,) * factors)

    @classmethod
    def fit(cls, held_out: Floats, targets: Targets) -> Self:
        """From log-odds by recording and factor, NaN where a factor abstained."""
        known = ~np.isnan(held_out) * targets.balanced_weights()[:, None]
        totals = np.maximum(known.sum(axis=0), 1e-12)
        centres = (np.nan_to_num(held_out) * known).sum(axis=0) / totals
        centred = np.nan_to_num(held_out - centres)
        spreads = np.hypot(np.sqrt((centred**2 * known).sum(axis=0) / totals), _LEAST_SPREAD)
        slopes = _positive_slopes(targets.visit_means(centred / spreads), targets.by_visit())
        return cls(tuple(centres.tolist()), tuple((slopes / spreads).tolist()))

    @classmethod
    def fit_each(cls, held_out: Floats, targets: Targets) -> Self:
        """As `fit`, for each column as if it were the only one."""
        fits = [cls.fit(column[:, None], targets) for column in held_out.T]
        return cls(tuple(fit.centres[0] for fit in fits), tuple(fit.slopes[0] for fit in fits))

    def evidence(self, log_odds: Floats) -> Floats:
        return (log_odds - self.centres) * self.slopes


def _positive_slopes(scores: Floats, visits: Targets) -> Floats:
    """Logistic regression whose prior keeps every slope above zero.

    A negative slope would turn a useless expert's bad luck into a signal, and a slope of exactly
    zero would tie everybody.
    """
    weights = visits.balanced_weights() * len(np.unique(visits.person)) / len(visits)
    signed = scores * np.where(visits.positive, 1, -1)[:, None]

    def objective(log_slopes: Floats) -> tuple[float, Floats]:
        slopes = np.exp(log_slopes)
        margins = signed @ slopes
        loss = weights @ np.logaddexp(0, -margins) + (slopes**2 - log_slopes).sum() / 2
        pull = (weights * expit(-margins)) @ signed
        return loss, slopes * (slopes - pull) - 1 / 2

    start = np.full(scores.shape[1], -1.0)
    best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=[(-10, 3)] * len(start))
    return np.asarray(np.exp(best.x))
