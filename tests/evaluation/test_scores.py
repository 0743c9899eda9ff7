import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from studies import targets_of

from pictale.evaluation import statistics
from pictale.evaluation.intervals import Bootstrap
from pictale.evaluation.panel import Panel

ROWS = st.lists(
    st.tuples(st.booleans(), st.integers(-3, 3), st.integers(1, 3), st.integers(0, 2)), max_size=30
)


def panel(positive, log_odds, person=None, folds=1):
    targets, log_odds = targets_of(positive, person), np.atleast_2d(log_odds).astype(float)
    return Panel(
        targets, log_odds, np.zeros_like(log_odds), Bootstrap(targets.person.max() + 1, 0, folds)
    )


def sample(count, effect=1.0, seed=0):
    positive = np.arange(count) % 2 == 0
    return positive, np.random.default_rng(seed).normal(size=count) + effect * (positive - 0.5)


def test_every_score_equals_scikit_learns():
    positive, log_odds = sample(61)
    expected = {
        "uar": metrics.balanced_accuracy_score(positive, log_odds > 0),
        "f1": metrics.f1_score(positive, log_odds > 0),
        "auc": metrics.roc_auc_score(positive, log_odds),
        "sensitivity": metrics.recall_score(positive, log_odds > 0),
        "specificity": metrics.recall_score(~positive, log_odds <= 0),
        "precision": metrics.precision_score(positive, log_odds > 0),
        "brier": metrics.brier_score_loss(positive, expit(log_odds)),
    }
    scores = vars(panel(positive, log_odds).scores())
    assert {name: score.value for name, score in scores.items()} == pytest.approx(expected)
    assert all(score.low < score.value < score.high for score in scores.values())


@given(ROWS)
def test_auc_within_strata_counts_the_pairs_that_share_one(rows):
    rows = [(True, 1, 1, 0), (False, 0, 1, 0), *rows]
    pairs = [
        (p[2] * n[2], np.sign(p[1] - n[1]) / 2 + 0.5)
        for p in rows
        for n in rows
        if p[0] > n[0] and p[3] == n[3]
    ]
    positive, scores, weights, strata = map(np.array, zip(*rows, strict=True))
    expected = np.average([win for _, win in pairs], weights=[weight for weight, _ in pairs])
    assert statistics.auc(weights[None], positive, scores, strata)[0] == pytest.approx(expected)


def test_the_calibration_slope_is_a_logistic_regressions():
    positive, log_odds = sample(200)
    expected = LogisticRegression(C=1e9, tol=1e-9).fit(3 * log_odds[:, None], positive).coef_[0, 0]
    assert statistics.calibration_slope(np.ones((1, 200)), positive, 3 * log_odds) == pytest.approx(
        expected, rel=1e-3
    )


def test_copies_of_a_persons_recording_do_not_narrow_the_interval():
    positive, log_odds = sample(40)
    copied = panel(np.repeat(positive, 5), np.repeat(log_odds, 5), np.repeat(np.arange(40), 5))
    assert vars(copied.score("auc")) == pytest.approx(vars(panel(positive, log_odds).score("auc")))


def test_a_participants_score_is_the_mean_log_odds():
    by_visit = panel([True, True, False], [3, -1, 0.5], person=[0, 0, 1]).by_visit()
    assert by_visit.log_odds.tolist() == [[1, 0.5]]


def test_the_interval_on_fixed_scores_has_the_textbook_width():
    score = panel(*sample(400)).score("sensitivity")
    error = (score.value * (1 - score.value) / 200) ** 0.5
    assert score.high - score.low == pytest.approx(2 * 1.96 * error, rel=0.1)


def test_cross_validation_widens_it_by_nadeau_and_bengios_factor():
    plain, widened = (panel(*sample(400), folds=folds).score("auc") for folds in (1, 10))
    assert (widened.high - widened.low) / (plain.high - plain.low) == pytest.approx(
        (1 + 10 / 9) ** 0.5
    )


def test_five_out_of_five_is_not_certain():
    assert panel(*sample(10, effect=20)).score("sensitivity").low == pytest.approx(0.478, abs=0.001)


def test_a_paired_gain_is_surer_than_either_score():
    positive, log_odds = sample(100)
    better = panel(positive, log_odds + 0.1 * positive)
    gain, score = better.gain("auc", panel(positive, log_odds)), better.score("auc")
    assert 0 < gain.low < gain.high < (score.high - score.low) / 2


def test_a_group_with_one_class_has_no_auc():
    assert np.isnan(panel([True] * 4, [1, 2, 3, 4]).score("auc").value)
    assert np.isnan(panel([False] * 4, [1, 2, 3, 4]).score("f1").value)
