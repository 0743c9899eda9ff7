"""Who was studied, and who was not."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Literal

from pictale.corpora.cohort import Cohort
from pictale.corpora.variables import numbers
from pictale.evaluation.quality import QUALITY
from pictale.records import Recording, grouped

Stage = Literal["listed", "set aside", "excluded", "analysed"]
NO_LABEL = "no label"


@dataclass(frozen=True)
class Summary:
    """Of the values that are known."""

    count: int
    mean: float
    sd: float | None

    @staticmethod
    def of(values: Iterable[float | None]) -> Summary | None:
        known = [value for value in values if value is not None]
        sd = stdev(known) if len(known) > 1 else None
        return Summary(len(known), fmean(known), sd) if known else None


@dataclass(frozen=True)
class Group:
    """The people with one label: a column of the paper's Table I."""

    participants: int
    recordings: int
    numbers: Mapping[str, Summary | None]
    """`age`, `education`, `mmse` and any chosen score, by participant."""
    categories: Mapping[str, Mapping[str | None, int]]
    """Participants by `sex` and by `language`. None stands for not known."""
    duration: Summary | None
    time_removed: Summary | None
    """Seconds of the interviewer, by recording."""
    quality: Mapping[str, Summary | None]
    """Of the sound, by recording."""


@dataclass(frozen=True)
class FlowStep:
    """One line of the flow of participants."""

    stage: Stage
    reason: str
    by_label: Mapping[str, tuple[int, int]]
    """Participants, and recordings."""


def describe(recordings: Sequence[Recording], scores: Sequence[str]) -> dict[str, Group]:
    """A group for each label. A person is described as at their first visit with that label."""
    in_order = sorted(recordings, key=lambda recording: recording.visit_order)
    columns = {
        name: dict(zip((x.name for x in in_order), numbers(in_order, name), strict=True))
        for name in ("age", "education", "mmse", *scores)
    }
    return {
        label: _group([each for each in in_order if _label(each) == label], columns)
        for label in sorted({_label(recording) for recording in recordings})
    }


def flow(cohort: Cohort, analysed: Sequence[Recording]) -> tuple[FlowStep, ...]:
    """From all who were listed to those who were analysed."""
    reasons = {each.recording: each.reason for each in cohort.set_aside}
    set_aside = grouped(cohort.listed.recordings, lambda each: reasons.get(each.name, ""))
    kept = {each.name for each in analysed}
    excluded = [each for each in cohort.recordings if each.name not in kept]
    return (
        _step("listed", cohort.listed.recordings),
        *(_step("set aside", members, reason) for reason, members in set_aside.items() if reason),
        *([_step("excluded", excluded, "could not be used")] if excluded else []),
        _step("analysed", analysed),
    )


def _step(stage: Stage, recordings: Sequence[Recording], reason: str = "") -> FlowStep:
    sizes = Counter(map(_label, recordings))
    people = Counter(label for label, _ in {(_label(each), each.person) for each in recordings})
    return FlowStep(
        stage, reason, {label: (people[label], sizes[label]) for label in sorted(sizes)}
    )


def _group(
    recordings: Sequence[Recording], columns: Mapping[str, Mapping[str, float | None]]
) -> Group:
    people = {recording.person: recording for recording in reversed(recordings)}.values()
    return Group(
        len(people),
        len(recordings),
        {name: Summary.of(own[x.name] for x in people) for name, own in columns.items()},
        {name: Counter(each.group(name) for each in people) for name in ("sex", "language")},
        Summary.of(recording.duration for recording in recordings),
        Summary.of(recording.time_removed for recording in recordings if recording.duration),
        {name: Summary.of(map(measure, recordings)) for name, measure in QUALITY.items()},
    )


def _label(recording: Recording) -> str:
    return recording.label or NO_LABEL
