"""Every score of an evaluation: what `metrics.json` holds."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import TypeAdapter

from pictale.arrays import Floats, Mask
from pictale.corpora.classes import Classes
from pictale.corpora.variables import covariate
from pictale.errors import counted
from pictale.evaluation import statistics
from pictale.evaluation.baselines import as_columns, baseline
from pictale.evaluation.confounds import Shortcut, audit
from pictale.evaluation.intervals import Score
from pictale.evaluation.predictions import HeldOutPredictions
from pictale.evaluation.scorer import FEWEST_IN_SUBGROUP, Scorer, Scores
from pictale.io.results import Cell, Tabular
from pictale.model.targets import Targets
from pictale.records import Exclusion

_ALWAYS_SUBGROUPS = ("language", "sex")
_MOST_SUBGROUPS = 30


@dataclass(frozen=True)
class Counts:
    participants: int
    recordings: int
    positive: int
    """Participants with a visit in the positive class."""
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
class EstimateScores:
    name: str
    """The clinical score's column."""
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


@dataclass(frozen=True, repr=False)
class Metrics(Tabular, Results):
    """As a table, it has a row for each score of each group."""

    calibration_slope: Score
    majority: Scores
    """Of always naming the more common class, by participant."""
    subgroups: Mapping[str, Mapping[str, Results]]
    diagnoses: Mapping[str, Results]
    """Each positive label against the negative class, where there are several."""
    experts: Mapping[str, ExpertScores]
    shortcuts: Mapping[str, Shortcut]
    score: EstimateScores | None
    mmse: EstimateScores | None
    """The same, if that score is the MMSE."""
    covariates: AddedValue | None
    classes: Classes
    leaky: Results | None = None
    """With one person's recordings on both sides of the split. It is inflated."""
    excluded: tuple[Exclusion, ...] = ()
    """Recordings that could not be used."""
    set_aside: Mapping[str, int] = field(default_factory=dict)
    """How many recordings were left out by design, by reason."""
    format: int = 1

    def to_json(self) -> bytes:
        return TypeAdapter(Metrics).dump_json(
            self, indent=2, exclude_none=True, exclude={"manifest"}
        )

    @property
    def gist(self) -> str:
        auc = self.participant.auc
        people = counted(self.counts.participants, "participant")
        excluded = f"{counted(len(self.excluded), 'recording')} excluded"
        return f"AUC {auc.value:.2f} ({auc.low:.2f} to {auc.high:.2f}) in {people}, {excluded}"

    def table_rows(self) -> Iterator[dict[str, Cell]]:
        groups = {"all": {"all": self}, "diagnosis": self.diagnoses, **self.subgroups}
        for column, members in groups.items():
            for (group, each), unit in itertools.product(
                members.items(), ("participant", "recording")
            ):
                for name, score in vars(getattr(each, unit)).items():
                    yield {
                        "column": column,
                        "group": group,
                        "unit": unit,
                        "score": name,
                        **vars(score),
                    }


def compute_metrics(
    predictions: HeldOutPredictions, covariates: Sequence[str] = (), score: str = "mmse"
) -> Metrics:
    """The scores of the tested recordings that have a label. Without any, all are NaN."""
    participants = predictions.by_participant
    slope = participants.draws_of(statistics.calibration_slope, participants.log_odds)
    recordings, is_scored = predictions.by_recording, len(predictions.scored) > 0
    estimates = _estimates(predictions, score)
    return Metrics(
        **vars(results(recordings)),
        calibration_slope=participants.bootstrap.score(slope, -np.inf, np.inf),
        majority=_majority(predictions).scores(),
        subgroups={
            column: {value: _subgroup(recordings, rows) for value, rows in each.items()}
            for column, each in subgroups(predictions).items()
        },
        diagnoses={
            label: _subgroup(recordings, rows, beside=~recordings.targets.positive)
            for label, rows in _diagnoses(predictions).items()
        },
        experts={name: _expert(predictions, name) for name in predictions.recipe.experts},
        shortcuts=audit(predictions),
        score=estimates,
        mmse=estimates if score == "mmse" else None,
        classes=predictions.classes,
        covariates=_added_value(predictions, covariates) if covariates and is_scored else None,
    )


def results(recordings: Scorer) -> Results:
    return Results(_counts(recordings.targets), recordings.by_visit().scores(), recordings.scores())


def _counts(targets: Targets) -> Counts:
    people, visits = (len(np.unique(each)) for each in (targets.person, targets.visit))
    return Counts(people, len(targets), targets.people(True), targets.people(False), visits)


def _subgroup(recordings: Scorer, rows: Mask, beside: Mask | bool = False) -> Results:
    """One that is too small to score is still counted."""
    counts = _counts(recordings.targets.take(rows | beside))
    return replace(results(recordings.subgroup(rows, beside)), counts=counts)


def _diagnoses(predictions: HeldOutPredictions) -> dict[str, Mask]:
    """Where the positive class has several labels, the scored recordings with each."""
    labels = [recording.label for recording in predictions.scored_recordings]
    members = {
        name: np.array([Classes((name,), ()).of(label) is True for label in labels], dtype=bool)
        for name in predictions.classes.positive
    }
    return {name: rows for name, rows in members.items() if rows.any() and len(members) > 1}


def subgroups(predictions: HeldOutPredictions) -> dict[str, dict[str, Mask]]:
    """By column and value, which of the scored recordings belong to each subgroup."""
    recordings = predictions.scored_recordings
    asked_for = (*_ALWAYS_SUBGROUPS, *filter(None, [predictions.splits.column]))
    own_columns = [name for name, kind in predictions.columns.items() if kind == "groups"]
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


def _majority(predictions: HeldOutPredictions) -> Scorer:
    participants = predictions.by_participant
    positive = participants.targets.positive
    odds = (positive.sum() + 2e-6) / ((~positive).sum() + 1e-6)  # A tie goes to the positives.
    return participants.with_log_odds(np.full_like(participants.log_odds, np.log(odds)))


def _expert(predictions: HeldOutPredictions, name: str) -> ExpertScores:
    alone = predictions.alone[..., predictions.recipe.experts.index(name)]
    spoke = np.isfinite(alone).sum(axis=0) > 0
    scorer = predictions.by_recording.with_log_odds(np.nan_to_num(alone[:, predictions.scored]))
    scorer = scorer.subgroup(spoke[predictions.scored]).by_visit()
    abstained = int((~spoke[predictions.splits.tested]).sum())
    return ExpertScores(scorer.score("auc"), scorer.score("uar"), abstained)


def _estimates(predictions: HeldOutPredictions, name: str) -> EstimateScores | None:
    if not len(predictions.scored):
        return None
    truth = predictions.by_participant.targets.score
    errors = [
        predictions.by_visit(each) - truth
        for each in (predictions.estimate, predictions.estimate_baseline)
    ]
    known = np.isfinite(errors[0].sum(axis=0))
    if not known.any():
        return None
    scorer = predictions.by_participant.take(known)

    def root_mean_square(weights: Floats, _: Mask, repeat: Floats) -> Floats:
        return np.sqrt(statistics.mean_square(weights, repeat))

    ours, plain = (scorer.draws_of(root_mean_square, each[:, known]) for each in errors)
    score = scorer.bootstrap.score
    return EstimateScores(
        name, score(ours, 0, np.inf), score(plain, 0, np.inf), score(ours - plain, -np.inf, np.inf)
    )


def _added_value(predictions: HeldOutPredictions, names: Sequence[str]) -> AddedValue:
    columns = np.column_stack(
        [as_columns(covariate(predictions.recordings, name)) for name in names]
    )
    alone = baseline(predictions, columns, balanced=False)
    joined = baseline(predictions, columns, balanced=False, with_model=True)
    return AddedValue(
        tuple(names),
        alone.score("auc"),
        alone.score("brier"),
        joined.score("auc"),
        joined.score("brier"),
        joined.gain("auc", alone),
        joined.gain("brier", alone),
    )
