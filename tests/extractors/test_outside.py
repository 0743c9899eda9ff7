"""Extractors that come from a notebook, a script or another package."""

import os
import subprocess
import sys
from collections import namedtuple

import mockups
import numpy as np
import pandas as pd
import pytest
import sounds
from studies import command, read_rows, text_study, write_rows

import pictale
from pictale.extractors import registry


@pytest.fixture(autouse=True)
def _nothing_registered(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return text_study(tmp_path_factory.mktemp("study"))


def counts(description):
    words = description.transcript.text.split()
    return {"counts.things": words.count("thing"), "counts.words": len(words)}


def register(extract=counts, **parts):
    usual = {"name": "counts", "needs": ["words"], "columns": ["counts.things", "counts.words"]}
    body = usual | {"extract": staticmethod(extract)} | parts
    return pictale.register(type("Counts", (pictale.Extractor,), body))


def probabilities(model, study):
    return pictale.predict(model, study).by_recording().to_frame()["probability"].tolist()


@pytest.fixture
def model(study, tmp_path):
    register()
    return pictale.train(study, tmp_path / "model", experts="counts", folds=2).out


def test_it_is_measured_evaluated_and_named_in_the_report(study, tmp_path):
    register(libraries=["numpy"], version=3)
    frame = pictale.features(study, set="markers,counts").to_frame()
    assert ((frame["counts.things"] > 0) == (frame["label"] == "MCI")).all()
    evaluation = pictale.evaluate(study, tmp_path, experts="counts,words", folds=2)
    assert evaluation.metrics.experts["counts"].auc.value == 1
    page = (tmp_path / "report.html").read_text()
    assert "counts extractor 3" in page
    assert f"numpy {np.__version__}" in page


def test_it_is_given_what_it_needs_and_nothing_else(tmp_path):
    seen = []
    sounds.write(tmp_path / "MCI.wav", sounds.tone(3))
    (tmp_path / "MCI.txt").write_text("a boy")
    (tmp_path / "a.rttm").write_text("SPEAKER a 1 1 1 <NA> <NA> INV <NA> <NA>")
    row = {"path": "MCI.wav", "transcript": "MCI.txt", "speakers": "a.rttm", "label": "MCI"}
    picture = mockups.DEMO / "pictures/en-1.png"
    manifest = write_rows(tmp_path / "manifest.csv", [row | {"language": "en", "image": picture}])
    for needs in (["audio"], ["words"], ["audio", "words", "picture"]):
        register(seen.append, needs=needs)
        pictale.features(manifest, set="counts")
    heard, read, both = seen
    assert (vars(heard).keys(), vars(read).keys()) == ({"audio"}, {"transcript", "span"})
    assert (len(both.audio), len(both.uncut_audio)) == (2 * 16_000, 3 * 16_000)
    assert both.picture.mode == "RGB"
    assert "MCI" not in repr(seen)


def test_a_fitted_step_sees_only_the_training_people(study):
    seen = []

    def fit(self, rows, people):
        seen.append(set(people))
        return {"mean": rows.values.mean(axis=0)}

    def transform(self, rows, learnt):
        return {"excess": rows.values[:, 0] - learnt["mean"][0]}

    register(fit=fit, transform=transform)
    frame = pictale.evaluate(study, experts="counts", folds=4, jobs=1).to_frame()
    tested = frame.groupby("fold")["participant"].agg(lambda own: {int(x[1:]) for x in own})
    assert seen == [set(range(16)) - own for own in tested]


def test_an_edit_to_a_registered_one_is_never_answered_from_the_cache(study):
    for number in (1, 2):
        register(lambda _, number=number: [number, 0])
        assert set(pictale.features(study, set="counts").to_frame()["counts.things"]) == {number}


def test_a_model_picks_its_columns_by_name(model, study):
    before = probabilities(model, study)
    register(lambda x: counts(x) | {"new": 7}, columns=["new", "counts.words", "counts.things"])
    assert probabilities(model, study) == before
    register(lambda x: [1], columns=["counts.words"])
    with pytest.raises(pictale.InputError, match=r"'counts' no longer has: counts\.things"):
        pictale.predict(model, study)


def test_a_model_says_so_when_its_extractor_has_changed(model, study, tmp_path):
    before = probabilities(model, study)
    register(version=2)
    assert probabilities(model, study) == before
    pictale.predict(model, study, tmp_path / "out")
    said = "The counts extractor has version 2, and the model was trained with version 1"
    assert said in read_rows(tmp_path / "out/participants.csv")[0]["cautions"]
    assert said in " ".join(pictale.evaluate(study, model=model).provenance.notes)


def test_a_model_whose_extractor_is_missing_is_refused_and_imports_nothing(study, tmp_path):
    register(name="this")  # It is also the name of a module.
    model = pictale.train(study, tmp_path / "model", experts="this", folds=2).out
    registry._registered.clear()
    with pytest.raises(pictale.InputError, match="needs the extractor 'this', which is not instal"):
        pictale.predict(model, study)
    assert "this" not in sys.modules


@pytest.mark.parametrize("name", ["keys", "training", "log_odds", "inner"])
def test_its_name_may_be_a_word_that_pictale_or_pytorch_uses(name, study, tmp_path):
    register(name=name, is_contrasted=True)
    model = pictale.train(study, tmp_path / "model", experts=name, folds=2).out
    assert len(set(probabilities(model, study))) > 1


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"name": "My feature"}, "needs a name of small letters"),
        ({"name": "text"}, "that of a built-in extractor"),
        ({"needs": "audio"}, "must list its needs"),
        ({"needs": ["label"]}, "must list its needs"),
        ({"version": "1.0"}, "whole number"),
        ({"columns": "pitch"}, "as lists"),
        ({"columns": {"a", "b"}}, "as lists"),
        ({"columns": []}, "needs a list of columns"),
        ({"columns": ["age", "b"], "extract": lambda _: [1, 2]}, "two columns named 'age'"),
        ({"fit": print, "tranform": print}, "both fit and transform"),
        ({"extract": lambda _: pictale.Feature([1, 2], "a text")}, "a list of words"),
        ({"columns": ["a", "A"]}, "two columns of one name"),
        (
            {"columns": ["recording", "b"], "extract": lambda _: [1, 2]},
            "two columns named 'recording'",
        ),
        ({"libraries": ["no-such-library"]}, "pip has not installed under that name"),
        (
            {"extract": lambda _: [1, 2, 3]},
            r"it has 2 columns, but returned values of shape \(3,\)",
        ),
        ({"extract": lambda _: {"counts.things": 1}}, r"differ in counts\.words"),
        (
            {"extract": lambda x: x.audio},
            r"failed on p\S+: .*audio.*needs.* \(\S+test_outside\.py, line",
        ),
    ],
)
def test_a_mistake_in_it_is_named(parts, message, study):
    with pytest.raises(pictale.InputError, match=message):
        pictale.features(study, set=register(**parts).name)


def test_it_can_abstain_on_a_recording_or_exclude_it(study):
    def extract(description):
        if "cookie" in description.transcript.text:
            raise pictale.RecordingError("it has a cookie")
        return None if "cat" in description.transcript.text else [np.inf, 1]

    register(extract)
    measures = pictale.features(study, set="counts")
    frame = measures.to_frame()
    assert {each.reason for each in measures.excluded} == {"it has a cookie"}
    assert len(frame) + len(measures.excluded) == 48
    assert frame["counts.things"].isna().all()
    assert 0 < frame["counts.words"].isna().sum() < len(frame)


def test_an_installed_package_serves_the_command_line_and_an_edit_to_it_counts(study, tmp_path):
    (record := tmp_path / "mine-1.0.dist-info").mkdir()
    (record / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[pictale.extractors]\nlength = mine:Length\n")
    code = """
import pictale

class Length(pictale.Extractor):
    name, needs, columns = "length", ["words"], ["length"]

    def extract(self, description):
        print("measured")
        return len(description.transcript.text) * FACTOR
"""

    def measured(factor):
        (tmp_path / "mine.py").write_text(code.replace("FACTOR", str(factor)))
        arguments = command("features", study, "--set", "length", "--out", tmp_path / "a.csv")
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        done = subprocess.run(
            arguments, env=environment, capture_output=True, text=True, check=True
        )
        return float(read_rows(tmp_path / "a.csv")[0]["length"]), "measured\n" in done.stdout

    length = len((study.parent / "p000-0.txt").read_text())
    assert [measured(x) for x in (1, 1, 10)] == [
        (length, True),
        (length, False),
        (10 * length, True),
    ]


@pytest.mark.parametrize(
    "values",
    [
        pd.Series({"b": 2, "a": np.nan}),
        namedtuple("Row", "b a")(2, None),
        np.ma.array([1, 2], mask=[1, 0]),
    ],
)
def test_values_keep_their_names_and_their_gaps(values, study):
    register(lambda _: values, columns=["a", "b"])
    frame = pictale.features(study, set="counts").to_frame()
    assert (frame["a"].isna().all(), set(frame["b"])) == (True, {2})


def test_a_class_that_is_defined_anew_need_not_be_registered_again(study, monkeypatch):
    newer = type("Counts", (register(),), {"extract": lambda *_: [8, 9]})
    monkeypatch.setattr(sys.modules["__main__"], "Counts", newer, raising=False)
    register(__module__="__main__")
    assert set(pictale.features(study, set="counts").table.rows.values()) == {(8, 9)}


@pytest.mark.parametrize(
    ("fit", "transform", "message"),
    [
        (lambda *_: {1: 2.0}, None, "keys of a dictionary must be text"),
        (lambda *_: object(), None, "cannot return a object"),
        (lambda *_: 1, lambda _, rows, x: rows.values, "must return a dictionary of columns"),
        (lambda *_: 1, lambda _, rows, x: {"a": [1, 2]}, "a value for each row"),
        (
            lambda self, *_: setattr(self, "mean", 1) or 1,
            lambda self, *_: self.mean,
            "no attribute 'mean'",
        ),
        (
            lambda *_: 1,
            lambda _, rows, x: {"a": rows.values[:, 1] - rows.values.mean()},
            "each row on its own",
        ),
    ],
)
def test_a_fitted_step_that_would_leak_or_be_lost_is_refused(fit, transform, message, study):
    register(fit=fit, transform=transform)
    with pytest.raises(pictale.InputError, match=message):
        pictale.evaluate(study, experts="counts", folds=2)
