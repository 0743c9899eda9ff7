import json
import subprocess
import sys

import mockups
import pytest
from studies import read_rows, run, table_study, write_rows
from typer.testing import CliRunner

from pictale.cli import app

HEAVY = {"torch", "transformers", "ctranslate2"}


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def imported(*arguments):
    """The exit status of a command, and the packages that it imported."""
    command = [sys.executable, "-X", "importtime", "-m", "pictale", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.returncode, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize("arguments", [["--help"], ["evaluate", "--help"], ["check", mockups.DEMO]])
def test_light_commands_import_no_model_library(arguments):
    status, packages = imported(*arguments)
    assert (status, "typer" in packages, packages & HEAVY) == (0, True, set())


def test_a_wrong_call_stops_before_any_model_loads(tmp_path):
    status, packages = imported("evaluate", mockups.DEMO, "--out", tmp_path, "--positive", "AD")
    assert (status, packages & HEAVY) == (2, set())


def test_the_result_goes_to_standard_output_and_progress_to_standard_error(tmp_path):
    manifest, table = table_study(tmp_path)
    done = run("evaluate", manifest, "--table", table, "--folds", 2, "--out", tmp_path / "out")
    assert done.returncode == 0
    assert done.stdout.startswith("The model tells MCI from NC better than chance")
    assert "Training: 2 of 2" in done.stderr


def test_no_library_reports_leaks_after_training(tmp_path):
    manifest, table = table_study(tmp_path)
    done = run("train", manifest, "--table", table, "--folds", 2, "--out", tmp_path / "out")
    assert (done.returncode, "leak" in done.stderr.replace(tmp_path.name, "")) == (0, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            ["--experts", "speech,voice"],
            "no extractor named 'voice' is installed or registered: choose from speech",
        ),
        (["--experts", "table"], "give its file with --table"),
        (["--recipe", "best"], "unknown recipe 'best'"),
        (["--folds", "1"], "--folds"),
        (["--visits", "last"], "choose from first, all"),
        (["--split", "person"], "choose from participant, recording"),
        (["--device", "tpu"], "choose from auto, cpu, cuda"),
        (["--language", "Elvish"], "not a language"),
        (["--hold-out", "site"], "needs a site"),
        (["--covariates", "education"], "no one's education"),
        (["--model", "nowhere"], "pictale train"),
        (["--model", "nowhere", "--folds", "3"], "takes no --folds"),
        (["--test", "a", "--model", "b"], "choose one"),
    ],
)
def test_a_wrong_option_says_what_to_change(tmp_path, options, message):
    result = invoke("evaluate", mockups.DEMO, "--out", tmp_path / "out", *options)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda row: {k: v for k, v in row.items() if k != "label"}, "label"),
        (lambda row: row | {"label": "MCI"}, "only one label"),
        (lambda row: row | {"recording": "same"}, "duplicate recording name"),
    ],
)
def test_a_manifest_that_cannot_be_evaluated_says_why(tmp_path, change, message):
    manifest, table = table_study(tmp_path)
    write_rows(manifest, list(map(change, read_rows(manifest))))
    result = invoke("evaluate", manifest, "--table", table, "--out", tmp_path / "out")
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.fixture
def good_and_bad(tmp_path):
    (tmp_path / "bad.wav").write_text("not audio")
    return mockups.DEMO / "audio/en01-1.ogg", tmp_path / "bad.wav"


@pytest.mark.slow
def test_transcribe_finishes_the_good_file_before_it_fails_over_the_bad(good_and_bad, tmp_path):
    options = ("--asr", "openai/whisper-tiny", "--format", "json,srt")
    result = invoke("transcribe", *good_and_bad, "--out", tmp_path / "out", *options)
    assert (result.exit_code, "Excluded bad" in result.stderr) == (1, True)
    transcript = json.loads((tmp_path / "out/en01-1.json").read_text())
    assert (transcript["language"], len(transcript["words"]) > 8) == ("en", True)
    assert (tmp_path / "out/en01-1.srt").exists()


@pytest.mark.slow
def test_features_writes_named_columns_for_the_good_file(good_and_bad, tmp_path):
    options = ("--asr", "openai/whisper-tiny", "--set", "acoustic,markers")
    assert invoke("features", *good_and_bad, "--out", tmp_path / "x.csv", *options).exit_code == 1
    (row,) = read_rows(tmp_path / "x.csv")
    assert row["recording"] == "en01-1"
    assert sum(not name.startswith("markers.") for name in row) == 1 + 727
    assert float(row["phonation.jitter.mean"]) > 0
    assert float(row["markers.word_count"]) > 8
