"""The statistics of a classifier, for many weightings of its rows at once."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from pictale.arrays import Floats, Indices, Mask

_NEWTON_STEPS = 10

FromCounts = Callable[[Floats, Floats, Floats, Floats], Floats]
"""Of true positives, false negatives, false positives and true negatives."""

FROM_COUNTS: dict[str, FromCounts] = {
    "uar": lambda tp, fn, fp, tn: (tp / (tp + fn) + tn / (tn + fp)) / 2,
    "f1": lambda tp, fn, fp, tn: np.where(tp + fn > 0, 2 * tp / (2 * tp + fp + fn), np.nan),
    "sensitivity": lambda tp, fn, fp, tn: tp / (tp + fn),
    "specificity": lambda tp, fn, fp, tn: tn / (tn + fp),
    "precision": lambda tp, fn, fp, tn: tp / (tp + fp),
}


def counts(weights: Floats, positive: Mask, predicted: Mask) -> Floats:
    """True positives, false negatives, false positives and true negatives."""
    cells = np.eye(4)[2 * ~positive + ~predicted]
    return (weights @ cells).T


def from_counts(name: str, weights: Floats, positive: Mask, predicted: Mask) -> Floats:
    return FROM_COUNTS[name](*counts(weights, positive, predicted))


def dispersion(groups: Indices, counted: Mask, hits: Mask) -> float:
    """How many times as much a share differs between groups as by chance: Pearson's χ² / df."""
    group = np.unique(groups[counted], return_inverse=True)[1]
    sizes, share = np.bincount(group), hits[counted].mean()
    if len(sizes) < 2 or share in (0, 1):
        return 1.0
    squares = (np.bincount(group, hits[counted]) - sizes * share) ** 2 / sizes
    return float(squares.sum() / (share * (1 - share)) / (len(sizes) - 1))


def brier(weights: Floats, positive: Mask, log_odds: Floats) -> Floats:
    return mean_square(weights, expit(log_odds) - positive)


def mean_square(weights: Floats, errors: Floats) -> Floats:
    return np.asarray(weights @ errors**2 / weights.sum(axis=1))


def calibration_slope(weights: Floats, positive: Mask, log_odds: Floats) -> Floats:
    """The slope of a logistic regression of the labels on the log-odds. One is ideal."""
    design = np.column_stack([np.ones(len(log_odds)), log_odds - log_odds.mean()])
    products = (design[:, :, None] * design[:, None]).reshape(-1, 4)
    fit, step = np.zeros((2, len(weights), 2))
    for _ in range(_NEWTON_STEPS):
        fitted = expit(fit @ design.T)
        curvature = ((weights * fitted * (1 - fitted)) @ products).reshape(-1, 2, 2)
        gradient = (weights * (positive - fitted)) @ design
        step = np.linalg.solve(curvature + 1e-12 * np.eye(2), gradient[..., None])[..., 0]
        fit = fit + step
    # Where the classes do not overlap, the slope has no finite value and the steps never shrink.
    is_settled = (np.abs(step[:, 1]) < 1e-3) & (np.ptp(log_odds) > 0)
    return np.where(is_settled, fit[:, 1], np.nan)
