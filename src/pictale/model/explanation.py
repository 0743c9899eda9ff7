"""A saved model's results for new people, with what each rests on."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from pictale.arrays import Floats
from pictale.corpora.classes import Classes
from pictale.errors import counted
from pictale.extractors.content import mentions
from pictale.extractors.dataset import Dataset
from pictale.extractors.protocol import Marker
from pictale.io.results import Cell, Rows, Tabular, manifest_cells
from pictale.model.predictions import Estimated, Predictions
from pictale.model.profile import Credentials, Direction, Range
from pictale.model.provenance import Provenance
from pictale.recipe import JOINT
from pictale.records import (
    ContentTable,
    ContentUnit,
    Corpus,
    Exclusion,
    Recording,
    Transcript,
    grouped,
)
from pictale.spans import Flag

if TYPE_CHECKING:
    from pictale.model.storage import Model

_CLOSE = 0.4
"""In log-odds: ten points either side of a threshold of 50%."""


@dataclass(frozen=True)
class RecordingResult(Estimated):
    recording: str
    participant: str | None
    visit: str | None
    probability: float
    predicted: str | None
    """None where the recording is too unlike the training data."""
    out_of_distribution: tuple[str, ...]
    """Why there is no verdict."""
    picture: str | None
    evidence: float
    """In log-odds, above zero towards the positive class."""
    flags: tuple[Flag, ...]
    best_guess: tuple[str, float | None]
    """The class and the MMSE, verdict or none, for a challenge that takes no blank."""
    transcript: Transcript | None = field(repr=False)
    image: Path | None = field(repr=False)
    content: ContentTable | None = field(repr=False)
    mentions: tuple[ContentUnit, ...] = field(repr=False)
    """The content units, in the order of speaking."""


@dataclass(frozen=True)
class MarkerReading:
    marker: Marker
    value: float
    controls: Range | None
    """Among the training controls of the same language."""
    direction: Direction = None
    """Where the training patients' values lay."""


@dataclass(frozen=True)
class ParticipantResult(Estimated):
    """One person at one visit. It rests on their recordings that have a verdict."""

    participant: str
    visit: str | None
    recordings: tuple[RecordingResult, ...] = field(repr=False)
    cautions: tuple[str, ...] = ()
    probability: float | None = None
    predicted: str | None = None
    evidence: tuple[tuple[str, float], ...] = ()
    """What each expert added to the log-odds."""
    markers: tuple[MarkerReading, ...] = field(default=(), repr=False)
    excluded: tuple[Exclusion, ...] = ()
    """Their recordings at this visit that could not be used at all."""
    visit_order: float = field(default=0.0, repr=False)
    is_close: bool = False
    """Whether it lies so near the threshold that the verdict could easily have been the other."""

    @property
    def out_of_distribution(self) -> tuple[str, ...]:
        reasons = dict.fromkeys(why for each in self.recordings for why in each.out_of_distribution)
        return tuple(reasons) if self.recordings else ("no recording could be used",)

    @property
    def all_cautions(self) -> list[str]:
        lost = (
            f"{each.recording} could not be used, and is not counted." for each in self.excluded
        )
        return [*lost, *self.cautions]


@dataclass(frozen=True, repr=False)
class Prediction(Tabular):
    """As a table, it has a row for each participant and visit."""

    recordings: tuple[RecordingResult, ...]
    participants: tuple[ParticipantResult, ...]
    excluded: tuple[Exclusion, ...]
    classes: Classes
    prevalence: float
    """The share of positives that the probabilities assume."""
    threshold: float
    """The probability above which the verdict is positive."""
    provenance: Provenance
    model_name: str
    credentials: Credentials
    prior: float
    """The log-odds before any evidence."""
    out: Path | None = None

    @property
    def gist(self) -> str:
        recordings = counted(len(self.recordings), "recording")
        return f"{self.classes}, for {recordings}, {len(self.excluded)} excluded"

    def table_rows(self) -> Iterator[dict[str, Cell]]:
        for each in self.participants:
            yield _row(each) | {
                "cautions": " ".join(each.all_cautions),
                "recordings": len(each.recordings),
            }

    @property
    def returning(self) -> dict[str, list[ParticipantResult]]:
        """The visits, in order, of each person who has several."""
        people: dict[str, list[ParticipantResult]] = {}
        for each in sorted(self.participants, key=lambda result: result.visit_order):
            people.setdefault(each.participant, []).append(each)
        return {person: own for person, own in people.items() if own[1:]}

    def by_recording(self) -> Rows:
        rows = [{"recording": each.recording} | _row(each) for each in self.recordings]
        return Rows(rows, self.gist, manifest=self.manifest)

    def _joined(self) -> Iterator[Mapping[str, Cell]]:
        """What all the recordings of a visit have in common."""
        for each in self.participants:
            names = [x.recording for x in each.recordings] + [x.recording for x in each.excluded]
            first, *others = (self.manifest[name] for name in names)
            yield {
                k: x if all(x == other[k] for other in others) else None for k, x in first.items()
            }


def explain(model: "Model", corpus: Corpus, dataset: Dataset, provenance: Provenance) -> Prediction:
    """Predict each recording of a corpus's dataset, and each participant's visit."""
    detector = model.detector
    predictions, markers = (
        detector.predict(dataset.features),
        detector.preprocessor.markers(dataset.features),
    )
    recordings = [
        _recording(model, each, predictions, row) for row, each in enumerate(dataset.recordings)
    ]
    rows = {each.name: row for row, each in enumerate(dataset.recordings)}
    lost = {each.recording: each for each in dataset.excluded}
    listed = (each for each in corpus.recordings if each.name in rows or each.participant)
    participants = []
    for (person, visit), own in grouped(listed, lambda each: (each.person, each.visit)).items():
        found = [rows[each.name] for each in own if each.name in rows]
        excluded = tuple(lost[each.name] for each in own if each.name not in rows)
        result = ParticipantResult(
            person,
            visit,
            tuple(recordings[x] for x in found),
            excluded=excluded,
            score=model.score,
            visit_order=own[0].visit_order,
        )
        if usable := {x: dataset.recordings[x] for x in found if recordings[x].predicted}:
            result = _with_verdict(result, model, usable, predictions, markers)
        participants.append(result)
    return Prediction(
        tuple(recordings),
        tuple(participants),
        dataset.excluded,
        model.classes,
        detector.decision.prevalence,
        float(expit(detector.decision.threshold)),
        provenance,
        model.name,
        model.credentials,
        detector.decision.prior,
        manifest=manifest_cells(corpus, dataset.recordings),
    )


def _recording(
    model: "Model", recording: Recording, predictions: Predictions, row: int
) -> RecordingResult:
    log_odds, reasons = (
        predictions.log_odds[row],
        tuple(model.profile.out_of_distribution(recording)),
    )
    guess = (
        model.classes.name(log_odds > predictions.threshold[row]),
        _mean([predictions.estimate[row]]),
    )
    transcript, content = recording.transcript, recording.content
    return RecordingResult(
        recording.name,
        recording.participant,
        recording.visit,
        float(expit(log_odds)),
        None if reasons else guess[0],
        reasons,
        recording.picture,
        float(np.nansum(predictions.evidence[row])),
        recording.flags,
        (guess[0], guess[1] if model.score == "mmse" else None),
        transcript,
        recording.image,
        content,
        tuple(mentions(transcript, content)) if transcript and content else (),
        score=model.score,
        estimate=None if reasons else guess[1],
    )


def _with_verdict(
    result: ParticipantResult,
    model: "Model",
    usable: Mapping[int, Recording],
    predictions: Predictions,
    markers: Mapping[Marker, Floats],
) -> ParticipantResult:
    """`usable` holds the recordings that count, by their row in the other two."""
    rows, experts = list(usable), model.detector.recipe.experts
    cautions = [why for each in usable.values() for why in model.profile.cautions(each)]
    silent = np.array(experts)[np.isnan(predictions.alone[rows]).all(axis=0)]
    cautions += [*(f"The {name} expert had no input." for name in silent), *model.changes]
    cautions += filter(None, [model.scope])
    log_odds = predictions.log_odds[rows].mean()
    shares = zip((*experts, JOINT), predictions.evidence[rows].T, strict=True)
    language = usable[rows[0]].language or ""
    ranges = model.profile.control_markers.get(language, {})
    directions = model.profile.directions.get(language, {})
    return replace(
        result,
        cautions=tuple(dict.fromkeys(cautions)),
        probability=float(expit(log_odds)),
        predicted=model.classes.name(log_odds > predictions.threshold[rows[0]]),
        is_close=bool(abs(log_odds - predictions.threshold[rows[0]]) < _CLOSE),
        estimate=_mean(predictions.estimate[rows]),
        evidence=tuple(
            (name, float(np.nan_to_num(x).mean())) for name, x in shares if _mean(x) is not None
        ),
        markers=tuple(
            MarkerReading(marker, value, ranges.get(marker.name), directions.get(marker.name))
            for marker, values in markers.items()
            if (value := _mean(values[rows])) is not None
        ),
    )


def _row(result: RecordingResult | ParticipantResult) -> dict[str, Cell]:
    names = ("participant", "visit", "probability", "predicted")
    why = "" if result.predicted else "; ".join(result.out_of_distribution)
    return (
        {name: getattr(result, name) for name in names}
        | result.estimate_cell
        | {"no_verdict_because": why}
    )


def _mean(values: Iterable[float]) -> float | None:
    known = [value for value in values if not np.isnan(value)]
    return float(np.mean(known)) if known else None
