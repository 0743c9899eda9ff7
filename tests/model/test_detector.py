import numpy as np
import pytest
import torch
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from studies import features_of, targets_of

from pictale.model.calibration import Calibration
from pictale.model.detector import fit_detector
from pictale.recipe import DEFAULT

TRAIN, TEST = np.arange(120), np.arange(120, 900)
POSITIVE = np.arange(900) % 3 == 0


def noise(seed, width=20):
    return np.random.default_rng(seed).normal(size=(len(POSITIVE), width))


def signal(seed=0, effect=0.45):
    return noise(seed) + effect * POSITIVE[:, None]


def fitted(features, changes=None, **targets):
    training = targets_of(POSITIVE, **targets).take(TRAIN)
    recipe = DEFAULT.changed(changes or {})
    return fit_detector(features.take(TRAIN), training, recipe, torch.device("cpu"))[0]


def predicted(features, changes=None, **targets):
    return fitted(features, changes, **targets).predict(features.take(TEST))


def auc(predictions):
    return roc_auc_score(POSITIVE[TEST], predictions.log_odds)


@pytest.mark.parametrize("fusion", ["product", "concat", "both"])
def test_every_fusion_learns(fusion):
    features = features_of(text=signal(), speech=noise(1))
    assert auc(predicted(features, {"network": {"fusion": fusion}})) > 0.8


def test_experts_that_know_nothing_do_not_drown_one_that_does():
    crowd = features_of(text=signal(), speech=noise(1, 700), acoustic=noise(2, 700), table=noise(3))
    assert auc(predicted(crowd)) > auc(predicted(features_of(text=signal()))) - 0.03


def test_lambda_changes_the_predictions():
    pictures = np.arange(len(POSITIVE)) // 3 % 2
    features = features_of(text=signal() + noise(1)[pictures])
    without, with_it = (
        predicted(features, {"loss": {"contrastive_weight": weight}}, picture=pictures)
        for weight in (0, 1)
    )
    assert np.abs(expit(without.log_odds) - expit(with_it.log_odds)).max() > 0.05


def test_the_same_seed_gives_the_same_model_and_another_does_not():
    features = features_of(text=signal())
    first, again, other = (predicted(features, {"seed": seed}).log_odds for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_model_that_knows_nothing_stays_near_the_base_rate():
    probability = expit(predicted(features_of(text=noise(1, 500), speech=noise(2, 500))).log_odds)
    assert np.mean((probability - POSITIVE[TEST]) ** 2) < POSITIVE.var() + 0.02


def test_the_language_alone_earns_nothing():
    language = (POSITIVE ^ (np.random.default_rng(0).random(len(POSITIVE)) < 0.15)).astype(int)
    features = features_of(
        [("en", "zh")[x] for x in language], text=noise(1) + 3 * language[:, None]
    )
    assert abs(auc(predicted(features, language=language)) - 0.5) < 0.1


def test_a_threshold_reaches_about_the_wanted_sensitivity():
    predictions = predicted(
        features_of(text=signal(effect=0.25)), {"training": {"sensitivity": 0.95}}
    )
    assert 0.88 < (predictions.log_odds > predictions.threshold)[POSITIVE[TEST]].mean() < 1


def test_another_prevalence_follows_bayes_rule():
    decision = fitted(features_of(text=signal())).decision
    moved, factors = decision.assuming(0.1), np.array([[0.7]])
    assert np.exp(
        moved.log_odds(factors, [None]) - decision.log_odds(factors, [None])
    ) == pytest.approx((1 / 9) / (1 / 2))
    assert moved.log_odds(factors, [None]) - moved.threshold == pytest.approx(
        decision.log_odds(factors, [None]) - decision.threshold
    )


def test_a_missing_measure_counts_as_the_mean_and_not_as_zero():
    matrix = signal() + 100
    matrix[::7, 0] = np.nan
    assert (
        auc(predicted(features_of(table=matrix)))
        > auc(predicted(features_of(table=signal()))) - 0.02
    )


@pytest.mark.parametrize(("is_audible", "most"), [(True, 0.6), (False, 1.05)])
def test_mmse_is_estimated_better_than_its_mean_and_never_much_worse(is_audible, most):
    matrix = noise(0)
    mmse = 24 + (matrix if is_audible else noise(9))[:, :4].sum(axis=1).clip(-6, 6)
    predictions = predicted(features_of(text=matrix, speech=noise(1, 300)), mmse=mmse)
    ours, plain = (
        np.mean((x - mmse[TEST]) ** 2)
        for x in (predictions.estimate, predictions.estimate_baseline)
    )
    assert (ours / plain) ** 0.5 < most


def test_a_few_wild_values_do_not_squeeze_a_measure():
    matrix = signal(effect=1.5)[:, :1]
    clean = auc(predicted(features_of(acoustic=matrix.copy())))
    matrix[[3, 4, 500]] = -31_337
    assert auc(predicted(features_of(acoustic=matrix))) > clean - 0.01


def test_a_small_class_far_from_the_rest_is_no_wild_value():
    matrix = noise(0, 1) + 50 * POSITIVE[:, None]
    assert auc(predicted(features_of(table=matrix))) == 1


def test_patients_who_score_low_by_chance_do_not_make_everyone_a_patient():
    positive = np.arange(96) < 6
    held_out = noise(0, 1)[:96] - 8 * positive[:, None]
    calibration = Calibration.fit(held_out, targets_of(positive), [None] * 96, together=True)
    assert (calibration.evidence(noise(1, 1), [None] * 900) > 0).mean() < 0.75
