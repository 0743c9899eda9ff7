import re
import shutil

import pytest
import sounds
from studies import read_rows, run, visits_study, write_rows

import pictale
from pictale.errors import InputError


def state(folder):
    return {x: x.read_bytes() for x in folder.rglob("*") if x.is_file() and x.suffix != ".lock"}


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PICTALE_CACHE", str(tmp_path / "cache"))
    rows = []
    (tmp_path / "study").mkdir()
    for n in range(12):
        name = "zq7" if n == 1 else "zq70" if n == 2 else f"p{n}"
        (tmp_path / "study" / name).mkdir()
        for visit in (1, 2):
            text = f"The boy has {n} {'zebras' if n == 1 else 'cats'} and {visit} dogs."
            (tmp_path / "study" / name / f"{name}-{visit}.txt").write_text(text)
            rows.append(
                {
                    "transcript": f"{name}/{name}-{visit}.txt",
                    "participant": name,
                    "visit": visit,
                    "label": ("NC", "MCI")[n % 2],
                    "language": "en",
                }
            )
    return write_rows(tmp_path / "study" / "manifest.csv", rows).parent


def test_nothing_of_them_is_left_and_no_one_else_loses_anything(study, tmp_path):
    options = {"experts": "markers,words", "folds": 2}
    pictale.transcribe(study, "transcripts", format="json,txt")
    pictale.features(study, "tables/markers.csv", set="markers")
    pictale.evaluate(study, "results", **options)
    pictale.compare(study, "comparison")
    pictale.train(study, "model", **options)
    pictale.predict("model", study, "predicted")
    before = state(tmp_path)
    shown = run("forget", study, "ZQ7").stdout
    assert state(tmp_path) == before
    assert "zq7-1.txt" in shown
    assert "model is a model that learnt from them" in shown
    run("forget", study, "zq7", "--yes")
    trace = re.compile(rb"zq7\b|zebra")
    assert not [x for x, content in state(tmp_path).items() if trace.search(content)]
    assert not [x for x in tmp_path.rglob("*") if trace.search(bytes(x.relative_to(tmp_path)))]
    assert {x for x in before if "zq70" in str(x)} <= state(tmp_path).keys()
    assert (
        len(read_rows(tmp_path / "tables" / "markers.csv"))
        == len(read_rows(study / "manifest.csv"))
        == 22
    )
    cached = state(tmp_path / "cache" / "features")
    pictale.evaluate(study, "results", **options)
    pictale.predict("model", study, "predicted")
    assert state(tmp_path / "cache" / "features") == cached


def test_other_takes_go_and_a_file_that_others_share_stays(study, tmp_path):
    for n, name in enumerate(("a", "a_take2", "both", "b")):
        sounds.write(study / f"{name}.wav", sounds.tone(2, 100 + 10.5 * n))
    rows = [
        ("a.wav", "x1", "", ""),
        ("both.wav", "x1", 0, 1),
        ("both.wav", "x2", 1, 2),
        ("b.wav", "x2", "", ""),
    ]
    write_rows(
        study / "manifest.csv",
        [dict(zip(("path", "participant", "start", "end"), x, strict=True)) for x in rows],
    )
    (study / "clinic.csv").write_text("ID,age\nX1,70\n")
    pictale.features(study)
    done = pictale.forget(study, "x1", yes=True)
    assert sorted(x.name for x in study.glob("*.wav")) == ["b.wav", "both.wav"]
    assert [x.path.name for x in done.remaining] == ["both.wav", "clinic.csv"]
    assert len(list((tmp_path / "cache" / "sound").glob("*/*"))) == 2


def test_moved_results_are_reached_by_name_and_a_wrong_id_deletes_nothing(study, tmp_path):
    pictale.transcribe(study, "transcripts")
    shutil.move("transcripts", "moved")
    with pytest.raises(InputError, match="has no participant zq"):
        pictale.forget(study, "zq", yes=True)
    pictale.forget(study, "zq7", yes=True, outputs=["moved"])
    assert len(list((tmp_path / "moved").glob("[!.]*.json"))) == 22


def test_results_of_a_feature_table_are_reached_at_once_or_later(study, tmp_path):
    manifest, table = visits_study(18, 1)
    manifest.to_csv(study / "manifest.csv", index=False)
    table.to_csv(study / "features.csv", index=False)
    options = {"table": study / "features.csv", "positive": "AD", "folds": 2}
    pictale.train(study, "model", **options)
    pictale.predict("model", study, "predicted", table=options["table"])
    pictale.evaluate(study, "elsewhere", cache="another", **options)
    done = pictale.forget(study, "p02", yes=True)
    assert [x.path.name for x in done.remaining] == ["features.csv", "model"]
    pictale.forget(study, "P02", yes=True, outputs=["elsewhere"])
    for folder in ("predicted", "elsewhere"):
        assert not [x for x, content in state(tmp_path / folder).items() if b"p02" in content]
