"""The AUC, over the pairs of a positive and a negative who share a stratum.

Each fold is a stratum. Two folds' models differ in their prior, centre and slope, and each has
moved against the people whom it left out, so pairs across folds would bias the AUC downwards.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from pictale.arrays import Floats, Indices, Mask


def auc(weights: Floats, positive: Mask, scores: Floats, strata: Indices) -> Floats:
    """For each row of `weights`. The `scores` and `strata` are repeats × rows."""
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
    # People × strata: how many rows each person has there, on that side.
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
