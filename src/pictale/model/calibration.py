"""Stacking and Platt scaling: weighs the experts by how they did on people new to them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from pictale.arrays import Floats
from pictale.model.scaling import Centres, Languages
from pictale.model.targets import Targets

_LEAST_SPREAD = 0.05
"""In log-odds. A product that barely moves must not have its noise magnified."""
_SHARE_PRIOR = 1.0, 0.8
"""The median of a factor's share, and the deviation of its logarithm. Eq. 4's shares are all 1."""
_SLOPE_PRIOR = 0.5, 0.6
"""The same for the slope, in log-odds for each deviation of the score: an AUC of about 0.64."""


@dataclass(frozen=True)
class Calibration:
    """Turns each factor's log-odds into its share of the evidence."""

    centres: Centres
    """Midway between the classes, so that no language leans to the class that it mostly has."""
    slopes: tuple[float, ...]

    @classmethod
    def identity(cls, factors: int) -> Self:
        return cls(Centres((0.0,) * factors, {}), (1.0,) * factors)

    @classmethod
    def fit(
        cls, held_out: Floats, targets: Targets, languages: Languages, *, together: bool
    ) -> Self:
        """From log-odds by recording and factor, with NaN where a factor abstained.

        Unless the factors count `together`, each is calibrated as if it were the only one.
        """
        centres = _centres(held_out, targets, languages)
        centred = centres.subtracted(held_out, languages)
        groups = [centred] if together else np.hsplit(centred, centred.shape[1])
        slopes = np.concatenate([_weigh(np.nan_to_num(each), targets) for each in groups])
        return cls(centres, tuple(slopes.tolist()))

    def evidence(self, log_odds: Floats, languages: Languages) -> Floats:
        return self.centres.subtracted(log_odds, languages) * self.slopes


def _centres(held_out: Floats, targets: Targets, languages: Languages) -> Centres:
    """Midway between the classes or, where they lie the wrong way round, everyone's mean.

    A few patients whom a useless expert scores low, once left out, would otherwise drag its centre
    below every new person, and all would be called patients.
    """
    balanced, by_person = (
        targets.balanced_weights(),
        1 / np.bincount(targets.person)[targets.person],
    )
    fits = [
        Centres.fit(held_out, x, languages)
        for x in (balanced, balanced * targets.positive, by_person)
    ]

    def chosen(language: str) -> tuple[float, ...]:
        midway, patients, everyone = (each.of(language) for each in fits)
        return tuple(np.where(np.less(patients, midway), everyone, midway).tolist())

    return Centres(chosen(""), {language: chosen(language) for language in fits[0].by_language})


def _weigh(scores: Floats, targets: Targets) -> Floats:
    """The factors' shares are fitted by recording, and then their common slope by participant."""
    shares = _positive_slopes(scores, targets, *_SHARE_PRIOR) if scores.shape[1] > 1 else np.ones(1)
    by_visit = targets.visit_means(scores @ shares)
    return shares * _positive_slopes(by_visit[:, None], targets.by_visit(), *_SLOPE_PRIOR)


def _positive_slopes(scores: Floats, targets: Targets, median: float, deviation: float) -> Floats:
    """Logistic regression with a log-normal prior, which keeps every slope above zero.

    A negative slope would turn a useless expert's bad luck into a signal, and a slope of exactly
    zero would tie everybody. The more people there are, the less the prior counts.
    """
    weights = targets.balanced_weights() * len(np.unique(targets.person)) / len(targets)
    spread = np.hypot(np.sqrt(np.average(scores.sum(axis=1) ** 2, weights=weights)), _LEAST_SPREAD)
    signed = scores * np.where(targets.positive, median, -median)[:, None] / spread

    def objective(logarithms: Floats) -> tuple[float, Floats]:
        margins = signed @ np.exp(logarithms)
        loss = weights @ np.logaddexp(0, -margins) + logarithms @ logarithms / deviation**2 / 2
        pull = (weights * expit(-margins)) @ signed * np.exp(logarithms)
        return loss, logarithms / deviation**2 - pull

    start = np.zeros(scores.shape[1])
    best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=[(-8, 8)] * len(start))
    return np.asarray(np.exp(best.x) * median / spread)
