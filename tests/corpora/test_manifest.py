import contextlib
import csv
import datetime
import io
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pictale.corpora.reading import read_corpus
from pictale.errors import InputError
from pictale.io import sheets
from pictale.io.cells import fold
from pictale.records import Clip, Recording

CLEAN = """path,participant,label,language,sex,age,mmse,start,end,site
audio/a.wav,007,MCI,en,F,71.5,26,90,150.25,North
audio/王芳.wav,王芳,NC,zh,M,68,,,,South
"""


def read(folder, text, required=(), name="manifest.csv"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_corpus(folder / name, required).recordings


def without_origins(recordings):
    return [replace(recording, origin="", row=0) for recording in recordings]


def workbook(path, rows, styles=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, style in (styles or {}).items():
        book.active[cell].number_format = style
    book.create_sheet("Notes", 0).append(["Ask the clinic about row 2"])
    book.save(path)
    return path


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch").resolve()


def test_a_row_becomes_a_recording(tmp_path):
    assert read(tmp_path, CLEAN)[0] == Recording(
        "a",
        Clip(tmp_path / "audio" / "a.wav", 90, 150.25),
        participant="007",
        label="MCI",
        language="en",
        sex="F",
        age=71.5,
        mmse=26,
        details={"site": "North"},
        origin="manifest.csv, row 2",
        row=2,
    )
    assert read_corpus(tmp_path).source == tmp_path / "manifest.csv"


SAVED_AS = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";")
    .replace(".5", ",5")
    .replace(".2", ",2"),
    "a quoted decimal comma": CLEAN.replace("71.5", '"71,5"'),
    "a byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "a title": "Memory clinic, spring\nlabel\n\n" + CLEAN,
    "Excel's separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "blank columns": CLEAN.replace("\n", ",,\n"),
    "the header again": CLEAN + CLEAN.partition("\n")[0],
    "any case": CLEAN.replace("path,participant", "PATH, Participant ").replace("MCI", "mci "),
    "spaces": CLEAN.replace(",", " , ").replace("007", "\u00a0007\u200b"),
    "words": CLEAN.replace("en,F", "English,Female").replace("zh,M", "zh-TW,男"),
    "NA": CLEAN.replace("68,,,", "68,NA,n/a,#N/A"),
    "Windows paths": CLEAN.replace("audio/", ".\\audio\\"),
    "clock times": CLEAN.replace("90,150.25", "1:30,0:02:30.25"),
    "a row of totals": CLEAN + "Total,,,,,139.5,26,,,\n",
    "full stops": CLEAN.replace("MCI,en,F", "MCI.,en,f."),
    "guarded zeros": CLEAN.replace("007", '="007"'),
    "a score out of 30": CLEAN.replace("26", "26/30"),
    "the clinic's own headers": CLEAN.replace(
        "participant,label,language,sex,age,mmse",
        "Subject ID,Diagnosis,Lang,Gender,Age (years),MMSE_total",
    ),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_the_way_it_was_saved_changes_nothing(tmp_path, way):
    assert without_origins(read(tmp_path, SAVED_AS[way])) == without_origins(read(tmp_path, CLEAN))


def test_excel_reads_as_its_author_sees_it(tmp_path):
    header = CLEAN.partition("\n")[0].split(",")
    typed, long = datetime.time(1, 30), datetime.timedelta(seconds=150.25)
    rows = [
        ["Memory clinic"],
        [],
        header,
        ["audio/a.wav", 7, "MCI", "en", "F", 71.5, 26.0, typed, long, "North"],
        ["audio/王芳.wav", "王芳", "NC", "zh", "M", 68, "#N/A", None, None, "South"],
    ]
    styles = {"B4": "000", "H4": "h:mm", "I4": "mm:ss.00"}
    found = read_corpus(workbook(tmp_path / "study.xlsx", rows, styles)).recordings
    assert without_origins(found) == without_origins(read(tmp_path, CLEAN))
    assert found[0].origin == "study.xlsx, row 4"


def test_merged_cells_fill_their_whole_range(tmp_path):
    rows = [["Clinic"], ["path", "participant", "label", None, "age", "mmse"]]
    rows += [["a.wav", "p1", "MCI", None, 28], ["b.wav"], ["c.wav", "p2", "NC"], ["Seen in May"]]
    book = openpyxl.load_workbook(path := workbook(tmp_path / "a.xlsx", rows))
    for cells in ("A1:F1", "C2:D2", "B3:B4", "C3:D4", "E3:F4", "A6:F6"):
        book.worksheets[1].merge_cells(cells)
    book.save(path)
    assert [(r.participant, r.label, r.age, r.mmse) for r in read_corpus(path).recordings[:3]] == [
        *[("p1", "MCI", 28, 28)] * 2,
        ("p2", "NC", None, None),
    ]


def test_a_formula_with_no_stored_value_is_named(tmp_path):
    rows = [["=TODAY()"], ["path", "Label"], ["a.wav", "NC"], ["b.wav", '=IF(1,"MCI","NC")']]
    with pytest.raises(InputError, match=r"^a\.xlsx, row 4: Label is a formula with no stored"):
        read_corpus(workbook(tmp_path / "a.xlsx", [*rows, ["Total", "=COUNTA(B3:B4)"]]))


def test_a_whole_number_is_the_same_with_or_without_its_decimal(tmp_path):
    found = read(tmp_path, "path,participant,label\na.wav,1,1\nb.wav,1.0,1.0\nc.wav,1.1,1")
    assert [(x.participant, x.label) for x in found] == [("1", "1"), ("1", "1"), ("1.1", "1")]


@pytest.mark.parametrize(
    ("header", "cells", "name"),
    [
        ("Years of education", "12 16", "education"),
        ("性别", "女 男", "sex"),
        ("redcap_event_name", "baseline_arm_1 month_6_arm_1", "visit"),
        ("Group", "Control Dementia", "label"),
        ("record_id", "1 1", "participant"),
        ("Group", "Drug Placebo", "group"),
        ("ID", "1 2", "id"),
        ("Patient", "yes no", "patient"),
        ("Age (years)", "70-79 80-89", "age (years)"),
        ("Wave", "spring autumn", "wave"),
    ],
)
def test_a_header_is_a_manifests_column_only_if_its_cells_suit(tmp_path, header, cells, name):
    read(tmp_path, "path,{}\na.wav,{}\nb.wav,{}".format(header, *cells.split()))
    assert read_corpus(tmp_path).headers == {"path": "path", name: header}


def test_the_manifests_own_name_wins_and_two_rivals_both_lose(tmp_path):
    (only,) = read(tmp_path, "path,sex,Gender,Diagnosis,dx\na.wav,F,M,MCI,AD")
    assert (only.sex, only.label, len(only.details)) == ("F", None, 3)


def test_two_sheets_that_could_be_the_manifest_are_ambiguous(tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("Wave 2")):
        sheet.append(["path", "label"])
        sheet.append(["a.wav", "NC"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=r"several sheets .*Wave 2"):
        read_corpus(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.encode("gbk"), "Save it again as UTF-8"),
        (CLEAN.encode("utf-16"), "Save it again as UTF-8"),
        (b"PK\3\4 broken", "cannot be read as an Excel workbook"),
        ("", "is empty"),
        ("path,label\n", "no rows"),
        ("file,label\na.wav,NC", "no column named path, .*columns are file, label"),
        ("path,label,Label\na.wav,NC,MCI", "more than one column named 'label'"),
        ("path,age\na.wav,71,5", "row 2: it has 3 cells under 2"),
        ('path,label\na.wav,NC\nb.wav,"NC\nc.wav,NC', "row 3: a quotation mark is never closed"),
        ('path,label\na.wav,"NC\nb.wav,"MCI"', "row 2: a quotation mark is never closed"),
        ('path,start\na.wav,"1,234"', "decimals or thousands"),
        ("path,start,end\na.wav,1:75,", "start '1:75' is not a time"),
        ("path,start,end\na.wav,20,10", "not after its start"),
        ("path,participant,label,visit\na.wav,p,NC,1\nb.wav,p,NC,May", "^[^\n]*'May' is neither"),
        ("path,visit\na.wav,spring", "neither a number nor a date"),
        ("path,visit\na.wav,visit_2_arm_1\nb.wav,month_3_arm_1", "several ways"),
        ("path,visit\na.wav,1\nb.wav,2024-01-01", r"several ways \(1, 2024-01-01\)"),
        ("path,participant,label,visit\na.wav,p,NC,1\nb.wav,p,NC,", "row 3: it has no visit"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_explained(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_every_problem_is_listed_at_once(tmp_path):
    text = """path,participant,label,age,mmse,language
a.wav,p1,MCI,170,26,en

a.wav,p2,NC,70,31,en
c.wav,p1,NC,old,26,Elvish
"""
    with pytest.raises(InputError) as caught:
        read(tmp_path, text, required=["picture"])
    for problem in (
        "manifest.csv: there is no column named 'picture': add one",
        "manifest.csv, row 2: age '170' is impossible",
        "manifest.csv, row 4: mmse '31' is impossible",
        "manifest.csv, row 4: duplicate recording name 'a', also in manifest.csv, row 2",
        "manifest.csv, row 5: age 'old' is not a number",
        "manifest.csv, row 5: language 'Elvish'",
        "manifest.csv, row 5: conflicting labels for participant p1",
    ):
        assert problem in str(caught.value)


def test_a_row_without_a_label_or_a_participant_is_kept(tmp_path):
    (only,) = read(tmp_path, "path,participant,label\na.wav,,NA", ["participant", "label"])
    assert (only.name, only.participant, only.label) == ("a", None, None)


def test_a_row_without_a_file_is_excluded_by_its_number(tmp_path):
    read(tmp_path, "path,participant\na.wav,p1\n,p2")
    assert [each.recording for each in read_corpus(tmp_path).excluded] == ["manifest.csv, row 3"]


def test_a_number_in_excel_is_never_taken_for_thousands(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [["path", "age", "start"], ["a.wav", "71,5", 1.234]])
    (only,) = read_corpus(path).recordings
    assert (only.age, only.audio.start) == (71.5, 1.234)


def test_values_come_out_in_one_spelling(tmp_path):
    rows = [
        "a.wav,P1,Mild AD",
        "b.wav,p1,mild  ad",
        "c.wav,P1,Mild AD",
        "d.wav,7,NC",
        "e.wav,007,NC",
    ]
    found = read(tmp_path, "\n".join(["path,participant,label", *rows]))
    assert [each.participant for each in found] == ["P1", "P1", "P1", "7", "007"]
    assert {each.label for each in found} == {"Mild AD", "NC"}


def test_a_default_name_is_just_long_enough_to_be_unique(tmp_path):
    rows = ["x/p1/a.wav", "x/p2/a.wav", "x/b.wav", "c.wav", "c.mp3", "d.wav,0,5", "d.wav,5,"]
    names = [each.name for each in read(tmp_path, "\n".join(["path,start,end", *rows]))]
    assert names == ["p1/a", "p2/a", "b", "c.wav", "c.mp3", "d_0-5", "d_5-end"]


@pytest.mark.parametrize("cell", ["AUDIO\\Ä.WAV", "C:\\Users\\me\\study\\audio\\ä.wav"])
def test_a_path_from_windows_finds_its_file(tmp_path, cell):
    (tmp_path / "audio").mkdir()
    (tmp_path / "audio" / "a\u0308.wav").write_text("as a Mac names it")
    assert read(tmp_path, f"path\n{cell}")[0].audio.path.read_text() == "as a Mac names it"


@pytest.mark.parametrize(
    "visits",
    [
        ["2", "10"],
        ["V2", "v10"],
        ["baseline", "m06"],
        ["V-1", "V-2"],
        ["baseline_arm_1", "month_12_arm_1"],
        ["screening_arm_2", "baseline_visit_arm_2"],
        ["6_week_follow_up_arm_1", "year_1_arm_1"],
        ["Month 6 (Arm 1: Drug A)", "Month 12 (Arm 1: Drug A)"],
        ["visit_2_month_6_arm_1", "visit_10_arm_1"],
        ["Jan 2023", "Feb 2023"],
        ["2023-12-31", "2024-01-01 09:30"],
        ["31.12.2023", "01.02.2024"],
        ["12/31/23", "01/02/24"],
        ["01/02/2023", "02/01/2024"],
        ["3rd Dec 2023", "January 5 2024"],
    ],
)
def test_visits_are_put_in_order_and_may_differ_in_label(tmp_path, visits):
    text = f"path,participant,label,visit\nb.wav,p,MCI,{visits[1]}\na.wav,p,NC,{visits[0]}"
    later, earlier = read(tmp_path, text)
    assert earlier.visit_order < later.visit_order
    assert [earlier.visit, later.visit] == visits


def test_dates_whose_order_depends_on_the_country_are_refused(tmp_path):
    with pytest.raises(InputError, match="day or the month first"):
        read(tmp_path, "path,participant,visit\na.wav,p,01/02/2024\nb.wav,p,02/01/2024")


def test_one_visit_in_two_spellings_has_one_label(tmp_path):
    with pytest.raises(InputError, match="conflicting labels for participant p at visit 1"):
        read(tmp_path, "path,participant,visit,label\na.wav,p,1,NC\nb.wav,p,01,MCI")


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_ROWS", 10)
    with pytest.raises(InputError, match="limit of 10 rows"):
        read(tmp_path, "path\n" + "a.wav\n" * 11)


NAMES = st.text("abc007王芳é,;\"'=<> ", min_size=1, max_size=8).map(lambda text: f"p{text}x")
ROWS = st.lists(
    st.tuples(NAMES, st.sampled_from(["MCI", "NC"]), st.none() | st.integers(0, 1200)),
    min_size=1,
    max_size=6,
    unique_by=lambda row: fold(row[0]),
)


@given(
    rows=ROWS,
    separator=st.sampled_from(",;\t"),
    mark=st.sampled_from(".,"),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    order=st.permutations(range(4)),
    top=st.sampled_from(["", "\ufeff", "A title\n\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_was_written_is_read(scratch, rows, separator, mark, case, order, top, quoting):
    table = [[case(name) for name in ("path", "participant", "label", "age")]]
    for index, (name, label, tenths) in enumerate(rows):
        age = "NA" if tenths is None else str(tenths / 10).replace(".", mark)
        table.append([f"{index}.wav", name, f"{case(label)} ", age])
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerows([row[column] for column in order] for row in table)
    found = read(scratch, top + text.getvalue())
    assert [(each.participant, each.label, each.age) for each in found] == [
        (" ".join(name.split()), label, tenths and tenths / 10) for name, label, tenths in rows
    ]


@given(
    column=st.sampled_from(["path", "start", "visit", "age", "language", "speakers", "other"]),
    cell=st.text(max_size=12) | st.text('0123456789.,:/-e"\\~\n ', max_size=12),
)
def test_any_cell_gives_recordings_or_a_reason(scratch, column, cell):
    with contextlib.suppress(InputError):
        assert read(scratch, f"recording;{column}\nr;{cell}")[0].name == "r"
