"""The ways to test a model: across folds, on another corpus, or as it was saved."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from pictale.case import owners, telling_digests
from pictale.corpora.layouts import share_people
from pictale.corpora.problems import some
from pictale.errors import InputError
from pictale.evaluation import splits as splitting
from pictale.evaluation.metrics import Covariate, Results, results
from pictale.evaluation.outcomes import Outcomes
from pictale.evaluation.result import Overlap
from pictale.model.decision import assumed_prevalence
from pictale.model.judgement import Judgement
from pictale.model.targets import Targets
from pictale.options import PathLike
from pictale.pipeline.fitting import run_splits
from pictale.pipeline.job import Job
from pictale.pipeline.observing import Observed
from pictale.pipeline.provenance import Notes
from pictale.pipeline.saved import open_model
from pictale.pipeline.study import Study, refuse_shared_audio
from pictale.pipeline.user_table import read_table, table_for
from pictale.records import Problem
from pictale.spelling import fold

_MOST_WARNINGS = 10
_FEW_A_FOLD = 5


@dataclass(frozen=True)
class Trial:
    """A model's outcomes, with the study that it was tested on."""

    outcomes: Outcomes
    study: Study
    tested: Observed
    notes: Notes
    prevalence: float
    leaky: Results | None = None
    trained_on: tuple[Study, Observed] | None = None
    """Where that is another study."""
    overlap: Overlap = field(default_factory=Overlap)
    is_synthetic: bool = False


def prepare(
    study: Study, job: Job, hold_out: str | None
) -> tuple[Observed, splitting.Splits, list[str | Problem]]:
    """A study's features and folds, and what its reader should note."""
    table, table_notes = read_table(job.table, [study.corpus])
    names = {fold(header): name for name, header in study.corpus.headers.items()}
    sides, column = study.cohort.sides, hold_out and names.get(fold(hold_out), fold(hold_out))
    if column and column != "language":  # Refused early, unless it has yet to be detected.
        listed = study.cohort.recordings
        splitting.hold_out(listed, Targets.of(listed, sides), column)
    notes = _told(job, *study.notes, *table_notes)
    observed = study.observed_for_training(job, table)
    if column:
        splits = splitting.hold_out(observed.recordings, observed.targets(sides), column)
    else:
        splits = splitting.cross_validation(observed.targets(sides), job.recipe)
    return observed, splits, notes + _told(job, *_remarks(observed, job, splits))


def cross_validate(
    study: Study, job: Job, hold_out: str | None = None, shows_leak: bool = False
) -> Trial:
    observed, splits, notes = prepare(study, job, hold_out)
    sides, recipe = study.cohort.sides, job.recipe
    people = len({each.person for each in observed.recordings})
    if not hold_out and people * splits.repeats < _FEW_A_FOLD * splits.count:
        few = "Each fold tests few people, so the AUC rests on few pairs of them."
        notes += _told(job, f"{few} --repeats 5 gives a steadier value.")
    outcomes = run_splits(observed, sides, splits, recipe, job.bench)
    leaky = None
    if shows_leak:
        loose = outcomes.targets.ungrouped()
        leaky_splits = splitting.cross_validation(loose, recipe)
        leaky = results(
            run_splits(observed, sides, leaky_splits, recipe, job.bench, loose).recordings
        )
    prevalence = assumed_prevalence(outcomes.targets, recipe)
    return Trial(outcomes, study, observed, notes, prevalence, leaky)


def train_then_test(study: Study, test: PathLike, job: Job) -> Trial:
    sides = study.cohort.sides
    other = Study.for_testing(test, sides, job)
    people = [{each.person for each in s.cohort.recordings} for s in (study, other)]
    if both := sorted(people[0] & people[1]):
        raise InputError(
            f"{study.title} and {other.title} both have participant {some(both)}: remove them from "
            "one, or rename them if they are different people"
        )
    table, table_notes = read_table(job.table, [study.corpus, other.corpus])
    notes = _told(job, *study.notes, *other.notes, *table_notes)
    training = study.observed_for_training(job, table)
    testing = other.observed_for_testing(job, table)
    observed = training + testing
    refuse_shared_audio(observed.cases)
    splits = splitting.train_then_test(len(training.cases), len(testing.cases))
    notes += _told(job, *_remarks(training, job, splits))
    outcomes = run_splits(observed, sides, splits, job.recipe, job.bench)
    prevalence = assumed_prevalence(training.targets(sides), job.recipe)
    languages, digests = training.features.languages, telling_digests(training.cases)
    overlap = _overlap(other, testing, study.corpus.layout, languages, digests)
    return Trial(
        outcomes,
        other,
        testing,
        notes,
        prevalence,
        trained_on=(study, training),
        overlap=overlap,
    )


def score_saved(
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
    if True in map(model.sides.of, sides.negative) or False in map(model.sides.of, sides.positive):
        raise InputError(
            f"the model tells {model.sides.positive_name} (--positive) from "
            f"{model.sides.negative_name} (--negative): a label cannot change sides"
        )
    study = Study.for_testing(corpus, sides, job)
    sides, reference = study.cohort.sides, model.reference
    require_covariates(study, covariates)
    table, table_notes = table_for(model, job.table, study.corpus)
    notes = _told(job, *study.notes, *table_notes)
    observed = study.observed_for_testing(job, table)
    unlike = Counter(why for case in observed.cases for why in [*reference.objections(case)][:1])
    if unlike:
        count, (example, _) = unlike.total(), unlike.most_common()[0]
        notes += _told(job, f"{count} recordings are unlike the training data. Of one: {example}.")
    judged = Judgement.merge([model.detector.judge(observed.features)], np.stack)
    splits = splitting.train_then_test(0, len(observed.cases))
    return Trial(
        Outcomes(observed.cases, sides, job.recipe, splits, judged),
        study,
        observed,
        notes,
        model.detector.decision.prevalence,
        overlap=_overlap(study, observed, reference.layout, reference.languages, reference.digests),
        is_synthetic=model.is_synthetic,
    )


def _overlap(
    study: Study,
    tested: Observed,
    layout: str | None,
    languages: Iterable[str | None],
    digests: Iterable[str],
) -> Overlap:
    """What the tested recordings share with training data of this layout, languages and digests."""
    known, own = set(digests), study.corpus.layout
    related = share_people(layout, own, set(languages) & set(tested.features.languages))
    return Overlap(
        sum(not case.digests.isdisjoint(known) for case in tested.cases),
        (layout, own) if layout and related else None,
        sum(not case.digests for case in tested.cases),
    )


def require_covariates(study: Study, names: Sequence[Covariate], inner_folds: int = 2) -> None:
    if names and inner_folds < 2:
        raise InputError("--covariates needs a recipe whose training.inner_folds is 2 or more")
    for name in names:
        if all(getattr(each, name) is None for each in study.cohort.recordings):
            raise InputError(f"--covariates names {name}, but {study.title} gives no one's {name}")


def _remarks(training: Observed, job: Job, splits: splitting.Splits) -> Iterator[str | Problem]:
    asked = job.recipe.validation.folds
    if splits.kind == "cross-validation" and splits.count < asked:
        yield (
            f"The smaller class has {splits.count} participants, too few for {asked} folds, so "
            f"{splits.count} folds were used."
        )
    if job.recipe.loss.contrastive_weight and len(set(training.features.pictures) - {None}) < 2:
        yield "The study names fewer than two pictures, so the contrastive loss is off."
    # More than two people with the same words have read them aloud.
    shared = (list(each.values()) for each in owners(training.cases).values() if len(each) == 2)
    for one, other in {(a.recording.name, b.recording.name): (a, b) for a, b in shared}.values():
        gist = "two participants have the same words or values, which inflates the score if copied"
        names = f"{one.recording.name} ({one.recording.origin}) and {other.recording.name}"
        yield Problem(other.recording.origin, f"{gist}: {names}", False, gist)


def _told(job: Job, *notes: str | Problem) -> list[str | Problem]:
    """The notes, which the user hears at once and reads again in the results."""
    for note in notes[:_MOST_WARNINGS]:
        job.bench.progress.note(str(note))
    if more := len(notes[_MOST_WARNINGS:]):
        job.bench.progress.note(f"There are {more:,} more warnings: `pictale check` lists them.")
    return list(notes)
