"""Results as DataFrames, and DataFrames as input."""

import datetime
import subprocess
import sys

import pandas as pd
import pytest
from studies import read_rows, run, table_study, text_study

import pictale
from pictale.corpora.reading import read_corpus
from pictale.io.sheets import as_source

OWN = {"age": lambda n: 60 + n, "MoCA": lambda n: f"{20 + n % 7},5", "Chart": lambda n: f"{n:03}"}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return text_study(tmp_path_factory.mktemp("study"), fold=lambda n: "<b>", **OWN)


@pytest.fixture(scope="module")
def results(study, tmp_path_factory):
    training = pictale.train(study, tmp_path_factory.mktemp("model"), experts="markers", folds=2)
    prediction = pictale.predict(training.out, study)
    return {
        "training": training,
        "evaluation": training.evaluation,
        "prediction": prediction,
        "recordings": prediction.by_recording(),
        "measures": pictale.features(study, set="markers"),
        "transcription": pictale.transcribe(study),
    }


def test_every_result_has_the_manifests_columns_beside_it(results):
    for name, result in results.items():
        frame = result.to_frame()
        third = frame[frame["participant"] == "p003"].iloc[0]
        assert third[["label", "age", "MoCA", "Chart"]].tolist() == ["MCI", 63, 23.5, "003"], name
        assert "MoCA" not in result.to_frame(with_manifest=False)


def test_a_column_with_the_name_of_a_result_is_kept_beside_it(results):
    frame = results["evaluation"].to_frame()
    assert (set(frame["fold"]), set(frame["fold_manifest"])) == ({1, 2}, {"<b>"})


def test_a_participant_has_only_what_all_their_recordings_share(results):
    frame = results["prediction"].to_frame()
    assert len(frame) == 16
    assert frame["picture"].isna().all()


def test_the_scores_are_a_table(results):
    metrics = results["evaluation"].metrics
    scores = metrics.to_frame().set_index(["column", "group", "unit", "score"])
    assert scores.loc["language", "en", "participant", "auc"].to_dict() == vars(
        metrics.participant.auc
    )


def test_a_notebook_shows_a_line_and_a_few_rows(results, study):
    for result in (*results.values(), results["evaluation"].metrics, pictale.check(study)):
        assert len(repr(result)) < 250
        assert len(result._repr_html_()) < 5000
        assert "<td><b>" not in result._repr_html_()
    assert len(repr(results["prediction"].participants[0])) < 500


def test_a_frame_with_no_rows_still_has_its_columns(study):
    frame = pictale.check(study).to_frame()
    assert (len(frame), list(frame)) == (0, ["where", "message", "stops"])


def test_frames_give_what_their_files_give(tmp_path):
    manifest, table = table_study(tmp_path, age=lambda n: "" if n == 3 else 60 + n % 9)
    frames = (
        pd.read_csv(manifest),
        pd.read_csv(table, index_col="recording"),
    )
    from_files = pictale.evaluate(manifest, table=table, folds=2)
    from_frames = pictale.evaluate(frames[0], table=frames[1], folds=2)
    pd.testing.assert_frame_equal(from_frames.to_frame(), from_files.to_frame())
    assert pictale.check(frames[0], table=frames[1]).can_evaluate
    early, late = frames[0][:40], frames[0][40:]
    assert len(pictale.evaluate(early, test=late, table=frames[1]).predictions) == 40
    model = pictale.train(early, tmp_path / "model", table=frames[1], folds=2).out
    assert len(pictale.predict(model, late, table=frames[1]).participants) == 20


def test_a_frames_paths_start_in_the_working_folder(study, results, monkeypatch):
    monkeypatch.chdir(study.parent)
    measures = pictale.features(pd.read_csv(study, dtype=str), set="markers")
    pd.testing.assert_frame_equal(measures.to_frame(), results["measures"].to_frame())


def test_a_fault_in_a_frame_is_named_by_its_index():
    frame = pd.DataFrame({"recording": ["a", "b"], "age": [70, 700]}, index=[10, 20])
    with pytest.raises(pictale.InputError, match="DataFrame, row 20: age '700' is impossible"):
        pictale.features(frame, set="markers")


def test_the_manifest_can_be_written_beside_the_measures(study, tmp_path):
    run("features", study, "--set", "markers", "--with-manifest", "--out", tmp_path / "a.csv")
    row = read_rows(tmp_path / "a.csv")[0]
    assert list(row)[:3] == ["recording", "participant", "label"]
    assert (row["MoCA"], row["markers.word_count"]) == ("20.5", "39.0")


def test_importing_pictale_or_its_command_line_loads_no_heavy_library():
    program = "import sys, pictale.cli; print({'numpy', 'pandas', 'torch'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_a_frames_times_and_index_are_read_as_pandas_means_them():
    times = {"start": [pd.Timedelta(seconds=60)], "end": [datetime.time(0, 2, 0, 500_000)]}
    frame = pd.DataFrame({"path": ["a.wav"], "participant": ["p"], **times})
    (found,) = read_corpus(as_source(frame.set_index("participant", drop=False))).recordings
    assert (found.participant, found.audio.start, found.audio.end) == ("p", 60, 120.5)
