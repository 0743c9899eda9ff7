"""`evaluate` on feature tables and transcripts, where the truth is known."""

import json
from collections import defaultdict

import numpy as np
import pytest
from scipy.special import logit
from sklearn.metrics import roc_auc_score
from studies import read_rows, table_study, text_study, write_rows

import pictale
from pictale.report.methods import methods
from pictale.report.summary import summary


def evaluated(folder, options=None, **study):
    manifest, table = table_study(folder, **study)
    return pictale.evaluate(manifest, table=table, **{"folds": 4, **(options or {})})


def age_of(shift):
    return lambda n: 60 + n * 7 % 13 + shift * (n % 2)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    facts = {"language": lambda n: ("en", "zh")[n // 2 % 2], "sex": lambda n: "FM"[n // 4 % 2]}
    options = {"out": folder / "out", "repeats": 2}
    return evaluated(folder, options, mmse=lambda n: 29 - 4 * (n % 2), **facts).out


def test_the_files_keep_their_contract(out):
    metrics = json.loads((out / "metrics.json").read_text())
    assert (
        metrics["format"],
        metrics["counts"]["participants"],
        metrics["counts"]["recordings"],
    ) == (1, 40, 80)
    names = {"uar", "f1", "auc", "sensitivity", "specificity", "precision", "brier"}
    for scores in (
        metrics["participant"],
        metrics["recording"],
        metrics["subgroups"]["sex"]["F"]["recording"],
    ):
        assert scores.keys() == names
    rows = read_rows(out / "predictions.csv")
    right = [row["predicted"] == "MCI" for row in rows if row["label"] == "MCI"]
    assert metrics["recording"]["sensitivity"]["value"] == pytest.approx(np.mean(right))
    everyone, women = (x["recording"]["uar"] for x in (metrics, metrics["subgroups"]["sex"]["F"]))
    assert women["high"] - women["low"] > 1.2 * (everyone["high"] - everyone["low"]) > 0
    assert metrics["subgroups"]["language"].keys() == {"en", "zh"}
    assert (metrics["experts"]["table"]["abstained"], metrics["experts"]["text"]["abstained"]) == (
        0,
        80,
    )
    assert metrics["mmse"]["rmse"]["value"] < metrics["mmse"]["baseline_rmse"]["value"]
    header = "recording,participant,visit,label,repeat,fold,probability,predicted"
    assert (out / "predictions.csv").read_text().startswith(header)
    assert pictale.load_recipe(out / "recipe.toml").validation.repeats == 2


def test_the_headline_can_be_worked_out_from_the_predictions(out):
    people = defaultdict(list)
    for row in read_rows(out / "predictions.csv"):
        people[row["repeat"], row["participant"], row["label"], row["fold"]].append(
            float(row["probability"])
        )
    assert len(people) == 2 * 40, "no one is in two folds"
    folds = defaultdict(list)
    for (repeat, _, label, fold), probabilities in people.items():
        folds[repeat, fold].append((label == "MCI", logit(probabilities).mean()))
    aucs = [roc_auc_score(*zip(*each, strict=True)) for each in folds.values()]
    reported = json.loads((out / "metrics.json").read_text())["participant"]["auc"]["value"]
    assert reported == pytest.approx(np.mean(aucs))
    assert reported > 0.8


def test_a_test_folds_labels_and_scores_change_none_of_its_predictions(tmp_path):
    def predictions(flipped):
        def is_patient(n):
            return n % 2 != (flipped and n < 6)

        facts = {
            "label": lambda n: ("NC", "MCI")[is_patient(n)],
            "mmse": lambda n: 29 - 5 * is_patient(n),
        }
        manifest = text_study(tmp_path / str(flipped), 24, site=lambda n: "ABCD"[n // 6], **facts)
        result = pictale.evaluate(
            manifest, experts="markers,words", hold_out="site", sensitivity=0.8
        )
        return [(x.fold, x.probability, x.predicted, x.mmse_estimate) for x in result.predictions]

    true, flipped = predictions(False), predictions(True)
    assert [x for x in true if x[0] == 1] == [x for x in flipped if x[0] == 1] != []
    assert true != flipped


def test_the_order_of_rows_and_the_number_of_jobs_change_no_fold(tmp_path):
    manifest, table = table_study(tmp_path)
    first = pictale.evaluate(manifest, table=table, folds=4, jobs=1, cache=tmp_path / "one")
    again = pictale.evaluate(manifest, table=table, folds=4, jobs=3, cache=tmp_path / "other")
    assert again.predictions == first.predictions
    write_rows(manifest, read_rows(manifest)[::-1])
    turned = pictale.evaluate(manifest, table=table, folds=4)
    assert {(x.recording, x.fold) for x in turned.predictions} == {
        (x.recording, x.fold) for x in first.predictions
    }


def test_a_small_class_gets_fewer_folds_and_says_so(tmp_path):
    result = evaluated(tmp_path, {"folds": 10}, people=6)
    assert result.splits.count == 3
    assert "3 folds were used" in result.provenance.notes[0]


def test_a_split_by_recording_shows_its_leak_beside_the_honest_score(tmp_path):
    result = evaluated(tmp_path, {"split": "recording"}, people=20, takes=8, effect=0)
    assert result.metrics.leaky.participant.auc.value > result.metrics.participant.auc.value + 0.2
    assert result.metrics.participant.auc.value < 0.75
    assert "no better than chance" in summary(result)[0]


def test_a_shortcut_is_flagged_and_a_real_signal_holds_up_within_it(tmp_path):
    result = evaluated(tmp_path, people=120, age=age_of(5), sex=lambda n: "FM"[n // 2 % 2])
    age, sex = result.metrics.shortcuts["age"], result.metrics.shortcuts["sex"]
    assert (age.flagged, sex.flagged) == (True, False)
    assert age.auc.value > 0.7
    assert any("alike in age, the model holds up" in sentence for sentence in summary(result))
    assert "age" not in summary(result)[0].split()


def test_a_model_that_only_knows_the_site_does_not_hold_up(tmp_path):
    result = evaluated(
        tmp_path,
        people=120,
        effect=4,
        site=lambda n: "AB"[n % 2],
        label=lambda n: ("NC", "MCI")[n % 2 != (n % 14 < 2)],
    )
    site = result.metrics.shortcuts["site"]
    assert result.metrics.participant.auc.low > 0.5
    assert site.flagged
    assert site.model_auc_within.low < 0.5
    assert "Most of that score may come from site" in summary(result)[0]


def test_a_value_that_is_missing_for_one_side_is_a_shortcut(tmp_path):
    result = evaluated(tmp_path, education=lambda n: "" if n % 2 else 8 + n % 7)
    assert result.metrics.shortcuts["education"].flagged


@pytest.mark.parametrize(("effect", "adds"), [(2, True), (0, False)])
def test_whether_speech_adds_to_the_covariates(tmp_path, effect, adds):
    added = evaluated(
        tmp_path, {"covariates": "age"}, people=120, effect=effect, age=age_of(3)
    ).metrics.covariates
    assert (added.auc_change.low > 0) == (added.brier_change.high < 0) == adds


def test_each_diagnosis_gets_its_own_result(tmp_path):
    result = evaluated(
        tmp_path, {"positive": "MCI,AD"}, label=lambda n: ("NC", "MCI", "NC", "AD")[n % 4]
    )
    assert {name: x.counts.positive for name, x in result.metrics.diagnoses.items()} == {
        "AD": 10,
        "MCI": 10,
    }


def test_with_all_visits_a_person_who_converts_stays_in_one_fold(tmp_path):
    facts = {"participant": lambda n: n % 21, "visit": lambda n: 1 + n // 21}
    first, every = (
        evaluated(tmp_path, {"visits": x}, people=42, **facts) for x in ("first", "all")
    )
    assert first.metrics.set_aside == {"not the first visit": 42}
    assert every.metrics.counts.participants == 21
    assert len({(x.participant, x.fold) for x in every.predictions}) == 21
    assert "in 42 visits of 21 participants" in summary(every)[0]
    assert "of the MCI visits" in summary(every)[1]


@pytest.mark.parametrize("has_labels", [True, False])
def test_a_test_corpus_is_predicted_with_or_without_labels(tmp_path, has_labels):
    training = text_study(tmp_path / "train")
    test = text_study(
        tmp_path / "test", 8, seed=1, prefix="t", **({} if has_labels else {"label": lambda n: ""})
    )
    result = pictale.evaluate(training, tmp_path / "out", test=test, experts="words")
    assert [x.predicted for x in result.predictions[::3]] == ["NC", "MCI"] * 4
    assert (result.metrics.participant.auc.value == 1) == has_labels
    assert "24 recordings of 8 participants" in methods(result)
    assert "trained on 48 recordings" in methods(result)


def test_a_participant_in_both_corpora_is_refused(tmp_path):
    with pytest.raises(pictale.InputError, match="both have participant p000"):
        pictale.evaluate(text_study(tmp_path / "a"), test=text_study(tmp_path / "b", 2, seed=1))


def test_a_person_at_two_sites_cannot_be_held_out(tmp_path):
    with pytest.raises(pictale.InputError, match="both A and B"):
        evaluated(
            tmp_path,
            {"hold_out": "site"},
            participant=lambda n: n % 20,
            site=lambda n: "AB"[n // 20],
        )


def test_an_unknown_option_is_a_mistake(tmp_path):
    with pytest.raises(TypeError, match="fold"):
        pictale.evaluate(tmp_path, fold=3)


def test_labels_may_be_numbers(tmp_path):
    result = evaluated(tmp_path, {"positive": 1, "negative": 0}, label=lambda n: n % 2)
    assert result.classes.positive == ("1",)


def test_a_confounded_language_does_not_flag_balanced_pictures(tmp_path):
    manifest = text_study(tmp_path, 24, language=lambda n: ("en", "de")[n % 2 != (n < 2)])
    shortcuts = pictale.evaluate(manifest, experts="words", folds=2).metrics.shortcuts
    assert [name for name, each in shortcuts.items() if each.flagged] == ["language"]


def test_too_few_usable_people_says_how_many_reasons_it_leaves_out(tmp_path):
    rows = [
        {"path": f"{n}.wav", "participant": n, "label": ("NC", "MCI")[n % 2]} for n in range(1, 9)
    ]
    with pytest.raises(pictale.InputError, match=r"(?s)5\.wav does not exist\s+and 3 more$"):
        pictale.evaluate(write_rows(tmp_path / "manifest.csv", rows))
