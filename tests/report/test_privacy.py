"""The files that the docs call safe to send name no person and no path."""

import shutil
import zipfile

import pytest
from studies import SMALL, SMALL_TEXT_ENCODER, read_rows, text_study, write_rows

import pictale
from pictale.runtime.pretrained import fetch

pytestmark = pytest.mark.slow

NAMED = {"predictions.csv", "metrics.json", "excluded.csv", "warnings.csv", "flags.csv"}
SECRETS = ("walrus", "Okapi", "Tapir", "Lemur", "Gecko", "narwhal")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("narwhal")
    manifest = text_study(
        folder / "study",
        24,
        prefix="walrus",
        examiner=lambda n: ("Okapi", "Tapir")[n < 12],
        nurse=lambda n: ("Lemur", "Gecko")[n % 4 < 2],
        device=lambda n: ("Okapi's phone", "tablet")[n % 3 > 0],
        site=lambda n: ("North", "South")[n < 4],
        sex=lambda n: "FM"[n < 4],
    )
    (manifest.parent / "walrus000-0.txt").unlink()
    shutil.copy(manifest.parent / "walrus002-0.txt", manifest.parent / "walrus002-1.txt")
    write_rows(
        manifest, [*read_rows(manifest), {"transcript": "walrus-x.txt", "participant": "walrus"}]
    )
    encoder = shutil.copytree(fetch(SMALL_TEXT_ENCODER).folder, folder / "encoder")
    recipe = SMALL.changed({"text": {"encoder": str(encoder)}, "experts": ["text"]})
    pictale.evaluate(manifest, folder / "evaluate", recipe=recipe, hold_out="examiner")
    pictale.ablate(manifest, folder / "ablate", recipe=recipe, only="2")
    pictale.train(manifest, folder / "model", recipe=recipe)
    return folder


def test_pages_cards_tables_and_figures_name_no_one(results):
    files = [*results.glob("evaluate/**/*.*"), *results.glob("ablate/**/*.*")]
    safe = [x for x in files if x.name not in {*NAMED, "recipe.toml"}]
    assert {"report.html", "ablation.html", "subgroups.csv"} <= {path.name for path in safe}
    for path in (*safe, results / "model/model-card.md"):
        source = zipfile.Path(path, "word/document.xml") if path.suffix == ".docx" else path
        text = source.read_text(encoding="utf-8")
        assert [secret for secret in SECRETS if secret in text] == [], path.name


@pytest.mark.parametrize(("command", "page"), [("evaluate", "report"), ("ablate", "ablation")])
def test_the_names_stay_in_the_files_for_analysis(results, command, page):
    assert read_rows(results / command / "tables/excluded.csv")[0]["Recording"] == "walrus000-0"
    assert "walrus002-1 is a duplicate" in (results / command / "tables/warnings.csv").read_text()
    assert (
        "A recording is a duplicate of another" in (results / command / f"{page}.html").read_text()
    )


def test_a_subgroup_of_under_five_is_counted_and_not_scored(results):
    rows = {row[""]: row for row in read_rows(results / "evaluate/tables/subgroups.csv")}
    assert (rows["Site: South"]["MCI / NC"], rows["Site: South"]["UAR"]) == ("2 / 2", "")
    assert rows["Site: North"]["UAR"]
    assert rows["Examiner: no. 1"]["UAR"]
    assert "Okapi" in (results / "evaluate/metrics.json").read_text()
    ablated = [x for x in read_rows(results / "ablate/ablation.csv") if x["row"] == "z_T"]
    assert {x["group"] for x in ablated if not x["uar"]} == {"M"}
