import csv
import io
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pictale.corpora.reading import read_corpus
from pictale.errors import InputError
from pictale.web.folder import StudyFolder


def label(was, now):
    return {"label": {"was": was, "now": now}}


def test_an_edit_leaves_the_rest_of_the_file_as_it_was_saved(tmp_path):
    before = (
        "\ufeffMemory clinic; 2027\r\n\r\nPath;Participant;Label;Notes\r\n"
        'a.wav;="007";;"came\r\nlate"\r\n"b.wav"; 008;NC;王\r\nTotal;2;;\r\n'
    )
    (tmp_path / "manifest.csv").write_bytes(before.encode())
    with StudyFolder(tmp_path).editing() as draft:
        draft.change(draft.corpus.recordings[0].row, {"label": "MCI"})
        draft.add({"path": "c.wav", "participant": "=9"})
    after = before.replace('="007";;', '"=""007""";MCI;').replace("Total", "c.wav;'=9;;\r\nTotal")
    assert (tmp_path / "manifest.csv").read_bytes() == after.encode()
    assert [each.participant for each in read_corpus(tmp_path).recordings] == ["007", "008", "=9"]


@given(
    separator=st.sampled_from(",;\t|"),
    newline=st.sampled_from(["\n", "\r\n"]),
    notes=st.lists(st.text("ab,;|\"' 王", max_size=6), min_size=1, max_size=4),
    repeats_header=st.booleans(),
)
def test_a_new_column_changes_no_other_cell(
    tmp_path_factory, separator, newline, notes, repeats_header
):
    folder, text, header = tmp_path_factory.mktemp("m"), io.StringIO(), ["path", "age", "note"]
    body = [[f"{number}.wav", "70", note] for number, note in enumerate(notes)]
    lines = [["A title"], header, body[0], [], *[header] * repeats_header, *body[1:]]
    csv.writer(text, delimiter=separator, lineterminator=newline).writerows(lines)
    (folder / "manifest.csv").write_bytes(text.getvalue().rstrip("\r\n").encode())
    before = read_corpus(folder).recordings
    with StudyFolder(folder).editing() as draft:
        draft.change(before[-1].row, {"mmse": "28"})
    after = read_corpus(folder).recordings
    assert [(x.name, x.age, x.details) for x in after] == [(x.name, 70, x.details) for x in before]
    assert [each.mmse for each in after] == [None] * (len(notes) - 1) + [28]


def test_rows_that_are_added_at_once_all_arrive(study, rows):
    def add(number):
        with StudyFolder(study).editing() as draft:
            draft.add({"path": f"{number}.wav"})

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, range(6)))
    assert sorted(row["path"] for row in rows(study)[2:]) == [f"{n}.wav" for n in range(6)]


def test_an_impossible_detail_changes_nothing(serve, study):
    client, before = serve(study), (study / "manifest.csv").read_bytes()
    path = f"recordings/{client.recordings()[0]}/details"
    assert "give 0 to 30" in client.refusal("PATCH", path, {"mmse": {"was": "23", "now": "31"}})
    assert (study / "manifest.csv").read_bytes() == before


def test_two_tabs_keep_each_others_details_or_are_told(serve, study, rows):
    client = serve(study)
    path = f"recordings/{client.recordings()[0]}/details"
    client.ok("PATCH", path, label("MCI", "AD"))
    client.ok("PATCH", path, {"age": {"was": "", "now": "81"}})
    assert "changed elsewhere" in client.refusal("PATCH", path, label("MCI", "NC"))
    assert [(x["label"], x["age"], x["nurse"]) for x in rows(study)] == [
        ("AD", "81", "Jo"),
        ("NC", "", "Al"),
    ]


def test_a_workbook_is_shown_but_never_written(serve, tmp_path):
    book = openpyxl.Workbook()
    for row in (["path", "participant"], ["a.wav", "p1"]):
        book.active.append(row)
    book.save(tmp_path / "manifest.xlsx")
    before, client = (tmp_path / "manifest.xlsx").read_bytes(), serve(tmp_path)
    path = f"recordings/{client.recordings()[0]}/details"
    assert "save it as manifest.csv" in client.refusal("PATCH", path, label("", "NC"))
    assert (tmp_path / "manifest.xlsx").read_bytes() == before
    assert not (tmp_path / "manifest.csv").exists()


def test_a_new_manifest_hides_no_audio(study):
    (study / "manifest.csv").unlink()
    StudyFolder(study).create()
    heard = [each.audio.path.name for each in read_corpus(study).recordings if each.audio]
    assert heard == ["MCI-anna.wav", "NC-bert.wav"]


def test_a_file_is_no_study(study):
    with pytest.raises(InputError, match="give the study's folder"):
        StudyFolder.at(study / "manifest.csv")


@pytest.mark.parametrize(
    ("row", "changes"),
    [
        (0, {"participant": ("a", "B")}),
        (1, {"visit": ("2", "01")}),
        (3, {"participant": ("c", "a")}),
    ],
)
def test_details_never_merge_two_visits(serve, tmp_path, row, changes):
    text = "path,participant,visit,label\n1.wav,a,1,NC\n2.wav,a,2,NC\n3.wav,b,1,NC\n4.wav,c,2,\n"
    (tmp_path / "manifest.csv").write_text(text)
    client = serve(tmp_path)
    body = {name: {"was": was, "now": now} for name, (was, now) in changes.items()}
    address = f"recordings/{client.recordings()[row]}/details"
    assert "the two would become one" in client.refusal("PATCH", address, body)
    assert (tmp_path / "manifest.csv").read_text() == text


@pytest.mark.parametrize("now", ["", "NA"])
def test_details_never_lose_the_participant(serve, study, now):
    client = serve(study)
    body = {"participant": {"was": "anna", "now": now}}
    assert "empty cell" in client.refusal(
        "PATCH", f"recordings/{client.recordings()[0]}/details", body
    )


def test_details_put_loose_files_into_one_visit_under_the_clinics_headers(serve, tmp_path):
    (tmp_path / "manifest.csv").write_text("path,Subject ID,Gender\n1.wav,,\n2.wav,,\n")
    client = serve(tmp_path)
    body = {"participant": {"was": "", "now": "a"}, "sex": {"was": "", "now": "F"}}
    for key in client.recordings():
        client.ok("PATCH", f"recordings/{key}/details", body)
    assert (
        tmp_path / "manifest.csv"
    ).read_text() == "path,Subject ID,Gender\n1.wav,a,F\n2.wav,a,F\n"


@pytest.mark.parametrize(
    ("now", "is_new", "cause"),
    [("MIC", False, "has no diagnosis 'MIC'"), ("27", True, "is a number")],
)
def test_a_slip_is_no_diagnosis(serve, study, now, is_new, cause):
    client, change = serve(study), {"was": "MCI", "now": now, "is_new": is_new}
    assert cause in client.refusal(
        "PATCH", f"recordings/{client.recordings()[0]}/details", {"label": change}
    )


def test_findings_name_the_visit_and_not_the_row(serve, study):
    (study / "NC-bert.wav").unlink()
    lines = [f"{x['where']}: {x['message']}" for x in serve(study).ok("GET", "findings")]
    assert "bert, picture cookie: NC-bert.wav does not exist" in lines
