"""`evaluate`: from a corpus to a report on how well a model tells its two sides apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, Unpack, cast

from pictale.case import Case
from pictale.errors import InputError
from pictale.evaluation.curves import curves
from pictale.evaluation.metrics import COVARIATES, Covariate, measure
from pictale.evaluation.population import describe
from pictale.evaluation.result import Evaluation, predictions
from pictale.options import Names, PathLike, StudyOptions
from pictale.pipeline.job import Job, choice, choices
from pictale.pipeline.outputs import Output
from pictale.pipeline.provenance import DEMO_STUDY, is_demo, provenance
from pictale.pipeline.study import Study
from pictale.pipeline.trials import (
    Trial,
    cross_validate,
    require_covariates,
    score_saved,
    train_then_test,
)
from pictale.report.evaluation import evaluation_files
from pictale.report.submission import submission_files

_TRAINING_OPTIONS = ("recipe", "experts", "folds", "repeats", "epochs", "sensitivity")


def evaluate(
    corpus: PathLike,
    out: PathLike | None = None,
    *,
    test: PathLike | None = None,
    model: PathLike | None = None,
    split: Literal["participant", "recording"] = "participant",
    hold_out: str | None = None,
    covariates: Names | None = None,
    prevalence: float | None = None,
    **options: Unpack[StudyOptions],
) -> Evaluation:
    """Cross-validate a recipe on `corpus`, and write the report and its files to `out`.

    With `test`, train on the corpus and score that one. With `model`, score a saved model on it.
    """
    job = Job.of(options, StudyOptions)
    shows_leak = choice("--split", split, ("participant", "recording")) == "recording"
    ways = {"--test": test, "--model": model, "--hold-out": hold_out, "--split": shows_leak}
    if len(asked := [option for option, value in ways.items() if value]) > 1:
        raise InputError(f"{' and '.join(asked)} are different ways to test: choose one")
    if prevalence is not None and not model:
        raise InputError("--prevalence moves a saved model to a new clinic: it needs --model")
    if model and (unused := [name for name in _TRAINING_OPTIONS if options.get(name) is not None]):
        raise InputError(f"--model trains nothing, so it takes no --{unused[0]}")
    chosen = cast(
        Sequence[Covariate], choices("--covariates", covariates, COVARIATES) if covariates else ()
    )
    output = Output(Path(out), "evaluate") if out else None
    if output:
        output.reserve(["metrics.json", "predictions.csv", "report.html"])
    if model:
        trial = score_saved(Path(model), corpus, job, prevalence, options.get("asr"), chosen)
    else:
        study = Study.for_training(corpus, job)
        require_covariates(study, chosen, job.recipe.training.inner_folds)
        trial = (
            train_then_test(study, test, job)
            if test
            else cross_validate(study, job, hold_out, shows_leak)
        )
    evaluation = concluded(trial, chosen)
    if output is None:
        return evaluation
    is_challenge = trial.study.corpus.layout == "TAUKADIAL" and (test or model)
    answers = ((x.recording, x.predicted, x.mmse_estimate) for x in evaluation.predictions)
    submission = submission_files(answers) if is_challenge else {}
    output.publish(submission | evaluation_files(evaluation))
    return replace(evaluation, out=output.folder)


def demo(out: PathLike | None = "pictale-demo", **options: Unpack[StudyOptions]) -> Evaluation:
    """Evaluate the bundled synthetic study, from its audio. The score says nothing about MCI."""
    options["asr"] = options.get("asr") or "openai/whisper-base"
    return evaluate(DEMO_STUDY, out, **options)


def concluded(trial: Trial, covariates: Sequence[Covariate] = ()) -> Evaluation:
    outcomes, studies, observed = trial.outcomes, [trial.study], trial.tested
    trained_only: Sequence[Case] = ()
    if trial.trained_on:
        study, training = trial.trained_on
        studies, observed, trained_only = [study, *studies], training + observed, training.cases
    metrics = replace(
        measure(outcomes, covariates),
        leaky=trial.leaky,
        excluded=observed.excluded,
        set_aside=dict(sum((study.set_aside() for study in studies), Counter[str]())),
    )
    is_synthetic = trial.is_synthetic or is_demo(study.corpus for study in studies)
    return Evaluation(
        metrics,
        predictions(outcomes),
        outcomes.sides,
        outcomes.splits,
        describe(trial.tested.cases),
        describe(trained_only),
        trial.study.flow(trial.tested),
        {case.recording.name: case.flags for case in observed.cases if case.flags},
        curves(outcomes),
        provenance(trial.study.title, observed, outcomes.recipe, trial.notes, is_synthetic),
        trial.prevalence,
        outcomes.columns,
        outcomes.participants.unpaired(),
        trial.overlap,
    )
