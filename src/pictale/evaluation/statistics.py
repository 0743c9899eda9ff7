"""The statistics of a classifier, for many weightings of its rows at once."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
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
    return np.asarray(weights @ cells).T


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


def auc(weights: Floats, positive: Mask, scores: Floats, strata: Indices) -> Floats:
    """Over the pairs of a positive and a negative who share a stratum. Those are repeats × rows.

    Each fold is a stratum. Two folds' models differ in their prior, centre and slope, and each has
    moved against the people whom it left out, so pairs across folds would bias the AUC downwards.
    """
    repeats = (
        _wins_and_pairs(weights, positive, *each) for each in zip(scores, strata, strict=True)
    )
    wins, pairs = np.sum(list(repeats), axis=0)
    return np.asarray(wins / np.where(pairs > 0, pairs, np.nan))


def effective_size(positive: Mask, person: Indices, strata: Indices) -> Callable[[float], float]:
    """For a true AUC θ, the n at which θ(1 − θ) / n is the variance of its estimate.

    This is Hanley and McNeil's variance in Newcombe's (2006) symmetric form, summed over the pairs
    that are compared. One person's recordings count as copies of each other.
    """
    cell = np.ravel(strata * len(strata) + np.arange(len(strata))[:, None])
    places = np.tile(person, len(strata)), np.unique(cell, return_inverse=True)[1]
    # People × strata: how many rows each person has there, in that class.
    ours, theirs = (
        csr_array((np.tile(x * 1.0, len(strata)), places)) for x in (positive, ~positive)
    )
    per_positive, per_negative = ours @ theirs.sum(axis=0), theirs @ ours.sum(axis=0)
    if ours.shape[0] < ours.shape[1]:
        same_pair = (ours @ theirs.T).power(2).sum()
    else:  # The same sum, without a matrix of people × people.
        same_pair = (ours.T @ ours).multiply(theirs.T @ theirs).sum()
    same_person = per_positive @ per_positive + per_negative @ per_negative - 2 * same_pair

    def size(truth: float) -> float:
        correlation = ((1 - truth) / (2 - truth) + truth / (1 + truth)) / 2
        return float(per_positive.sum() ** 2 / (same_pair + correlation * same_person))

    return size


def _wins_and_pairs(
    weights: Floats, positive: Mask, scores: Floats, strata: Indices
) -> tuple[Floats, Floats]:
    """How often the positive outscores the negative, where a tie counts a half, of how many."""
    order = np.lexsort((scores, strata))
    weights, positive = weights[:, order], positive[order]
    scores, strata = scores[order], strata[order]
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
    return wins - over_other_strata, (own_positives * own_negatives).sum(axis=1)
