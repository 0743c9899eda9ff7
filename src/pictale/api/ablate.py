"""`ablate`: the paper's tables and its Figure 2, on one study and one set of folds."""

from collections.abc import Mapping
from typing import Unpack

from pictale.api.datasets import split_study
from pictale.api.steps import settle, write_report
from pictale.corpora.classes import Classes
from pictale.corpora.cohort import load_cohort
from pictale.errors import InputError, ModelUnavailableError
from pictale.evaluation import paper
from pictale.evaluation.ablation import Ablation, compare_rows
from pictale.evaluation.cross_validation import cross_validate
from pictale.evaluation.predictions import HeldOutPredictions
from pictale.evaluation.splits import Splits
from pictale.extractors.dataset import Dataset
from pictale.extractors.extraction import extract_features
from pictale.extractors.registry import load_extractors, needs_of
from pictale.io.outputs import Output
from pictale.model.provenance import Provenance
from pictale.options import Names, Options, PathLike, TableLike, choices
from pictale.recipe import PAPER, Recipe
from pictale.report.ablation import ablation_files
from pictale.runtime.executor import Batch, Executor
from pictale.runtime.pretrained import public_name


def ablate(
    corpus: TableLike,
    out: PathLike | None = None,
    *,
    only: Names = paper.TABLES,
    hold_out: str | None = None,
    encoders: Mapping[str, str] | None = None,
    **given: Unpack[Options],
) -> Ablation:
    """Train each row of the paper's tables as a change to the recipe, and write them to `out`.

    `encoders` gives other models for some of Figure 2's, such as `{"HuBERT": FOLDER}`.
    """
    options, recipe = settle(given, Options)
    tables = choices("--only", only, paper.TABLES)
    if "table" in options:
        raise InputError("no row of the paper's tables reads a feature table: leave out --table")
    variants = [x for x in paper.variants(recipe, encoders or {}) if x.table in tables]
    if not (allowed := [name for name in recipe.experts if name in PAPER.experts]):
        raise InputError(f"--experts names none of the paper's: {', '.join(PAPER.experts)}")
    used = [name for name in allowed if any(name in each.recipe.experts for each in variants)]
    recipe = recipe.changed({"experts": used or allowed})
    output = Output.of(out, "ablate", "ablation.csv", "ablation.html")
    with Executor.of(options, output) as executor:
        cohort = load_cohort(corpus, options, needs_of(recipe))
        dataset, splits = split_study(cohort, options, recipe, executor, hold_out)
        # A row that two tables hold is one recipe, and is trained once.
        runs: dict[str, HeldOutPredictions | str] = {}
        for number, variant in enumerate(variants, start=1):
            if (key := variant.recipe.to_toml()) not in runs:
                executor.progress.note(f"Row {number} of {len(variants)}: {variant.name}")
                runs[key] = _run(variant.recipe, dataset, cohort.classes, splits, executor)
    provenance = Provenance.of(cohort, dataset, recipe, executor.notes)
    rows = [(variant, runs[variant.recipe.to_toml()]) for variant in variants]
    return write_report(compare_rows(rows, dataset.excluded, provenance), output, ablation_files)


def _run(
    recipe: Recipe, study: Dataset, classes: Classes, splits: Splits, executor: Executor
) -> HeldOutPredictions | str:
    """The predictions of one row, or why it cannot be run."""
    features = study.features
    for name in recipe.experts:
        if name not in features.extractors:
            return f"--experts leaves out {name}"
        if name not in features.active:
            return f"the study has no {' or no '.join(features.extractors[name].needs)}"
    if recipe.loss.contrastive_weight and len(set(features.pictures) - {None}) < 2:
        return "the study names fewer than two pictures"
    try:
        batch = Batch({each.name: each for each in study.recordings})
        dataset = extract_features(
            batch, load_extractors(recipe, executor.device), recipe, executor
        )
    except ModelUnavailableError as error:
        executor.progress.note(str(error))
        return f"the model {public_name(str(error.subject))} could not be downloaded or opened"
    for each in dataset.excluded:
        executor.progress.note(f"This row fails on {each.recording}: {each.reason}")
    if dataset.excluded:  # Every row must be scored on the same recordings.
        return (
            f"its features could not be extracted from {len(dataset.excluded):,} of the recordings"
        )
    return cross_validate(
        dataset, classes, splits, recipe, executor, keeps_hidden=len(recipe.experts) == 1
    )
