"""Other scores, conversion, what the model uses, and one result against another."""

import json

import numpy as np
import pandas as pd
import pytest
from studies import run, visits_study, write_rows

import pictale
from pictale.errors import InputError
from pictale.evaluation.curves import net_benefit
from pictale.report.methods import methods

QUICK = {"positive": "AD", "negative": "NC", "folds": 3}


def test_any_score_is_estimated_and_any_column_is_a_covariate(tmp_path):
    manifest, table = visits_study(90, 1)
    manifest["Recall total"] = 10 * manifest.pop("moca")
    found = pictale.evaluate(
        manifest, tmp_path / "a", table=table, score="recall total", covariates="site,Age", **QUICK
    )
    scores = json.loads((tmp_path / "a" / "metrics.json").read_bytes())
    assert scores["score"]["rmse"]["value"] < scores["score"]["baseline_rmse"]["value"]
    assert "mmse" not in scores
    assert found.metrics.covariates.names == ("site", "age")
    assert found.predictions[0].mmse_estimate is None
    pictale.train(manifest, tmp_path / "model", table=table, score="recall total", **QUICK)
    assert (
        pictale.predict(tmp_path / "model", manifest, table=table)
        .to_frame()["recall total_estimate"]
        .between(150, 350)
        .all()
    )


HISTORIES = {
    "MCI MCI AD": "Converted",
    "MCI AD MCI": "Converted",
    "NC - AD": "Converted",
    "MCI MCI MCI": "Stable",
    "MCI MCI MCI AD": "Stable",
    "NC - - NC": "Stable",
    "MCI MCI": "followed for less than 2 years, and did not convert",
    "AD AD AD": "began with AD",
    "MCI MCI Dementia": "came to have Dementia, which --converts-to does not name",
}


def followed():
    """Only first visits have a recording."""
    rows = [
        {
            "recording": f"r{n}" if year == 0 else None,
            "participant": f"p{n}",
            "visit": f"{2020 + year}-03-0{3 - year % 3}",
            "label": label,
        }
        for n, history in enumerate(HISTORIES)
        for year, label in enumerate(history.split())
        if label != "-"
    ]
    values = np.random.default_rng(0).normal(size=len(HISTORIES))
    return pd.DataFrame(rows), pd.DataFrame(
        {"recording": [f"r{n}" for n in range(len(values))], "rate": values}
    )


def test_conversion_labels_each_baseline_by_what_followed():
    manifest, table = followed()
    found = pictale.evaluate(manifest, table=table, converts_to="ad", within="24 months")
    outcomes = list(HISTORIES.values())
    assert [each.label for each in found.predictions] == outcomes[:6]
    assert found.metrics.set_aside == {outcomes[6]: 1, "began with ad": 1, outcomes[8]: 1}
    assert not found.metrics.excluded
    assert "reached ad within 2 years" in methods(found)
    narrower = pictale.evaluate(manifest, table=table, converts_to="AD", within=2, negative="MCI")
    assert narrower.metrics.set_aside["began as NC"] == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"converts_to": "AD"}, "needs a diagnosis and --within"),
        ({"converts_to": "FTD", "within": 2}, "has no one labelled FTD"),
        ({"converts_to": "AD", "within": 9}, "left out: followed for less than 9 years"),
    ],
)
def test_a_conversion_that_cannot_be_studied_is_explained(options, cause):
    manifest, table = followed()
    with pytest.raises(InputError, match=cause):
        pictale.evaluate(manifest, table=table, **options)


def test_a_returning_persons_visits_stand_on_one_page_in_order(tmp_path):
    manifest, table = visits_study(18)
    pictale.train(manifest, tmp_path / "model", table=table, **QUICK)
    pictale.predict(tmp_path / "model", manifest[::-1], tmp_path / "out", table=table)
    page = (tmp_path / "out" / "participants" / "p01" / "visits.html").read_text(encoding="utf-8")
    assert page.index('href="visit-month%200.html"') < page.index('href="visit-month%2024.html"')
    assert 'href="participants/p01/visits.html"' in (tmp_path / "out" / "report.html").read_text(
        "utf-8"
    )


def test_the_measure_that_carries_the_result_comes_first_with_its_direction():
    manifest, table = visits_study(90, 1)
    found = pictale.evaluate(manifest, table=table.drop(columns="ageing"), **QUICK)
    rate, noise = found.usage.measures
    assert (rate.title, rate.leading) == ("rate", 3)
    assert rate.greatest < -3 * abs(noise.weight)
    text = methods(found)
    assert "A feed-forward classifier" in text
    assert not any(
        word in text for word in ("product", "RMSE", "interviewer", "pause", "first visit")
    )


def test_a_transcribers_spelling_and_each_pictures_words_are_shown(tmp_path):
    rows = []
    for n in range(40):
        spelling, thing = ("colourful" if n % 2 else "colorful"), ("dog", "boat")[n // 2 % 2]
        (tmp_path / f"{n}.txt").write_text(f"There is a {spelling} {thing} and {n} birds.")
        rows.append(
            {
                "transcript": f"{n}.txt",
                "participant": n,
                "label": ("NC", "AD")[n % 2],
                "picture": 1 + n // 2 % 2,
                "language": "en",
            }
        )
    found = pictale.evaluate(
        write_rows(tmp_path / "manifest.csv", rows), experts="words,markers", **QUICK
    )
    words = {x.title: (x.weight > 0, x.users) for x in found.usage.words[:2]}
    assert words == {"colourful": (True, (1, 0)), "colorful": (False, (0, 1))}
    assert [(x.name, x.words[0]) for x in found.pictures] == [("en-1", "dog"), ("en-2", "boat")]
    assert "markers of wording" in methods(found)
    assert "not clinically validated" in methods(found)


def test_net_benefit_is_true_positives_less_weighted_false_ones():
    curve = dict(
        net_benefit(np.array([True, True, False, False]), np.array([[0.9, 0.3, 0.6, 0.1]]))
    )
    assert (curve[0.2], curve[0.5], curve[0.8]) == pytest.approx((2 / 4 - 1 / 4 / 4, 0, 1 / 4))


def test_two_results_give_a_paired_difference(tmp_path):
    manifest, table = visits_study(90, 1)
    good = pictale.evaluate(manifest, tmp_path / "good", table=table, repeats=2, **QUICK)
    poor = pictale.evaluate(
        manifest, tmp_path / "poor", table=table[["recording", "noise"]], seed=1, **QUICK
    )
    found = pictale.versus(tmp_path / "good", poor)
    for name in ("auc", "uar", "brier"):
        one, other = (getattr(x.metrics.participant, name).value for x in (good, poor))
        assert found.differences[name].value == pytest.approx(one - other)
    assert "the first is better" in run("versus", tmp_path / "good", tmp_path / "poor").stdout
    assert vars(pictale.versus(good, good).differences["auc"]) == {"value": 0, "low": 0, "high": 0}
    turned = pictale.evaluate(manifest, table=table, positive="NC", negative="AD", folds=3)
    with pytest.raises(InputError, match="in different classes"):
        pictale.versus(good, turned)
    with pytest.raises(InputError, match="has no predictions"):
        pictale.versus(good, tmp_path)


def test_a_score_of_the_studys_own_stands_in_its_first_table():
    manifest, table = visits_study(30, 1)
    manifest.loc[manifest["participant"] == "p00", "moca"] = -1
    found = pictale.evaluate(manifest, table=table, score="moca", **QUICK)
    moca = found.population["NC"].numbers["moca"]
    assert (moca.count, round(moca.mean)) == (9, 26)


def test_a_conversion_models_results_say_what_it_predicts(tmp_path):
    manifest, table = followed()
    pictale.train(manifest, tmp_path, table=table, converts_to="AD", within=2, negative="MCI")
    (caution,) = pictale.predict(tmp_path, manifest, table=table).participants[0].cautions
    assert "reaching AD within 2 years. The model is only for people who have MCI" in caution
