"""`ablate`: the paper's tables and its Figure 2, on one study and one set of folds."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from pictale.errors import InputError, ModelUnavailableError
from pictale.evaluation import ablation, paper
from pictale.evaluation.ablation import Ablation, Row
from pictale.evaluation.outcomes import Outcomes
from pictale.evaluation.splits import Splits
from pictale.options import Names, PathLike, StudyOptions
from pictale.pipeline.fitting import run_splits
from pictale.pipeline.job import Job, choices
from pictale.pipeline.observing import Observed, under_recipe
from pictale.pipeline.outputs import Output
from pictale.pipeline.provenance import contrasts_pictures, is_demo, provenance
from pictale.pipeline.study import Study
from pictale.pipeline.trials import prepare
from pictale.pretrained import public_name
from pictale.recipe import PAPER, Recipe
from pictale.report.ablation import ablation_files

_LACKING = {
    "speech": "the study has no audio",
    "acoustic": "the study has no audio",
    "text": "the study has no words",
    "image": "the study has no picture files",
}


def ablate(
    corpus: PathLike,
    out: PathLike | None = None,
    *,
    only: Names = paper.TABLES,
    hold_out: str | None = None,
    encoders: Mapping[str, str] | None = None,
    **options: Unpack[StudyOptions],
) -> Ablation:
    """Train each row of the paper's tables as a change to the recipe, and write them to `out`.

    `encoders` gives other models for some of Figure 2's, such as `{"HuBERT": FOLDER}`.
    """
    job = Job.of(options, StudyOptions)
    tables = choices("--only", only, paper.TABLES)
    if job.table:
        raise InputError("no row of the paper's tables reads a feature table: leave out --table")
    variants = [
        x for x in paper.variants(job.recipe, _encoders(encoders or {})) if x.table in tables
    ]
    allowed = [name for name in job.recipe.experts if name in PAPER.experts]
    if not allowed:
        raise InputError(f"--experts names none of the paper's: {', '.join(PAPER.experts)}")
    used = [name for name in allowed if any(name in each.recipe.experts for each in variants)]
    job = replace(job, recipe=job.recipe.changed({"experts": used or allowed}))
    output = Output(Path(out), "ablate") if out else None
    if output:
        output.reserve(["ablation.csv", "ablation.html"])
    study = Study.for_training(corpus, job)
    observed, splits, notes = prepare(study, job, hold_out)
    # A row that two tables hold is one recipe, and is trained once.
    runs: dict[str, Outcomes | str] = {}
    for variant in variants:
        if (key := variant.recipe.to_toml()) not in runs:
            job.bench.progress.note(
                f"Row {variants.index(variant) + 1} of {len(variants)}: {variant.name}"
            )
            runs[key] = _run(variant.recipe, study, observed, splits, job)
    results = {variant.name: runs[variant.recipe.to_toml()] for variant in variants}
    ran = {name: each for name, each in results.items() if isinstance(each, Outcomes)}
    if not ran:
        raise InputError(f"no row could be run: {next(iter(results.values()))}")
    pair = [ran[name] for name in (paper.WITHOUT_PRODUCT, paper.WITH_PRODUCT) if name in ran]
    result = Ablation(
        tuple(
            ablation.compare(x, ran[x.name], ran.get(x.baseline or ""))
            if x.name in ran
            else Row(x, not_run=str(results[x.name]))
            for x in variants
        ),
        ablation.groups(next(iter(ran.values()))),
        tuple(ablation.gaps(*pair)) if len(pair) == 2 else (),
        tuple(ablation.embeddings(list(ran.values()))),
        study.cohort.sides,
        splits,
        observed.excluded,
        study.corpus.layout == "TAUKADIAL",
        provenance(study.title, observed, job.recipe, notes, is_demo([study.corpus])),
    )
    if output is None:
        return result
    output.publish(ablation_files(result))
    return replace(result, out=output.folder)


def _run(
    recipe: Recipe, study: Study, observed: Observed, splits: Splits, job: Job
) -> Outcomes | str:
    """The outcomes of one row, or why it cannot be run."""
    for expert in recipe.experts:
        if expert not in job.recipe.experts:
            return f"--experts leaves out {expert}"
        if not any(observed.features.of(expert)):
            return _LACKING[expert]
    if recipe.loss.contrastive_weight and not contrasts_pictures(observed, recipe):
        return "the study names fewer than two pictures"
    try:
        own = under_recipe(observed, replace(job, recipe=recipe))
    except ModelUnavailableError as error:
        job.bench.progress.note(str(error))
        return f"the model {public_name(error.model)} could not be downloaded or opened"
    for each in own.excluded:
        job.bench.progress.note(f"This row fails on {each.recording}: {each.reason}")
    if own.excluded:  # Every row must be scored on the same recordings.
        return f"its features could not be extracted from {len(own.excluded):,} of the recordings"
    is_plotted = len(recipe.experts) == 1
    return run_splits(own, study.cohort.sides, splits, recipe, job.bench, keeps_hidden=is_plotted)


def _encoders(given: Mapping[str, str]) -> dict[str, str]:
    known = {name.casefold(): name for name in paper.ENCODERS}
    for name in given:
        if name.casefold() not in known:
            raise InputError(f"--encoder names '{name}': choose from {', '.join(paper.ENCODERS)}")
    return {known[name.casefold()]: model for name, model in given.items()}
