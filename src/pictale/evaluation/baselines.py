"""Simple models on the same folds, for the real model to stand beside."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from pictale.arrays import Floats, Mask
from pictale.evaluation.predictions import HeldOutPredictions
from pictale.evaluation.scorer import Scorer
from pictale.evaluation.splits import NEVER_TESTED, Splits, stratified_folds
from pictale.model.scaling import Scaling
from pictale.model.targets import numbered

_AIC_COST = 2.0


def as_columns(values: Sequence[float | str | None]) -> Floats:
    """Numbers as one column, or names as a column each. What is missing is NaN."""
    if not any(isinstance(value, str) for value in values):
        return np.array(values, dtype=np.float64)[:, None]
    places = numbered([value or "" for value in values])
    return np.asarray(places[:, None] == np.arange(places.max() + 1), dtype=np.float64)


def standardised(matrix: Floats, training: Floats) -> Floats:
    """On the scale of `training`, as a model's inputs are, so that no wild value decides."""
    scaling = Scaling.fit(training, [None] * len(training), in_one_unit=False)
    return scaling.apply(matrix, [None] * len(matrix))


def baseline(
    predictions: HeldOutPredictions, columns: Floats, *, balanced: bool, with_model: bool = False
) -> Scorer:
    """Logistic regression on `columns`, which have a row a recording, scored by participant.

    `with_model` adds the model's log-odds as a column. The training people's come from the inner
    folds, since a model is too sure of those whom it was trained on.
    """
    targets = predictions.targets
    positive, firsts = targets.by_visit().positive, targets.first_rows()
    visit = np.unique(targets.visit, return_inverse=True)[1]
    is_labelled = np.array([recording.label is not None for recording in predictions.recordings])
    by_visit = targets.visit_means(columns)
    splits = predictions.splits
    if splits.kind == "model":  # A saved model brings no training people, so these have to do.
        splits = _among_scored(predictions)
    log_odds = np.full(splits.folds.shape, np.nan)
    for repeat, fold, tested in splits:
        inputs = by_visit
        if with_model:
            model = predictions.log_odds[repeat].copy()
            if (repeat, fold) in predictions.inner_log_odds:
                model[~tested] = predictions.inner_log_odds[repeat, fold]
            inputs = np.column_stack([by_visit, targets.visit_means(model)])
        trains = ~tested[firsts] & is_labelled[firsts]
        log_odds[repeat, tested] = _fitted(inputs, positive, trains, balanced)[visit[tested]]
    scored_folds = splits.folds[
        :, predictions.scored[predictions.by_recording.targets.first_rows()]
    ]
    return predictions.by_participant.with_log_odds(predictions.by_visit(log_odds), scored_folds)


def _among_scored(predictions: HeldOutPredictions) -> Splits:
    once = predictions.recipe.changed({"validation": {"repeats": 1}})
    folds = np.full_like(predictions.splits.folds, NEVER_TESTED)
    folds[:, predictions.scored] = stratified_folds(predictions.by_recording.targets, once).folds
    return Splits("cross-validation", folds)


def _fitted(inputs: Floats, positive: Mask, trains: Mask, balanced: bool) -> Floats:
    inputs = np.column_stack([inputs, np.isnan(inputs)])
    scaled = standardised(inputs, inputs[trains])
    # In matched groups, the only link that training can find is the opposite of the test fold's.
    # Columns that are too weak to lower the AIC are left out, so those score 0.50 and not less.
    scaled *= _score_statistics(scaled[trains], positive[trains]) > _AIC_COST
    model = LogisticRegression(class_weight="balanced" if balanced else None, max_iter=500)
    # Rounding keeps the solver's noise from breaking ties between people who are alike.
    return np.asarray(
        model.fit(scaled[trains], positive[trains]).decision_function(scaled).round(6)
    )


def _score_statistics(matrix: Floats, positive: Mask) -> Floats:
    """Each column's link to the label, as a χ² of one degree of freedom: n r²."""
    covariance = (positive - positive.mean()) @ matrix / len(matrix)
    variances = np.maximum(matrix.var(axis=0), 1e-12) * positive.var()
    return np.asarray(len(matrix) * covariance**2 / variances)
