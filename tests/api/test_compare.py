import datetime
import re
import subprocess

import docx
import pandas as pd
import pytest
from studies import read_rows, run, text_study, visits_study

import pictale
from pictale.errors import InputError


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    manifest, table = visits_study()
    manifest["label"] = manifest["label"].replace("AD", "AD <b>&_50%")
    table = table.rename(columns={"rate": "articulation.onset_mfcc12_delta2.kurtosis"})
    return pictale.compare(manifest, tmp_path_factory.mktemp("out"), table=table, score="MoCA").out


def test_the_report_is_dated_links_its_files_and_names_no_one(out):
    page = (out / "report.html").read_text(encoding="utf-8")
    assert datetime.date.today().isoformat() in page
    assert all((out / link).exists() for link in re.findall(r'<a href="([^"]+)"', page))
    assert "AD <b>" not in page
    assert "mean age differs" in page
    naming = {x.name for x in out.rglob("*.*") if re.search(rb"\bp07\b", x.read_bytes())}
    assert naming == {"visits.csv", "reliable_change.csv"}
    assert list(read_rows(out / "groups.csv")[0])[:8] == [
        "measure",
        "group",
        "reference",
        "effect",
        "low",
        "high",
        "p",
        "q",
    ]
    assert {"forest.svg", "values-1.svg", "trajectories-1.svg"} <= {
        x.name for x in (out / "figures").iterdir()
    }


def test_the_tables_for_a_paper_have_their_intervals_in_brackets(out):
    bracketed = re.compile(r"−?\d\.\d\d \(−?\d\.\d\d to −?\d\.\d\d\)")
    effects = pd.read_csv(out / "paper" / "groups.csv")["Effect"]
    assert all(map(bracketed.fullmatch, effects))
    cells = {
        cell.text
        for table in docx.Document(out / "paper" / "tables.docx").tables
        for row in table.rows
        for cell in row.cells
    }
    assert {*effects, "AD <b>&_50%"} <= cells


@pytest.mark.slow
def test_every_table_compiles_within_a_journals_width(out, tmp_path, program):
    manifest, table = visits_study()
    pictale.evaluate(
        manifest,
        tmp_path,
        table=table,
        positive="MCI,AD",
        covariates="age",
        split="recording",
        folds=3,
    )
    tables = [*out.glob("paper/*.tex"), *tmp_path.glob("paper/*.tex")]
    body = "".join(rf"\begin{{table}}\input{{{x}}}\end{{table}}\clearpage " for x in tables)
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    done = subprocess.run(
        [program("pdflatex"), "-halt-on-error", "a.tex"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-2000:]
    assert len(tables) > 12
    assert "Overfull" not in done.stdout


def test_who_cannot_be_compared_is_counted_and_a_bad_cell_is_named():
    manifest, table = visits_study(visits=1)
    manifest = manifest.astype({"moca": object})
    manifest.loc[manifest["participant"] == "p00", "moca"] = "refused"
    manifest.loc[manifest["participant"] == "p03", "moca"] = "-999"
    manifest.loc[manifest["participant"] == "p06", "moca"] = "27/30"
    manifest.loc[manifest["participant"] == "p01", "label"] = "FTD"
    found = pictale.compare(manifest, table=table, covariates="moca", reference="mci")
    assert found.set_aside == {"no moca": 4, "the group FTD has under five people": 2}
    assert found.sample.groups == ["MCI", "AD", "NC"]
    assert any("moca 'refused'" in each.message for each in found.provenance.warnings)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reference": "HC"}, "--reference is 'HC', but first visits have only AD, MCI, NC"),
        ({"covariates": "height"}, "gives no one's height. It has age, picture, moca, site"),
        ({"score": "site"}, "must hold numbers, and has A, B"),
    ],
)
def test_a_wrong_option_is_explained(options, cause):
    manifest, table = visits_study(visits=1)
    with pytest.raises(InputError, match=cause):
        pictale.compare(manifest, table=table, **options)


def test_a_column_of_dates_gives_years_and_plain_numbers_give_visits():
    manifest, table = visits_study(15, 2)
    manifest["visit"] = manifest["visit"].map({"month 0": 1, "month 12": 2})
    by_visit = pictale.compare(manifest, table=table).changes[0]
    manifest["Visit date"] = manifest["visit"].map({1: "2021-01-01", 2: "2023-01-01"})
    by_year = pictale.compare(manifest, table=table).changes[0]
    assert (by_visit.per, by_year.per) == ("visit", "year")
    assert by_year.change == pytest.approx(by_visit.change / 2, rel=0.01)
    manifest["Visit date"] = manifest["visit"].map({1: "01/02/2021", 2: "01/03/2023"})
    with pytest.raises(InputError, match="day or the month first"):
        pictale.compare(manifest, table=table)


def test_the_command_compares_the_markers_of_transcripts(tmp_path):
    done = run("compare", text_study(tmp_path / "study"), "--out", tmp_path / "out")
    assert "between MCI and NC" in done.stdout
    assert "markers of wording" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("date", "cause"),
    [
        (None, "row 4: date is empty"),
        ("44000", "row 4: date '44000' is no date"),
        ("2013-01-20", "row 4: visit 3 of p00 is dated 8.0 years before visit 2"),
        ("2091-01-20", "is dated 70.0 years after"),
    ],
)
def test_a_date_that_cannot_be_right_is_named(date, cause):
    manifest, table = visits_study(18)
    year = manifest["visit"].str[6:].astype(int) // 12
    manifest = manifest.assign(visit=year + 1, date=[f"{2020 + x}-01-20" for x in year])
    manifest.loc[4:5, "date"] = date
    with pytest.raises(InputError, match=cause):
        pictale.compare(manifest, table=table)


@pytest.mark.parametrize(
    ("names", "per"), [("M0 M12 M24", "year"), ("BL M12 M24", "year"), ("0 6 24", "visit")]
)
def test_change_does_not_depend_on_what_the_visits_are_called(names, per):
    manifest, table = visits_study(18)
    renamed = manifest.replace({f"month {12 * n}": x for n, x in enumerate(names.split())})
    one, other = (
        pictale.compare(x, table=table[["recording", "rate"]]).changes[-1]
        for x in (manifest, renamed)
    )
    assert (other.per, other.change) == (per, pytest.approx(one.change, rel=1e-3))
