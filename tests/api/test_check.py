import re
import subprocess
import sys

import pytest
import sounds
from studies import read_rows, table_study, write_rows
from typer.testing import CliRunner

from pictale.api.check import Count, check
from pictale.cli import app
from pictale.corpora.reading import read_corpus
from pictale.errors import InputError

HEADER = "path,participant,label,sex,age"


def study(folder, extra=(), rate_of_mci=16_000):
    rows = []
    for index in range(6):
        label = ("NC", "MCI")[index % 2]
        rate = rate_of_mci if label == "MCI" else 16_000
        sounds.write(folder / f"p{index}.wav", sounds.tone(1, 101.3 + 17 * index), rate)
        rows.append(f"p{index}.wav,p{index},{label},{'FM'[index < 2]},70")
    (folder / "manifest.csv").write_text("\n".join([HEADER, *rows, *extra]))
    return folder


def lines(found):
    return "\n".join(map(str, found.problems))


def test_a_sound_study_is_counted(tmp_path):
    found = check(study(tmp_path))
    assert (found.can_evaluate, found.problems, found.layout) == (True, (), "manifest")
    assert found.counts["sex"] == {"F": Count(4, 4), "M": Count(2, 2)}
    assert found.counts["language"] == {None: Count(6, 6)}
    assert found.hours == pytest.approx(6 / 3600)
    assert found.classes.positive == ("MCI",)


def test_bad_files_are_listed_and_do_not_stop_it(tmp_path):
    names = ["gone", "empty", "half", "copy"]
    study(tmp_path, [*(f"{name}.wav,p2,NC,F,70" for name in names), "p0.mp3,p0,,M,75"])
    content = (tmp_path / "p2.wav").read_bytes()
    for name, size in {"empty": 0, "half": 16_000, "copy": None}.items():
        (tmp_path / f"{name}.wav").write_bytes(content[:size])
    found = check(tmp_path)
    assert found.can_evaluate
    for problem in (
        f"row 8: {tmp_path}/gone.wav does not exist",
        f"row 9: {tmp_path}/empty.wav is empty",
        f"row 10: {tmp_path}/half.wav is truncated",
        "row 11: copy is a duplicate of p2 (manifest.csv, row 4)",
        "row 12: p0.mp3 has no label",
        "row 12: the age of p0 differs",
    ):
        assert problem in lines(found)


def test_the_same_audio_under_two_participants_stops_it(tmp_path):
    study(tmp_path, ["copy.wav,p9,NC,F,70"])
    (tmp_path / "copy.wav").write_bytes((tmp_path / "p0.wav").read_bytes())
    found = check(tmp_path)
    assert not found.can_evaluate
    assert "row 8: p9 has the audio of p0" in lines(found)


def test_wrong_rows_and_bad_files_are_listed_together(tmp_path):
    found = check(study(tmp_path, ["gone.wav,p0,MCI,M,700"]))
    assert not found.can_evaluate
    assert all(each in lines(found) for each in ("impossible", "conflicting", "does not exist"))


def test_too_few_readable_recordings_stop_it(tmp_path):
    study(tmp_path)
    for name in ("p1.wav", "p3.wav"):
        (tmp_path / name).unlink()
    found = check(tmp_path)
    assert not found.can_evaluate
    assert "1 MCI and 3 NC" in found.problems[0].message


def test_a_third_label_asks_for_the_sides(tmp_path):
    study(tmp_path, ["gone.wav,p9,AD,F,70"])
    assert check(tmp_path).can_evaluate
    assert "say which to compare" in lines(check(tmp_path))
    assert check(tmp_path, positive=["mci"], negative=["NC"]).classes.positive == ("MCI",)
    assert not check(tmp_path, positive=["FTD"]).can_evaluate


def test_a_label_that_lines_up_with_the_sample_rate_is_flagged(tmp_path):
    (problem,) = check(study(tmp_path, rate_of_mci=44_100)).problems
    assert "sample rate: 3 of 3 MCI participants have 44100 Hz audio, against 0" in problem.message
    assert not problem.stops


def test_an_unreadable_manifest_is_a_problem_not_a_crash(tmp_path):
    (tmp_path / "manifest.csv").write_bytes("path\né.wav".encode("latin-1"))
    assert "UTF-8" in lines(check(tmp_path))
    assert not check(tmp_path).can_evaluate


def test_a_relative_path_is_named_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_bytes("path\né.wav".encode("latin-1"))
    assert lines(check("a.csv")).startswith("a.csv: it is not UTF-8 text")


@pytest.mark.parametrize("visits", ["first", "all"])
def test_check_and_evaluate_agree_where_patients_come_only_at_later_visits(tmp_path, visits):
    facts = {"participant": lambda n: n // 2, "visit": lambda n: n % 2}
    manifest, table = table_study(tmp_path, 12, **facts)
    options = [str(manifest), "--table", str(table), "--visits", visits]
    checked = CliRunner().invoke(app, ["check", *options])
    evaluated = CliRunner().invoke(app, ["evaluate", *options, "--out", str(tmp_path / "out")])
    assert checked.exit_code == evaluated.exit_code == (2 if visits == "first" else 0)
    assert all(("--visits all" in x.output) == (visits == "first") for x in (checked, evaluated))


def test_a_side_with_no_files_stops_it(tmp_path):
    rows = read_rows(manifest := study(tmp_path) / "manifest.csv")
    bare = [
        x | {"recording": x["path"]} | ({"path": ""} if x["label"] == "MCI" else {}) for x in rows
    ]
    assert not check(write_rows(manifest, bare)).can_evaluate


def test_it_says_how_it_read_each_column(tmp_path):
    columns = {
        "Gender": (lambda n: "FM"[n % 3 > 0], "sex"),
        "MoCA": (lambda n: 20 + n % 9, "a clinical score"),
        "Weight (kg)": (lambda n: "refused" if n == 3 else 60 + n * 1.7 % 11, "numbers"),
        "Scanner id": (lambda n: n % 4, "groups"),
        "Ward": (lambda n: ("East", "West")[n % 2], "groups"),
        "Seen on": (lambda n: f"2024-03-{1 + n % 28:02}", "dates"),
        "MRN": (lambda n: 7 * n**3, "identifiers or free text"),
        "Folio": (lambda n: 500 + n, "identifiers or free text"),
        "Notes": (lambda n: f"late by {n}" * (n % 5 == 0), "identifiers or free text"),
        "Scan": (lambda n: f"scans/{n % 3}.pdf", "file names"),
        "is_mci": (lambda n: n % 2, "the label in other words"),
        "Kind": (lambda n: ("healthy", "ill")[n % 2], "the label in other words"),
        "Diagnosis site": (lambda n: ("Leeds", "York")[n % 2 != (n < 4)], "groups"),
        "Diagnosis in 2030": (lambda n: ("NC", "MCI", "AD")[n % 3], "the label in other words"),
        "Audio quality score": (lambda n: n % 5, "numbers"),
        "Recall score": (lambda n: n % 5, "a clinical score"),
        "Spare": (lambda n: "", "empty"),
    }
    manifest, _ = table_study(tmp_path, **{name: x[0] for name, x in columns.items()})
    own = {name: name for name in ("recording", "participant", "label")}
    assert check(manifest).columns == own | {name: x[1] for name, x in columns.items()}
    assert re.search(r"Gender +sex\n", CliRunner().invoke(app, ["check", str(manifest)]).stdout)


def test_no_model_library_is_loaded(tmp_path):
    script = "import sys, pictale.api.check as c; c.check(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, study(tmp_path)], text=True)
    assert {"torch", "transformers", "ctranslate2", "pandas"}.isdisjoint(loaded.split())


@pytest.fixture
def bare(tmp_path):
    names = ["007_v1_cat", "007_v02_cat", "P2_v1_cat", "P3_v1_cat", "=1+1_v1_cat", "test"]
    for index, name in enumerate(names):
        sounds.write(tmp_path / "audio" / f"{name}.wav", sounds.tone(0.2, 100 + index))
    (tmp_path / "clinic.csv").write_text(
        "Export of 3 May\nPatient no.;Name;Wave;Diagnosis;Age\n"
        "007;A;1;NC;70,5\n007;A;2;MCI;72\np2;B;1;MCI;80\nP9;C;1;NC;60\n"
    )
    return tmp_path


def draft(folder, **changes):
    options = {
        "pattern": "{participant}_v{visit}_{picture}",
        "export": folder / "clinic.csv",
        "columns": {"participant": "patient no.", "visit": "Wave", "label": "Diagnosis"},
    }
    return check(folder / "audio", **options | changes)


def test_a_bare_folder_is_told_how_to_get_a_manifest(bare):
    found = check(bare / "audio")
    assert (found.can_evaluate, found.layout, found.total.recordings) == (False, "files", 6)
    assert "--pattern" in lines(found)


def test_a_manifest_is_written_from_names_and_an_export(bare):
    found = draft(bare, out=bare / "elsewhere" / "study.csv")
    recordings = {each.name: each for each in read_corpus(found.written).recordings}
    assert all(each.audio.path.is_file() for each in recordings.values())
    assert {name: (r.participant, r.picture, r.label, r.age) for name, r in recordings.items()} == {
        "007_v1_cat": ("007", "cat", "NC", 70.5),
        "007_v02_cat": ("007", "cat", "MCI", 72),
        "P2_v1_cat": ("P2", "cat", "MCI", 80),
        "P3_v1_cat": ("P3", "cat", None, None),
        "=1+1_v1_cat": ("=1+1", "cat", None, None),
        "test": (None, None, None, None),
    }
    text = found.written.read_text()
    assert ",=1+1" not in text
    assert "name" not in text.lower()
    for problem in (
        "test.wav: its name does not fit",
        "P3_v1_cat.wav: the export has no row for participant P3, visit 1",
        "clinic.csv, row 6: no file is of participant P9, visit 1",
    ):
        assert problem in lines(found)


def test_a_manifest_is_never_overwritten(bare):
    written = draft(bare).written
    assert draft(bare).written == written == bare / "audio" / "manifest.csv"
    written.write_text("my own work")
    with pytest.raises(InputError, match="never overwritten"):
        draft(bare)
    assert written.read_text() == "my own work"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pattern": "{participant}_*"}, "row 4 and clinic.csv, row 3 are both about"),
        ({"pattern": "{person}"}, "but may have participant"),
        ({"pattern": "{participant}+++"}, "no file in .* fits"),
        ({"columns": {"age": "Years"}}, "say which of Patient no., Name, .* --column age=NAME"),
        ({"pattern": None}, "need --pattern"),
    ],
)
def test_a_draft_that_would_be_a_guess_is_refused(bare, changes, message):
    with pytest.raises(InputError, match=message):
        draft(bare, **changes)
    assert not (bare / "audio" / "manifest.csv").exists()


def test_the_command_shows_counts_and_exits_2_only_if_something_stops_the_study(tmp_path):
    fine = CliRunner().invoke(app, ["check", str(study(tmp_path, ["gone.wav,[b]x,NC,F,70"]))])
    assert fine.exit_code == 0
    assert ["MCI", "3", "3"] in [line.split()[-3:] for line in fine.stdout.splitlines()]
    assert "row 8" in fine.stdout
    stopped = CliRunner().invoke(app, ["check", str(tmp_path), "--positive", "MCI,FTD"])
    assert stopped.exit_code == 2
    assert "FTD" in stopped.stdout


def test_the_command_writes_a_manifest(bare):
    call = ["check", str(bare / "audio"), "--pattern", "{participant}_v{visit}_{picture}"]
    call += ["--export", str(bare / "clinic.csv"), "--column", "participant=Patient no."]
    assert CliRunner().invoke(app, [*call, "--column", "Wave"]).exit_code == 2
    result = CliRunner().invoke(
        app, [*call, "--column", "Visit=Wave", "--column", "label=Diagnosis"]
    )
    assert f"Wrote {bare}/audio/manifest.csv" in result.stdout
    assert read_corpus(bare / "audio").recordings[0].label == "MCI"


def test_a_take_that_was_broken_off_is_named(tmp_path):
    (study(tmp_path) / ".p3.wav.unfinished").touch()
    found = check(tmp_path)
    assert found.can_evaluate
    assert lines(found).startswith("manifest.csv, row 5: p3 was broken off")
