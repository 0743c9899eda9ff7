import datetime
import json
import shutil

import numpy as np
import pytest
from scipy.special import logit
from studies import read_rows, table_study, text_study, visits_study, write_rows

import pictale
from pictale.report.summary import summary


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    manifest = text_study(
        folder / "zebra",
        prefix="walrus",
        age=lambda n: 60 + n,
        examiner=lambda n: ("Okapi", "Tapir")[n < 8],
    )
    (manifest.parent / "walrus000-0.txt").write_text("my niece Philippa has a cookie jar")
    return pictale.train(manifest, folder / "model", experts="markers,words", folds=2).out


@pytest.fixture
def newcomers(tmp_path):
    return text_study(
        tmp_path / "new",
        4,
        seed=5,
        prefix="n",
        age=lambda n: (65, 65, 95, 65)[n],
        language=lambda n: ("en", "es")[n == 3],
    )


def test_a_model_folder_holds_nothing_of_its_participants(model):
    assert {path.suffix for path in model.glob("[!.]*")} == {
        ".json",
        ".toml",
        ".safetensors",
        ".md",
    }
    everything = b"".join(path.read_bytes() for path in model.iterdir()).lower()
    assert b"cooki" in everything
    for secret in (b"walrus", b"zebra", b"phili", b"okapi", b"there is a"):
        assert secret not in everything


def test_a_participants_result_is_the_sum_of_its_evidence(model, newcomers):
    prediction = pictale.predict(model, newcomers)
    control, patient = prediction.participants[:2]
    assert (control.predicted, patient.predicted) == ("NC", "MCI")
    evidence = logit(patient.probability) - logit(prediction.prevalence)
    assert sum(share for _, share in patient.evidence) == pytest.approx(evidence)
    assert np.mean([each.evidence for each in patient.recordings]) == pytest.approx(evidence)
    words = next(each for each in patient.markers if each.marker.name == "markers.word_count")
    assert words.value < words.controls[1]


def test_unlike_input_gets_a_caution_or_no_verdict(model, newcomers, tmp_path):
    (newcomers.parent / "n001-0.txt").write_text("no")
    prediction = pictale.predict(model, newcomers, tmp_path / "out")
    usual, terse, old, spanish = prediction.participants
    assert usual.cautions == ()
    assert (terse.predicted, terse.out_of_distribution) == ("MCI", ("it has almost no words",))
    assert "Age 95" in old.cautions[0]
    assert (spanish.predicted, spanish.probability) == (None, None)
    assert "it is in Spanish" in (tmp_path / "out/participants/n003.html").read_text()
    assert [row["predicted"] for row in read_rows(tmp_path / "out/participants.csv")] == [
        "NC",
        "MCI",
        "NC",
        "",
    ]


def test_a_clinics_prevalence_moves_probabilities_and_no_verdict(model, newcomers):
    usual, rare = (pictale.predict(model, newcomers, prevalence=x).recordings for x in (None, 0.05))
    assert all(
        a.probability > b.probability and a.predicted == b.predicted
        for a, b in zip(usual, rare, strict=True)
    )


def test_a_saved_model_is_scored_without_fitting(model, newcomers, tmp_path):
    result = pictale.evaluate(newcomers, tmp_path / "out", model=model)
    assert [x.probability for x in result.predictions] == [
        x.probability for x in pictale.predict(model, newcomers).recordings
    ]
    assert "4 participants" in summary(result)[0]
    assert "new to it" not in " ".join(summary(result))
    assert "may be later visits of its own participants" in " ".join(summary(result))


def test_a_saved_models_labels_are_matched_in_any_case(model, tmp_path):
    labels = ("NC", "MCI", "NC", "AD")
    study = text_study(tmp_path, 20, seed=7, prefix="n", label=lambda n: labels[n % 4])
    diagnoses = pictale.evaluate(study, model=model, positive="mci,ad").metrics.diagnoses
    assert {name: x.counts.positive for name, x in diagnoses.items()} == {"MCI": 5, "AD": 5}


def test_a_participants_page_names_the_recording_that_could_not_be_read(model, newcomers, tmp_path):
    (newcomers.parent / "n001-2.txt").write_bytes(b"\xff\xfe")
    for path in newcomers.parent.glob("n002-*"):
        path.unlink()
    out = pictale.predict(model, newcomers, tmp_path / "out").out
    third = read_rows(out / "participants.csv")[2]
    assert (third["participant"], third["no_verdict_because"]) == (
        "n002",
        "no recording could be used",
    )
    assert "From 0 of 3 recordings" in (out / "participants/n002.html").read_text()
    page = (out / "participants/n001.html").read_text()
    assert "From 2 of 3 recordings" in page
    assert "n001-2 could not be used, and is not counted" in page
    assert "n001-2 could not be used" in read_rows(out / "participants.csv")[1]["cautions"]
    assert "could not be used" not in (out / "participants/n000.html").read_text()


def test_a_table_is_matched_by_the_names_of_its_columns(tmp_path):
    manifest, table = table_study(tmp_path)
    model = pictale.train(manifest, tmp_path / "model", table=table, folds=2).out
    turned = write_rows(
        tmp_path / "turned.csv", [dict(reversed(row.items())) for row in read_rows(table)]
    )
    assert (
        pictale.predict(model, manifest, table=turned).recordings
        == pictale.predict(model, manifest, table=table).recordings
    )
    with pytest.raises(pictale.InputError, match="--table"):
        pictale.predict(model, manifest)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("model.json", lambda x: json.dumps({"format": 99}).encode(), "format 99"),
        ("model.json", lambda x: x[:100], "damaged"),
        ("weights.safetensors", lambda x: x[:-9], "damaged"),
        ("weights.safetensors", lambda x: x[:-400] + bytes(400), "weights.safetensors is not the"),
        (
            "recipe.toml",
            lambda x: x.replace(b"scaled = true", b"scaled = false"),
            "recipe.toml is not",
        ),
        ("model.json", lambda x: x.replace(b'"prior":', b'"prior":1e1,"x":'), "model.json is not"),
    ],
)
def test_a_newer_or_damaged_model_is_refused(model, newcomers, tmp_path, name, change, message):
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / ".pictale.json").unlink()
    (copy / name).write_bytes(change((copy / name).read_bytes()))
    with pytest.raises(pictale.InputError, match=message):
        pictale.predict(copy, newcomers)


def test_a_transcript_in_an_unnamed_other_language_gets_no_verdict(model, newcomers, tmp_path):
    (tmp_path / "es.txt").write_text("un niño toma galletas mientras su madre lava los platos")
    spanish, english = pictale.predict(
        model, [tmp_path / "es.txt", newcomers.parent / "n000-0.txt"]
    ).participants
    assert (spanish.predicted, english.predicted is None) == (None, False)


def test_training_data_under_other_names_is_no_fair_test(tmp_path):
    manifest, table = table_study(tmp_path / "table")
    model = pictale.train(manifest, tmp_path / "model", table=table, folds=2).out
    assert "no fair test" in summary(pictale.evaluate(manifest, model=model, table=table))[0]
    training, renamed = text_study(tmp_path / "a"), text_study(tmp_path / "b", prefix="x")
    assert "no fair test" in summary(pictale.evaluate(training, test=renamed, experts="words"))[0]


@pytest.mark.parametrize(
    ("width", "says"), [(3, "no fair test"), (1, "In 80 recordings there are too few")]
)
def test_a_narrow_table_is_known_again_or_said_to_be_unchecked(tmp_path, width, says):
    manifest, table = table_study(tmp_path)
    write_rows(table, [dict(list(row.items())[: 1 + width]) for row in read_rows(table)])
    model = pictale.train(manifest, tmp_path / "model", table=table, folds=2).out
    said = " ".join(summary(pictale.evaluate(manifest, model=model, table=table)))
    assert says in said
    assert "No exact copy" not in said


@pytest.mark.parametrize(
    ("effect", "shift", "says"),
    [(-3, 0, "worse than chance"), (1.5, 4, "it calls nearly everyone MCI")],
)
def test_a_model_that_fails_on_a_new_study_says_how(tmp_path, effect, shift, says):
    manifest, table = table_study(tmp_path / "old", effect=3)
    model = pictale.train(manifest, tmp_path / "model", table=table, folds=2).out
    manifest, table = table_study(tmp_path / "new", 60, effect=effect, seed=1)
    moved = [x | {f"f{n}": float(x[f"f{n}"]) + shift for n in range(3)} for x in read_rows(table)]
    assert (
        says in summary(pictale.evaluate(manifest, model=model, table=write_rows(table, moved)))[0]
    )


def test_a_saved_models_sides_cannot_be_swapped(model, newcomers):
    with pytest.raises(pictale.InputError, match="cannot change classes"):
        pictale.evaluate(newcomers, model=model, positive="NC", negative="MCI")


def test_results_stay_out_of_a_models_folder(model, newcomers):
    with pytest.raises(pictale.InputError, match="both a model and results"):
        pictale.predict(model, newcomers, model)


def test_a_printed_result_explains_itself(model, newcomers, tmp_path, browser):
    patient = pictale.predict(model, newcomers, tmp_path / "out", prevalence=0.2).participants[1]
    tab = browser.new_page(viewport={"width": 360, "height": 700})
    tab.goto((tmp_path / "out/report.html").as_uri())
    assert tab.locator(".scroll").evaluate("list => list.scrollWidth") <= 360
    tab.goto((tmp_path / "out/participants/n001.html").as_uri())
    tab.emulate_media(media="print")
    cells = tab.locator("table").first.locator("td:nth-child(2)").all_inner_texts()
    start, *shares, total = (float(cell.replace("−", "-")) for cell in cells)
    assert (start, total) == pytest.approx(logit([0.2, patient.probability]), abs=0.005)
    assert start + sum(shares) == pytest.approx(total, abs=0.02)
    text = tab.locator("main").inner_text()
    tab.close()
    assert f"called model, and was trained on {datetime.date.today()}. It learnt from" in text
    assert "its AUC is" in text
    assert "Which words were used." in text
    words = next(each for each in patient.markers if each.marker.name == "markers.word_count")
    assert words.marker.meaning in text
    assert words.direction == "lower"


def test_a_result_near_the_threshold_says_so(tmp_path):
    manifest, table = visits_study(60, 1)
    pictale.train(manifest, tmp_path / "model", table=table, positive="MCI", folds=2)
    found = pictale.predict(tmp_path / "model", manifest, tmp_path / "out", table=table)
    assert {each.is_close for each in found.participants} == {True, False}
    for each in found.participants:
        page = (tmp_path / f"out/participants/{each.participant}/visit-month 0.html").read_text(
            "utf-8"
        )
        assert ("close to the threshold" in page) == (0.401 < each.probability < 0.599)
