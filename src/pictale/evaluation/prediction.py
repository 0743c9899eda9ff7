"""A model's results for new people, with what each rests on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from pictale.case import Case
from pictale.cohort import Sides
from pictale.evaluation.result import Provenance
from pictale.extractors.markers import CONTENT_MARKER, MARKERS, Marker
from pictale.model.judgement import Judgement
from pictale.model.reference import Range, Reference
from pictale.model.targets import Floats
from pictale.recipe import JOINT
from pictale.records import Exclusion, Recording
from pictale.transcript import Flag, Transcript


@dataclass(frozen=True)
class RecordingResult:
    recording: str
    participant: str | None
    visit: str | None
    probability: float
    predicted: str | None
    """None where the recording is too unlike the training data."""
    mmse_estimate: float | None
    objections: tuple[str, ...]
    """Why there is no verdict."""
    picture: str | None
    evidence: float
    """In log-odds, above zero towards the positive side."""
    transcript: Transcript | None
    flags: tuple[Flag, ...]
    best_guess: tuple[str, float | None]
    """The side and the MMSE, whatever the objections, for a challenge that takes no blank."""


@dataclass(frozen=True)
class MarkerReading:
    marker: Marker
    value: float
    controls: Range | None
    """Among the training controls of the same language."""


@dataclass(frozen=True)
class ParticipantResult:
    """One person at one visit. It rests on their recordings that drew no objection."""

    participant: str
    visit: str | None
    recordings: tuple[RecordingResult, ...]
    cautions: tuple[str, ...]
    probability: float | None = None
    predicted: str | None = None
    mmse_estimate: float | None = None
    evidence: tuple[tuple[str, float], ...] = ()
    """What each expert added to the log-odds."""
    markers: tuple[MarkerReading, ...] = ()
    excluded: tuple[Exclusion, ...] = ()
    """Their recordings at this visit that could not be used at all."""

    @property
    def objections(self) -> tuple[str, ...]:
        reasons = dict.fromkeys(why for each in self.recordings for why in each.objections)
        return tuple(reasons) if self.recordings else ("no recording could be used",)


@dataclass(frozen=True)
class Prediction:
    recordings: tuple[RecordingResult, ...]
    participants: tuple[ParticipantResult, ...]
    excluded: tuple[Exclusion, ...]
    sides: Sides
    prevalence: float
    """The share of positives that the probabilities assume."""
    threshold: float
    """The probability above which the verdict is positive."""
    provenance: Provenance
    out: Path | None = None


@dataclass(frozen=True)
class Explainer:
    """Puts a model's judgement of some cases into results."""

    cases: Sequence[Case]
    judgement: Judgement
    markers: Floats
    """Cases × markers, unscaled."""
    experts: Sequence[str]
    sides: Sides
    reference: Reference

    def participants(
        self, excluded: Iterable[tuple[Recording, Exclusion]]
    ) -> tuple[ParticipantResult, ...]:
        visits: Mapping[tuple[str, str | None], list[int]] = defaultdict(list)
        for row, case in enumerate(self.cases):
            visits[case.recording.person, case.recording.visit].append(row)
        lost: Mapping[tuple[str, str | None], list[Exclusion]] = defaultdict(list)
        for recording, exclusion in excluded:
            if recording.participant:
                lost[recording.person, recording.visit].append(exclusion)
        return tuple(
            replace(self._participant(*visit, visits[visit]), excluded=tuple(lost[visit]))
            for visit in {**visits, **lost}
        )

    def recording(self, row: int) -> RecordingResult:
        case, log_odds = self.cases[row], self.judgement.log_odds[row]
        objections = tuple(self.reference.objections(case))
        side = self.sides.name(log_odds > self.judgement.threshold[row])
        mmse = _mean([self.judgement.mmse[row]])
        return RecordingResult(
            case.recording.name,
            case.recording.participant,
            case.recording.visit,
            float(expit(log_odds)),
            None if objections else side,
            None if objections else mmse,
            objections,
            case.recording.picture,
            float(np.nansum(self.judgement.evidence[row])),
            case.transcript,
            case.flags,
            (side, mmse),
        )

    def _participant(self, person: str, visit: str | None, rows: list[int]) -> ParticipantResult:
        recordings = tuple(map(self.recording, rows))
        usable = [row for row, each in zip(rows, recordings, strict=True) if not each.objections]
        cautions = [why for row in usable for why in self.reference.cautions(self.cases[row])]
        if not usable:
            return ParticipantResult(person, visit, recordings, ())
        judgement = self.judgement
        silent = np.isnan(judgement.alone[usable]).all(axis=0)
        cautions += [f"The {name} expert had no input." for name in np.array(self.experts)[silent]]
        log_odds, evidence = judgement.log_odds[usable].mean(), judgement.evidence[usable]
        shares = zip((*self.experts, JOINT), evidence.T, strict=True)
        return ParticipantResult(
            person,
            visit,
            recordings,
            tuple(dict.fromkeys(cautions)),
            float(expit(log_odds)),
            self.sides.name(log_odds > judgement.threshold[usable[0]]),
            _mean(judgement.mmse[usable]),
            tuple(
                (name, float(np.nan_to_num(x).mean())) for name, x in shares if _mean(x) is not None
            ),
            self._readings(usable),
        )

    def _readings(self, rows: list[int]) -> tuple[MarkerReading, ...]:
        language = self.cases[rows[0]].recording.language or ""
        ranges = dict(enumerate(self.reference.control_markers.get(language, ())))
        values = map(_mean, self.markers[rows].T)
        return tuple(
            MarkerReading(marker, value, ranges.get(column))
            for column, (marker, value) in enumerate(
                zip((*MARKERS, CONTENT_MARKER), values, strict=False)
            )
            if value is not None
        )


def _mean(values: Iterable[float]) -> float | None:
    known = [value for value in values if not np.isnan(value)]
    return float(np.mean(known)) if known else None
