"""`evaluate`: from a corpus to a report on how well a model tells its two sides apart."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Unpack, cast

import numpy as np

from pictale.corpora.problems import some
from pictale.errors import InputError
from pictale.evaluation import splits as splitting
from pictale.evaluation.curves import curves
from pictale.evaluation.metrics import COVARIATES, Covariate, Results, measure, results
from pictale.evaluation.outcomes import Outcomes
from pictale.evaluation.population import describe
from pictale.evaluation.result import Evaluation, predictions
from pictale.model.judgement import Judgement
from pictale.model.targets import Targets
from pictale.options import Names, PathLike, StudyOptions
from pictale.pipeline.fitting import run_splits
from pictale.pipeline.job import Job, choice, choices
from pictale.pipeline.observing import Observed
from pictale.pipeline.outputs import Output
from pictale.pipeline.provenance import DEMO_STUDY, is_demo, provenance
from pictale.pipeline.saved import open_model, table_for
from pictale.pipeline.study import Study, read_table, refuse_shared_audio
from pictale.report.evaluation import evaluation_files
from pictale.report.submission import submission_files

_TRAINING_OPTIONS = ("recipe", "experts", "folds", "repeats", "epochs", "sensitivity")


@dataclass(frozen=True)
class Trial:
    """A model's outcomes, with the studies that they came from."""

    outcomes: Outcomes
    parts: Sequence[tuple[Study, Observed]]
    """The study that was tested comes last."""
    notes: Sequence[str]
    prevalence: float
    leaky: Results | None = None
    seen_in_training: int = 0
    is_synthetic: bool = False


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
        trial = _score_saved(Path(model), corpus, job, prevalence, options.get("asr"), chosen)
    else:
        study = Study.for_training(corpus, job)
        _require_covariates(study, chosen, job.recipe.training.inner_folds)
        trial = (
            _train_then_test(study, test, job)
            if test
            else cross_validate(study, job, hold_out, shows_leak)
        )
    evaluation = concluded(trial, chosen)
    if output is None:
        return evaluation
    is_challenge = trial.parts[-1][0].corpus.layout == "TAUKADIAL" and (test or model)
    submission = submission_files(evaluation.predictions) if is_challenge else {}
    output.publish(submission | evaluation_files(evaluation))
    return replace(evaluation, out=output.folder)


def demo(out: PathLike | None = "pictale-demo", **options: Unpack[StudyOptions]) -> Evaluation:
    """Evaluate the bundled synthetic study, from its audio. The score says nothing about MCI."""
    options["asr"] = options.get("asr") or "openai/whisper-base"
    return evaluate(DEMO_STUDY, out, **options)


def cross_validate(
    study: Study, job: Job, hold_out: str | None = None, shows_leak: bool = False
) -> Trial:
    table, table_notes = read_table(job, study.corpus.recordings)
    sides, recipe = study.cohort.sides, job.recipe
    column = hold_out and hold_out.strip().lower()
    if column and column != "language":  # Languages may have yet to be detected.
        listed = study.cohort.recordings
        splitting.hold_out(listed, Targets.of(listed, sides), column)
    notes = _told(job, *study.notes, *table_notes)
    observed = study.observed_for_training(job, table)
    recordings = [case.recording for case in observed.cases]
    targets = Targets.of(recordings, sides)
    if column:
        splits = splitting.hold_out(recordings, targets, column)
    else:
        splits = splitting.cross_validation(targets, recipe)
    notes += _told(job, *_remarks(observed, job, splits))
    outcomes = run_splits(observed, sides, splits, recipe, job.bench, targets)
    leaky = None
    if shows_leak:
        loose = targets.ungrouped()
        leaky_splits = splitting.cross_validation(loose, recipe)
        leaky = results(
            run_splits(observed, sides, leaky_splits, recipe, job.bench, loose).recordings
        )
    return Trial(outcomes, [(study, observed)], notes, _assumed_prevalence(targets, job), leaky)


def concluded(trial: Trial, covariates: Sequence[Covariate] = ()) -> Evaluation:
    outcomes, studies = trial.outcomes, [study for study, _ in trial.parts]
    observed = sum((each for _, each in trial.parts[1:]), trial.parts[0][1])
    tested_study, tested = trial.parts[-1]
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
        describe(tested.cases),
        describe([case for _, each in trial.parts[:-1] for case in each.cases]),
        tested_study.flow(tested),
        {case.recording.name: case.flags for case in observed.cases if case.flags},
        curves(outcomes),
        provenance(tested_study.title, observed, outcomes.recipe, trial.notes, is_synthetic),
        trial.prevalence,
        trial.seen_in_training,
    )


def _train_then_test(study: Study, test: PathLike, job: Job) -> Trial:
    sides = study.cohort.sides
    other = Study.for_testing(test, sides, job)
    people = [{each.person for each in s.cohort.recordings} for s in (study, other)]
    if both := sorted(people[0] & people[1]):
        raise InputError(
            f"{study.title} and {other.title} both have participant {some(both)}: remove them from "
            "one, or rename them if they are different people"
        )
    table, table_notes = read_table(job, study.corpus.recordings + other.corpus.recordings)
    notes = _told(job, *study.notes, *other.notes, *table_notes)
    training, testing = (
        study.observed_for_training(job, table),
        _some(other.observed(job, table), other),
    )
    observed = training + testing
    refuse_shared_audio(observed.cases)
    targets = Targets.of([case.recording for case in observed.cases], sides)
    splits = splitting.train_then_test(len(training.cases), len(testing.cases))
    notes += _told(job, *_remarks(training, job, splits))
    outcomes = run_splits(observed, sides, splits, job.recipe, job.bench, targets)
    prevalence = _assumed_prevalence(targets.take(np.arange(len(training.cases))), job)
    return Trial(outcomes, [(study, training), (other, testing)], notes, prevalence)


def _score_saved(
    folder: Path,
    corpus: PathLike,
    job: Job,
    prevalence: float | None,
    asr: str | None,
    covariates: Sequence[Covariate],
) -> Trial:
    model, job = open_model(folder, job, prevalence, asr)
    sides = replace(
        model.sides,
        positive=job.positive or model.sides.positive,
        negative=job.negative or model.sides.negative,
    )
    study = Study.for_testing(corpus, sides, job)
    _require_covariates(study, covariates)
    table, table_notes = table_for(model, job, study.corpus.recordings)
    notes = _told(job, *study.notes, *table_notes)
    observed = _some(study.observed(job, table), study)
    unlike = Counter(
        why for case in observed.cases for why in [*model.reference.objections(case)][:1]
    )
    if unlike:
        count, (example, _) = unlike.total(), unlike.most_common()[0]
        notes += _told(job, f"{count} recordings are unlike the training data. Of one: {example}.")
    judged = Judgement.merge([model.detector.judge(observed.features)], np.stack)
    splits = splitting.train_then_test(0, len(observed.cases))
    known = set(model.reference.digests)
    return Trial(
        Outcomes(observed.cases, sides, job.recipe, splits, judged, {}),
        [(study, observed)],
        notes,
        model.detector.decision.prevalence,
        seen_in_training=sum(bool(c.sound and c.sound.digest in known) for c in observed.cases),
        is_synthetic=model.is_synthetic,
    )


def _some(observed: Observed, study: Study) -> Observed:
    if not observed.cases:
        raise InputError(
            f"no recording of {study.title} can be used: {observed.excluded[0].reason}"
        )
    return observed


def _require_covariates(study: Study, names: Sequence[Covariate], inner_folds: int = 2) -> None:
    if names and inner_folds < 2:
        raise InputError("--covariates needs a recipe whose training.inner_folds is 2 or more")
    for name in names:
        if all(getattr(each, name) is None for each in study.cohort.recordings):
            raise InputError(f"--covariates names {name}, but {study.title} gives no one's {name}")


def _assumed_prevalence(training: Targets, job: Job) -> float:
    is_balanced = job.recipe.training.inner_folds == 1 and job.recipe.loss.balance
    return 0.5 if is_balanced else float(training.by_visit().positive.mean())


def _remarks(training: Observed, job: Job, splits: splitting.Splits) -> Iterator[str]:
    asked = job.recipe.validation.folds
    if splits.kind == "cross-validation" and splits.count < asked:
        yield (
            f"The smaller class has {splits.count} participants, too few for {asked} folds, so "
            f"{splits.count} folds were used."
        )
    if job.recipe.loss.contrastive_weight and len(set(training.features.pictures) - {None}) < 2:
        yield "The study names fewer than two pictures, so the contrastive loss is off."


def _told(job: Job, *notes: str) -> list[str]:
    """The notes, which the user hears at once and reads again in the report."""
    for note in notes:
        job.bench.progress.note(note)
    return list(notes)
