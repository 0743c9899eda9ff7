"""Every score of an evaluation: what `metrics.json` holds."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import numpy as np
from pydantic import TypeAdapter

from pictale.cohort import Sides
from pictale.evaluation import statistics
from pictale.evaluation.baselines import as_columns, baseline
from pictale.evaluation.intervals import Score
from pictale.evaluation.outcomes import Outcomes
from pictale.evaluation.panel import FEWEST_IN_SUBGROUP, Panel, Scores
from pictale.evaluation.shortcuts import Shortcut, audit
from pictale.model.targets import Floats, Mask, Targets
from pictale.recipe import ExpertName
from pictale.records import Exclusion

Covariate = Literal["age", "sex", "education", "mmse"]
COVARIATES: tuple[Covariate, ...] = get_args(Covariate)

_ALWAYS_SUBGROUPS = ("language", "sex")
_MOST_SUBGROUPS = 30


@dataclass(frozen=True)
class Counts:
    participants: int
    recordings: int
    positive: int
    """Participants with a visit on the positive side."""
    negative: int
    visits: int
    """What a score by participant counts. With `--visits all`, a person may have several."""

    @property
    def has_later_visits(self) -> bool:
        return self.visits > self.participants


@dataclass(frozen=True)
class Results:
    counts: Counts
    participant: Scores
    recording: Scores


@dataclass(frozen=True)
class ExpertScores:
    """By participant, among those for whom the expert had an input."""

    auc: Score
    uar: Score
    abstained: int
    """On how many recordings."""


@dataclass(frozen=True)
class MmseScores:
    rmse: Score
    baseline_rmse: Score
    """Of predicting the training mean."""
    rmse_change: Score


@dataclass(frozen=True)
class AddedValue:
    """Whether speech adds anything to some covariates, by participant."""

    names: tuple[str, ...]
    auc: Score
    brier: Score
    auc_with_speech: Score
    brier_with_speech: Score
    auc_change: Score
    brier_change: Score


@dataclass(frozen=True)
class Metrics(Results):
    calibration_slope: Score
    majority: Scores
    """Of always naming the more common class, by participant."""
    subgroups: Mapping[str, Mapping[str, Results]]
    diagnoses: Mapping[str, Results]
    """Each positive label against the negative side, where there are several."""
    experts: Mapping[ExpertName, ExpertScores]
    shortcuts: Mapping[str, Shortcut]
    mmse: MmseScores | None
    covariates: AddedValue | None
    leaky: Results | None = None
    """With one person's recordings on both sides of the split. It is inflated."""
    excluded: tuple[Exclusion, ...] = ()
    """Recordings that could not be used."""
    set_aside: Mapping[str, int] = field(default_factory=dict)
    """How many recordings were left out by design, by reason."""
    format: int = 1

    def to_json(self) -> bytes:
        return TypeAdapter(Metrics).dump_json(self, indent=2, exclude_none=True)


def measure(outcomes: Outcomes, covariates: Sequence[Covariate] = ()) -> Metrics:
    """The scores of the tested recordings that have a label. Without any, all are NaN."""
    participants = outcomes.participants
    slope = participants.draws_of(statistics.calibration_slope, participants.log_odds)
    recordings, is_scored = outcomes.recordings, len(outcomes.scored) > 0
    return Metrics(
        **vars(results(recordings)),
        calibration_slope=participants.bootstrap.score(slope, -np.inf, np.inf),
        majority=_majority(outcomes).scores(),
        subgroups={
            column: {value: _subgroup(recordings, rows) for value, rows in each.items()}
            for column, each in subgroups(outcomes).items()
        },
        diagnoses={
            label: _subgroup(recordings, rows, beside=~recordings.targets.positive)
            for label, rows in _diagnoses(outcomes).items()
        },
        experts={name: _expert(outcomes, name) for name in outcomes.recipe.experts},
        shortcuts=audit(outcomes),
        mmse=_mmse(outcomes),
        covariates=_added_value(outcomes, covariates) if covariates and is_scored else None,
    )


def results(recordings: Panel) -> Results:
    return Results(_counts(recordings.targets), recordings.by_visit().scores(), recordings.scores())


def _counts(targets: Targets) -> Counts:
    people, visits = (len(np.unique(each)) for each in (targets.person, targets.visit))
    return Counts(people, len(targets), targets.people(True), targets.people(False), visits)


def _subgroup(recordings: Panel, rows: Mask, beside: Mask | bool = False) -> Results:
    """One that is too small to score is still counted."""
    counts = _counts(recordings.targets.take(rows | beside))
    return replace(results(recordings.subgroup(rows, beside)), counts=counts)


def _diagnoses(outcomes: Outcomes) -> dict[str, Mask]:
    """Where the positive side has several labels, the scored cases with each."""
    labels = [case.recording.label for case in outcomes.scored_cases]
    members = {
        name: np.array([Sides((name,), ()).of(label) is True for label in labels], dtype=bool)
        for name in outcomes.sides.positive
    }
    return {name: rows for name, rows in members.items() if rows.any() and len(members) > 1}


def subgroups(outcomes: Outcomes) -> dict[str, dict[str, Mask]]:
    """By column and value, which of the scored cases belong to each subgroup."""
    recordings = [case.recording for case in outcomes.scored_cases]
    asked_for = (*_ALWAYS_SUBGROUPS, *filter(None, [outcomes.splits.column]))
    own_columns = [name for name, kind in outcomes.columns.items() if kind == "groups"]
    groups = {}
    for column in dict.fromkeys([*asked_for, *own_columns]):
        values = [each.group(column) for each in recordings]
        members = {(value, each.person) for value, each in zip(values, recordings, strict=True)}
        sizes = Counter(value for value, _ in members if value)
        if sizes and (column in asked_for or _names_groups(sizes.values())):
            groups[column] = {value: np.array(values) == value for value in sorted(sizes)}
    return groups


def _names_groups(sizes: Iterable[int]) -> bool:
    sizes = list(sizes)
    return 2 <= len(sizes) <= _MOST_SUBGROUPS and sum(sizes) >= FEWEST_IN_SUBGROUP * len(sizes)


def _majority(outcomes: Outcomes) -> Panel:
    participants = outcomes.participants
    positive = participants.targets.positive
    odds = (positive.sum() + 2e-6) / ((~positive).sum() + 1e-6)  # A tie goes to the positives.
    return participants.judged(np.full_like(participants.log_odds, np.log(odds)))


def _expert(outcomes: Outcomes, name: ExpertName) -> ExpertScores:
    alone = outcomes.judgement.alone[..., outcomes.recipe.experts.index(name)]
    spoke = np.isfinite(alone).sum(axis=0) > 0
    panel = outcomes.recordings.judged(np.nan_to_num(alone[:, outcomes.scored]))
    panel = panel.subgroup(spoke[outcomes.scored]).by_visit()
    abstained = int((~spoke[outcomes.splits.tested]).sum())
    return ExpertScores(panel.score("auc"), panel.score("uar"), abstained)


def _mmse(outcomes: Outcomes) -> MmseScores | None:
    if not len(outcomes.scored):
        return None
    judgement, truth = outcomes.judgement, outcomes.participants.targets.mmse
    errors = [outcomes.by_visit(each) - truth for each in (judgement.mmse, judgement.mmse_baseline)]
    known = np.isfinite(errors[0].sum(axis=0))
    if not known.any():
        return None
    panel = outcomes.participants.take(known)

    def root_mean_square(weights: Floats, _: Mask, repeat: Floats) -> Floats:
        return np.sqrt(statistics.mean_square(weights, repeat))

    ours, plain = (panel.draws_of(root_mean_square, each[:, known]) for each in errors)
    score = panel.bootstrap.score
    return MmseScores(score(ours, 0, 30), score(plain, 0, 30), score(ours - plain, -30, 30))


def _added_value(outcomes: Outcomes, names: Sequence[Covariate]) -> AddedValue:
    columns = np.column_stack(
        [as_columns([getattr(case.recording, name) for case in outcomes.cases]) for name in names]
    )
    alone = baseline(outcomes, columns, balanced=False)
    joined = baseline(outcomes, columns, balanced=False, with_model=True)
    return AddedValue(
        tuple(names),
        alone.score("auc"),
        alone.score("brier"),
        joined.score("auc"),
        joined.score("brier"),
        joined.gain("auc", alone),
        joined.gain("brier", alone),
    )
