"""The statistics of a classifier, for many weightings of its rows at once."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from pictale.model.targets import Floats, Indices, Mask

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


def auc(weights: Floats, positive: Mask, scores: Floats, strata: Indices | None = None) -> Floats:
    """How often a positive outscores a negative of the same stratum. A tie counts a half."""
    strata = np.zeros(len(scores), dtype=np.intp) if strata is None else strata
    order = np.lexsort((scores, strata))
    weights, positive, scores, strata = (
        weights[:, order],
        positive[order],
        scores[order],
        strata[order],
    )
    opens_stratum = np.r_[True, strata[1:] != strata[:-1]]
    ties = np.flatnonzero(opens_stratum | np.r_[True, scores[1:] != scores[:-1]])
    positives = np.add.reduceat(weights * positive, ties, axis=1)
    negatives = np.add.reduceat(weights * ~positive, ties, axis=1)
    below = negatives.cumsum(axis=1) - negatives
    firsts = np.flatnonzero(opens_stratum[ties])
    own_positives, own_negatives = (
        np.add.reduceat(x, firsts, axis=1) for x in (positives, negatives)
    )
    wins = (positives * (below + negatives / 2)).sum(axis=1)
    over_other_strata = (own_positives * below[:, firsts]).sum(axis=1)
    return np.asarray((wins - over_other_strata) / (own_positives * own_negatives).sum(axis=1))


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
