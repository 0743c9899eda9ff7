import shutil

import pytest
import safetensors.numpy
from studies import SMALL, SMALL_TEXT_ENCODER, read_rows, table_study, text_study

import pictale
from pictale.api.datasets import split_study
from pictale.api.steps import settle
from pictale.corpora.cohort import load_cohort
from pictale.evaluation.ablation import gaps
from pictale.evaluation.cross_validation import cross_validate
from pictale.evaluation.paper import variants
from pictale.options import Options
from pictale.recipe import PAPER
from pictale.runtime.executor import Executor
from pictale.runtime.pretrained import fetch


def test_the_rows_are_the_papers():
    rows = {(each.table, each.name): each for each in variants(PAPER, {})}
    assert [sum(table == name for table, _ in rows) for name in ("2", "3", "encoders")] == [
        11,
        4,
        12,
    ]
    assert rows["2", "z_M"].recipe == rows["3", "z_M"].recipe
    assert rows["2", "z_T + CL"].recipe == rows["encoders", "BERT + CL"].recipe
    full = rows["3", "z_M + PoE + CL + IE"]
    assert (full.recipe, full.published["all"], full.baseline) == (PAPER, (75.2, 83.5), "z_M + PoE")


def test_a_gap_between_subgroups_that_do_not_differ_may_be_zero(tmp_path):
    manifest, table = table_study(tmp_path, 80, sex=lambda n: "FM"[n // 2 % 2])
    options, recipe = settle({"table": table, "folds": 2}, Options)
    cohort, executor = load_cohort(manifest, options, ["table"]), Executor.of(options)
    dataset, splits = split_study(cohort, options, recipe, executor)
    held_out = cross_validate(dataset, cohort.classes, splits, recipe, executor)
    (gap,) = gaps(held_out, held_out)
    assert gap.with_product.low < 0 < gap.with_product.value
    assert gap.change.value == 0


@pytest.mark.slow
def test_a_row_whose_features_fail_is_not_run(tmp_path):
    broken = shutil.copytree(fetch(SMALL_TEXT_ENCODER).folder, tmp_path / "walrus" / "broken")
    weights = safetensors.numpy.load_file(broken / "model.safetensors")
    weights["embeddings.LayerNorm.bias"][0] = float("nan")
    safetensors.numpy.save_file(weights, broken / "model.safetensors")
    encoders = {"BERT": SMALL_TEXT_ENCODER, "RoBERTa": str(broken), "XLM-R": str(broken.parent)}
    options = {"recipe": SMALL, "encoders": encoders, "only": "encoders"}
    result = pictale.ablate(text_study(tmp_path, 8), tmp_path / "out", **options)
    rows = {row.variant.name: row for row in result.rows}
    assert rows["BERT"].not_run is None
    assert "could not be extracted from 24" in rows["RoBERTa"].not_run
    page = (tmp_path / "out/ablation.html").read_text()
    assert str(tmp_path) not in page
    assert all(x in page for x in ("Qi et al.", "in 8 participants", "(IE) was not tested"))
    assert (result.ideas["CL"].row, result.ideas["CL"].baseline) == ("BERT + CL", "BERT")


@pytest.mark.slow
def test_what_cannot_be_run_is_shown_with_its_reason(tmp_path):
    encoders = {"BERT": SMALL_TEXT_ENCODER, "roberta": "no such model", "XLM-R": SMALL_TEXT_ENCODER}
    manifest = text_study(tmp_path, 8, sex=lambda n: "FM"[n < 4])
    result = pictale.ablate(manifest, tmp_path / "out", recipe=SMALL, encoders=encoders)
    rows = {row.variant.name: row for row in result.rows}
    assert "no picture" in rows["z_T + CL + IE"].not_run
    assert "no audio" in rows["z_S"].not_run
    assert "no such model could not be downloaded" in rows["RoBERTa + CL"].not_run
    plain, contrasted = (rows[name].cells["recording", "all"] for name in ("z_T", "z_T + CL"))
    assert contrasted.uar_gain.value == pytest.approx(contrasted.uar.value - plain.uar.value)
    lines = read_rows(tmp_path / "out/ablation.csv")
    assert list(lines[0])[:10] == [
        "table",
        "row",
        "unit",
        "group",
        "uar",
        "uar_low",
        "uar_high",
        "f1",
        "f1_low",
        "f1_high",
    ]
    assert len(lines) == 27 * 2 * len(["all", "en", "F", "M"])
    assert "$z_T$ + CL &" in (tmp_path / "out/tables/table-2-uar-by-recording.tex").read_text()
    assert (tmp_path / "out/figures/embeddings-text-with-cl.svg").exists()
