"""What a report claims, on synthetic studies whose truth is known."""

import numpy as np
import pytest
from studies import table_study, text_study, write_rows

import pictale
from pictale.report.summary import summary


def evaluated(folder, options=None, **study):
    manifest, table = table_study(folder, **{"takes": 1, **study})
    return pictale.evaluate(manifest, table=table, **{"folds": 4, **(options or {})})


def uneven_site(n):
    """A has four patients to a control, and C four controls to a patient."""
    return ("AAAABBCD" if n % 2 else "ABBCCCCD")[n // 2 % 8]


def test_sites_that_differ_in_prevalence_bias_no_auc(tmp_path):
    options = {"hold_out": "site", "covariates": "age"}
    facts = {"site": uneven_site, "age": lambda n: 60 + n * 7 % 23}
    result = evaluated(tmp_path, options, people=320, effect=0.8, **facts)
    metrics = result.metrics
    sites = metrics.subgroups["site"].values()
    pairs = [each.counts.positive * each.counts.negative for each in sites]
    mean = np.average([each.participant.auc.value for each in sites], weights=pairs)
    assert metrics.participant.auc.value == pytest.approx(mean)
    assert metrics.shortcuts["site"].auc.value == 0.5
    assert metrics.covariates.auc.value == pytest.approx(0.5, abs=0.08)
    assert np.trapezoid(*np.transpose(result.curves.roc[0])[::-1]) == pytest.approx(mean, abs=0.005)


def test_what_the_groups_are_matched_on_scores_one_half_and_not_less(tmp_path):
    facts = {"sex": lambda n: "FM"[n // 2 % 2], "age": lambda n: 60 + n // 2 * 7 % 23}
    metrics = evaluated(tmp_path, {"covariates": "age,sex", "folds": 10}, **facts).metrics
    assert [each.auc.value for each in (*metrics.shortcuts.values(), metrics.covariates)] == [
        0.5
    ] * 3


def test_sites_with_one_side_are_said_to_be_outside_the_auc(tmp_path):
    options = {"hold_out": "site"}
    some = evaluated(tmp_path, options, site=lambda n: "C" if n % 8 == 0 else "AB"[n < 20])
    assert "The AUC leaves out 5 participants, whose site" in " ".join(summary(some))
    none = evaluated(tmp_path, options | {"out": tmp_path / "out"}, site=lambda n: "ABCD"[n % 4])
    assert summary(none)[0].startswith("There is no AUC, since no site has both")


@pytest.mark.parametrize(
    ("people", "effect", "opening"),
    [
        (8, 3, "This study is too small to tell"),
        (400, 0, "The model is little or no better than chance"),
        (60, 1.5, "The model tells MCI from NC better than chance"),
    ],
)
def test_the_headline_says_what_the_interval_shows(tmp_path, people, effect, opening):
    assert summary(evaluated(tmp_path, people=people, effect=effect))[0].startswith(opening)


def test_a_diagnosis_that_is_not_detected_is_in_the_headline(tmp_path):
    def label(n):
        return "AD" if n % 2 else ("NC", "NC", "MCI")[n // 2 % 3]

    result = evaluated(tmp_path, {"positive": "AD,MCI"}, people=120, effect=3, label=label)
    assert "better than chance" in summary(result)[0]
    assert "It is not shown to tell MCI alone from NC" in summary(result)[0]
    assert "AD alone" not in summary(result)[0]


def test_a_shortcut_that_few_pairs_cannot_rule_out_does_not_take_the_headline(tmp_path):
    result = evaluated(
        tmp_path, {"folds": 10}, people=24, effect=4, age=lambda n: 60 + n // 2 + 7 * (n % 2)
    )
    assert result.metrics.shortcuts["age"].flagged
    assert not result.metrics.shortcuts["age"].explains_most
    assert any("--repeats 5" in note for note in result.provenance.notes)


def test_the_manifests_own_columns_are_audited_as_what_they_are(tmp_path):
    metrics = evaluated(
        tmp_path,
        people=90,
        ward=lambda n: ("East", "West")[n % 2],
        room=lambda n: 2 if n % 2 else (1, 3)[n % 4 // 2],
        hearing_loss=lambda n: -999 if n < 2 else 10 * (n % 2) + n * 7 % 13,
        height=lambda n: 150 + n // 2 % 12,
        moca=lambda n: 26 - 5 * (n % 2) + n % 3,
        level=lambda n: n % 2,
        mrn=lambda n: 1000 * (n % 2) + n,
    ).metrics
    flags = {name: each.flagged for name, each in metrics.shortcuts.items()}
    assert flags == {"ward": True, "room": True, "hearing_loss": True, "height": False}
    assert metrics.shortcuts["hearing_loss"].auc.value > 0.9
    assert metrics.subgroups.keys() == {"ward"}


def test_an_interviewer_who_prompts_patients_more_is_flagged(tmp_path):
    manifest = text_study(tmp_path, 24)
    for path in tmp_path.glob("*.txt"):
        prompts = "Interviewer: Anything else?\n" * (1 + 4 * (int(path.name[1:4]) % 2))
        path.write_text(f"{prompts}Participant: {path.read_text()}")
    shortcuts = pictale.evaluate(manifest, experts="words", folds=2).metrics.shortcuts
    assert shortcuts["interviewer_share"].flagged


def test_words_that_two_participants_share_are_named_and_a_read_passage_is_not(tmp_path):
    passage = "When the sunlight strikes raindrops in the air, they form a rainbow. " * 2
    manifest = text_study(tmp_path / "study")
    for path in manifest.parent.glob("*-0.txt"):
        path.write_text(passage)
    (manifest.parent / "p002-1.txt").write_text((manifest.parent / "p000-1.txt").read_text() + ".")
    training = pictale.train(manifest, tmp_path / "model", experts="words", folds=2)
    warnings = [str(each) for each in training.evaluation.provenance.warnings]
    (copied,) = [each for each in warnings if "same words" in each]
    assert "p000-1" in copied
    assert "p002-1" in copied
    reader = [{"transcript": "study/p000-0.txt", "participant": "new", "label": "NC"}]
    tested = pictale.evaluate(write_rows(tmp_path / "new.csv", reader), model=training.out)
    assert tested.overlap.recordings == 0


def test_the_made_up_studies_give_their_known_answers(shared_data):
    def result(name, **options):
        folder = shared_data / "typed" / "tables" / name
        return pictale.evaluate(folder, table=folder / "features.csv", **options)

    assert result("sites", hold_out="site").metrics.participant.auc.value > 0.78
    assert result("missing-code").metrics.participant.auc.value > 0.8
    assert "Most of that score may come from age" in summary(result("own-headers"))[0]
    for name, column in {"row-number": "record_id", "score-as-feature": "moca"}.items():
        with pytest.raises(pictale.InputError, match=f"the column '{column}'"):
            result(name)
