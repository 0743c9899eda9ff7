"""The points behind an evaluation's figures, all by participant."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit
from scipy.stats import binomtest
from sklearn.metrics import roc_curve

from pictale.arrays import Floats, Indices, Mask
from pictale.evaluation import statistics
from pictale.evaluation.intervals import Score
from pictale.evaluation.predictions import HeldOutPredictions
from pictale.evaluation.scorer import Scorer

Points = tuple[tuple[float, float], ...]
_PEOPLE_A_BIN, _MOST_BINS = 15, 10
_FALSE_POSITIVE_RATES = np.linspace(0, 1, 401)


@dataclass(frozen=True)
class Curves:
    roc: tuple[Points, ...]
    """For each repeat: one minus specificity, and sensitivity."""
    confusion: tuple[float, ...]
    """True positives, false negatives, false positives and true negatives, in the mean repeat."""
    calibration: tuple[tuple[float, Score], ...]
    """For groups of similar probability: its mean, and the share who were positive."""
    estimates: Points
    """The measured score, and the estimate."""
    net_benefit: Points
    """Vickers and Elkin's, at each threshold of probability."""


def curves(predictions: HeldOutPredictions) -> Curves | None:
    """None unless both classes were scored."""
    scorer = predictions.by_participant
    positive = scorer.targets.positive
    if len(set(positive)) < 2:
        return None
    everyone = np.ones((1, len(positive)))
    counts = [statistics.counts(everyone, positive, each)[:, 0] for each in scorer.predicted]
    scores = np.column_stack(
        [scorer.targets.score, predictions.by_visit(predictions.estimate).mean(0)]
    )
    return Curves(
        tuple(map(partial(_roc, positive), scorer.log_odds, scorer.folds, strict=True)),
        tuple(np.mean(counts, axis=0).tolist()),
        _calibration(scorer),
        _points(scores[~np.isnan(scores).any(axis=1)]),
        net_benefit(positive, expit(scorer.log_odds)),
    )


def net_benefit(positive: Mask, probabilities: Floats) -> Points:
    """From repeats × people, as a mean over the repeats."""

    def at(threshold: float) -> float:
        gains = np.where(positive, 1, -threshold / (1 - threshold))
        return float(((probabilities >= threshold) * gains).mean())

    return tuple((threshold, at(threshold)) for threshold in (np.arange(1, 96) / 100).tolist())


def _roc(positive: Mask, log_odds: Floats, folds: Indices) -> Points:
    """The mean of the folds' curves, weighted by their pairs, so that its area is the AUC."""
    total, pairs = 0 * _FALSE_POSITIVE_RATES, 0
    for rows in (folds == fold for fold in np.unique(folds)):
        if own := int(positive[rows].sum() * (~positive[rows]).sum()):
            false_positives, sensitivity, _ = roc_curve(positive[rows], log_odds[rows])
            total += own * np.interp(_FALSE_POSITIVE_RATES, false_positives, sensitivity)
            pairs += own
    return (
        ((0, 0), *_points(np.column_stack([_FALSE_POSITIVE_RATES, total / pairs]))) if pairs else ()
    )


def _calibration(scorer: Scorer) -> tuple[tuple[float, Score], ...]:
    probability, positive = expit(scorer.log_odds.mean(axis=0)), scorer.targets.positive
    bins = min(max(len(positive) // _PEOPLE_A_BIN, 3), _MOST_BINS, len(positive))
    points = []
    for rows in np.array_split(np.argsort(probability, kind="stable"), bins):
        share = binomtest(int(positive[rows].sum()), len(rows))
        observed = Score(share.statistic, *share.proportion_ci(method="wilson"))
        points.append((float(probability[rows].mean()), observed))
    return tuple(points)


def _points(matrix: Floats) -> Points:
    return tuple((x, y) for x, y in matrix.tolist())
