"""From recordings to what the experts are given of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pictale.case import Case
from pictale.cohort import Sides
from pictale.corpora import picture_file
from pictale.extractors import extraction
from pictale.extractors.experts import READ_WORDS, encoder_names, view_of
from pictale.extractors.inputs import Features, Input
from pictale.extractors.views import View
from pictale.model.targets import Targets
from pictale.pipeline.cases import find_cases
from pictale.pipeline.job import Job
from pictale.pipeline.listening import Need
from pictale.pipeline.workbench import Batch
from pictale.pretrained import fetch
from pictale.recipe import ExpertName
from pictale.records import Corpus, Exclusion, FeatureTable, Recording


@dataclass(frozen=True)
class Observed:
    """The recordings that could be used, with their features in the same order."""

    cases: tuple[Case, ...]
    features: Features
    excluded: tuple[Exclusion, ...]
    table_columns: tuple[str, ...] = ()
    """Those of the user's own feature table."""

    @property
    def recordings(self) -> list[Recording]:
        return [case.recording for case in self.cases]

    def targets(self, sides: Sides) -> Targets:
        return Targets.of(self.recordings, sides)

    def __add__(self, other: "Observed") -> "Observed":
        ours, theirs = self.features, other.features
        features = Features(
            {name: ours.of(name) + theirs.of(name) for name in ours.inputs},
            ours.languages + theirs.languages,
            ours.pictures + theirs.pictures,
        )
        cases, excluded = self.cases + other.cases, self.excluded + other.excluded
        return Observed(cases, features, excluded, self.table_columns)


def observe(
    corpus: Corpus, recordings: Sequence[Recording], job: Job, table: FeatureTable | None = None
) -> Observed:
    """Hear the recordings and extract their features. A bad one is excluded, with the reason."""
    recordings = as_read(recordings, job)
    for name in encoder_names(recordings, job.recipe):
        fetch(name)  # Not after hours of transcription.
    need: Need = "language" if READ_WORDS.isdisjoint(job.recipe.experts) else "words"
    found = find_cases(recordings, job, need, with_sound=True)
    rows = table.rows if table else {}
    cases = {
        name: replace(
            case,
            recording=replace(case.recording, image=picture_file(corpus, case.recording)),
            row=rows.get(name, ()),
        )
        for name, case in found.done.items()
    }
    observed = _featured(replace(found, done=cases), job)
    return replace(observed, table_columns=table.columns if table else ())


def as_read(recordings: Sequence[Recording], job: Job) -> tuple[Recording, ...]:
    """The recordings, less the files that the job will not open."""
    if job.recipe.experts != ("table",):
        return job.as_asked(recordings)
    return tuple(
        replace(each, audio=None, transcript=None, speakers=None, image=None)
        for each in job.as_asked(recordings)
    )


def under_recipe(observed: Observed, job: Job) -> Observed:
    """The same cases, with the features that another recipe takes of them, and its failures."""
    cases = {case.recording.name: case for case in observed.cases}
    found = {name: expert_inputs(name, cases, job) for name in job.recipe.experts}
    inputs = {name: tuple(map(each.done.get, cases)) for name, each in found.items()}
    failed = tuple(each for batch in found.values() for each in batch.failed)
    return replace(observed, features=replace(observed.features, inputs=inputs), excluded=failed)


def _featured(found: Batch[Case], job: Job) -> Observed:
    """The features of cases that have been heard, under the job's recipe."""
    batches = {name: expert_inputs(name, found.done, job) for name in job.recipe.experts}
    reasons = {each.recording: each.reason for batch in batches.values() for each in batch.failed}
    # A picture says nothing about a person, so it is no input by itself.
    telling = [
        batch.done for name, batch in batches.items() if name != "image" or len(batches) == 1
    ]
    for name, case in found.done.items():
        if not any(inputs.get(name) for inputs in telling):
            reasons.setdefault(name, f"no expert has an input: {', '.join(_lacks(case, job))}")
    cases = tuple(case for name, case in found.done.items() if name not in reasons)
    features = Features(
        {
            expert: tuple(batch.done.get(case.recording.name) for case in cases)
            for expert, batch in batches.items()
        },
        tuple(case.recording.language for case in cases),
        tuple(case.recording.stimulus for case in cases),
    )
    return Observed(
        cases, features, found.failed + tuple(map(Exclusion, reasons, reasons.values()))
    )


def expert_inputs(expert: ExpertName, cases: Mapping[str, Case], job: Job) -> Batch[Input | None]:
    """One expert's inputs. Recordings that share a view, as of a picture, share one input."""
    if expert == "table":
        rows = {name: np.array(case.row) for name, case in cases.items()}
        return Batch(
            {name: Input(row) for name, row in rows.items() if not np.isnan(row).all()}, ()
        )
    views = {
        name: view for name, case in cases.items() if (view := view_of(expert, case, job.recipe))
    }
    first: dict[View, str] = {view: name for name, view in reversed(views.items())}
    task: Callable[[View], Input | None] = partial(
        extraction.extract,
        fine_tune=job.recipe.training.fine_tune,
        cache=job.bench.cache,
        device=job.bench.device,
    )
    batch = job.bench.map(f"Features: {expert}", task, {name: view for view, name in first.items()})
    reasons = {each.recording: each.reason for each in batch.failed}
    owners = {name: first[view] for name, view in views.items()}
    return Batch(
        {name: batch.done[owner] for name, owner in owners.items() if owner in batch.done},
        tuple(
            Exclusion(name, reasons[owner]) for name, owner in owners.items() if owner in reasons
        ),
    )


def _lacks(case: Case, job: Job) -> Iterator[str]:
    experts = set(job.recipe.experts)
    if experts & {"speech", "acoustic"}:
        yield "the audio is silent or too short" if case.recording.audio else "there is no audio"
    if experts & READ_WORDS:
        yield "there are no words"
    if job.table:
        yield f"{job.table.name} has no values for it"
    if experts == {"image"}:
        yield "there is no picture file"
