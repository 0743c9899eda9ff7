from dataclasses import astuple
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from studies import targets_of

from pictale.evaluation import statistics
from pictale.evaluation.intervals import Bootstrap
from pictale.evaluation.scorer import Scorer
from pictale.evaluation.statistics import auc, effective_size

ROWS = st.lists(
    st.tuples(st.booleans(), st.integers(-3, 3), st.integers(1, 3), st.integers(0, 2)), max_size=30
)


def scorer(positive, log_odds, person=None, folds=None, **settings):
    targets, log_odds = targets_of(positive, person), np.atleast_2d(log_odds).astype(float)
    folds = np.zeros(log_odds.shape, int) if folds is None else np.atleast_2d(folds)
    bootstrap = Bootstrap(targets.person.max() + 1, 0, folds.max() + 1)
    return Scorer(targets, log_odds, np.zeros_like(log_odds), folds, bootstrap, **settings)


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
    scores = vars(scorer(positive, log_odds).scores())
    assert {name: score.value for name, score in scores.items()} == pytest.approx(expected)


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
    assert auc(weights[None], positive, scores[None], strata[None])[0] == pytest.approx(expected)


def test_the_calibration_slope_is_a_logistic_regressions():
    positive, log_odds = sample(200)
    expected = (
        LogisticRegression(alpha=0, tol=1e-9).fit(3 * log_odds[:, None], positive).coef_[0, 0]
    )
    assert statistics.calibration_slope(np.ones((1, 200)), positive, 3 * log_odds) == pytest.approx(
        expected, rel=1e-3
    )


def test_copies_of_a_persons_recording_do_not_narrow_the_interval():
    positive, log_odds = sample(40)
    copied = scorer(np.repeat(positive, 5), np.repeat(log_odds, 5), np.repeat(np.arange(40), 5))
    assert vars(copied.score("auc")) == pytest.approx(vars(scorer(positive, log_odds).score("auc")))


def test_a_participants_score_is_the_mean_log_odds():
    by_visit = scorer([True, True, False], [3, -1, 0.5], person=[0, 0, 1]).by_visit()
    assert by_visit.log_odds.tolist() == [[1, 0.5]]


def test_the_interval_on_fixed_scores_has_the_textbook_width():
    score = scorer(*sample(400)).score("sensitivity")
    error = (score.value * (1 - score.value) / 200) ** 0.5
    assert score.high - score.low == pytest.approx(2 * 1.96 * error, rel=0.1)


def test_two_folds_know_no_more_than_one_of_them():
    positive, log_odds = sample(400)
    twice = scorer(np.tile(positive, 2), np.tile(log_odds, 2), folds=np.repeat([0, 1], 400))
    assert vars(twice.score("auc")) == pytest.approx(vars(scorer(positive, log_odds).score("auc")))


@pytest.mark.parametrize(("hits", "count"), [(5, 5), (0, 20), (1, 29), (81, 263)])
def test_a_share_has_wilsons_interval_on_the_people_whom_it_counts(hits, count):
    expected = binomtest(hits, count).proportion_ci(method="wilsoncc")
    is_hit = np.arange(count) < hits
    sensitivity = scorer([True] * count + [False] * 3, [*is_hit - 0.5, 1, 1, 1]).score(
        "sensitivity"
    )
    precision = scorer([*is_hit, *[True] * 40], [1] * count + [-1] * 40).score("precision")
    for score in (sensitivity, precision):
        assert (score.low, score.high) == pytest.approx(tuple(expected), abs=1e-6)


@given(st.integers(2, 12), st.integers(1, 3), st.integers(0, 100))
def test_a_higher_auc_never_has_a_lower_bound_or_a_leap(pairs, folds, seed):
    positive, log_odds = sample(2 * pairs * folds, effect=0, seed=seed)
    fold = np.arange(len(positive)) // 2 % folds
    scores = [scorer(positive, log_odds + x * positive, folds=fold).score("auc") for x in range(9)]
    assert scores[-1].value == 1 > scores[-1].low
    for worse, better in pairwise(scores):
        assert 0 <= better.low - worse.low <= 3 * (better.value - worse.value)


def test_what_a_fold_adds_to_everyones_score_changes_no_auc():
    positive, log_odds = sample(60)
    folds = np.where(positive, np.arange(60) % 3 == 0, np.arange(60) % 3 > 0).astype(int)
    moved = scorer(positive, log_odds * (1 + folds) + 5 * folds, folds=folds)
    assert moved.score("auc") == scorer(positive, log_odds, folds=folds).score("auc")


@pytest.mark.parametrize("repeats", [1, 3, 12])
def test_the_variance_that_the_interval_assumes_is_that_of_random_scores(repeats):
    generator, positive = np.random.default_rng(0), np.arange(24) % 3 == 0
    folds = generator.integers(3, size=(repeats, 24))
    noise = generator.normal(size=(3000, 1, 24)).repeat(repeats, axis=1)
    values = [auc(np.ones((1, 24)), positive, each, folds)[0] for each in noise]
    expected = 0.25 / effective_size(positive, np.arange(24), folds)(0.5)
    assert np.var(values) == pytest.approx(expected, rel=0.08)


def test_sites_that_disagree_widen_the_interval():
    site = np.arange(120) % 3

    def width(is_hit):
        score = scorer([True] * 120, is_hit - 0.5, folds=site, holds_out_groups=True).by_visit()
        return np.ptp(astuple(score.score("sensitivity")))

    assert width(site > 0) > 2 * width(np.arange(120) >= 40)


def test_a_paired_gain_is_surer_than_either_score():
    positive, log_odds = sample(100)
    better = scorer(positive, log_odds + 0.1 * positive)
    gain, score = better.gain("auc", scorer(positive, log_odds)), better.score("auc")
    assert 0 < gain.low < gain.high < (score.high - score.low) / 2


def test_a_group_with_one_class_has_no_auc():
    assert np.isnan(scorer([True] * 4, [1, 2, 3, 4]).score("auc").value)
    assert np.isnan(scorer([False] * 4, [1, 2, 3, 4]).score("f1").value)
