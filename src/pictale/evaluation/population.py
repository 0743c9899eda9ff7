"""Who was studied, and who was not."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Literal

from pictale.case import Case
from pictale.records import Recording

Stage = Literal["listed", "set aside", "excluded", "analysed"]
NO_LABEL = "no label"


@dataclass(frozen=True)
class Summary:
    """Of the values that are known."""

    count: int
    mean: float
    sd: float | None

    @staticmethod
    def of(values: Iterable[float | None]) -> "Summary | None":
        known = [value for value in values if value is not None]
        sd = stdev(known) if len(known) > 1 else None
        return Summary(len(known), fmean(known), sd) if known else None


@dataclass(frozen=True)
class Group:
    """The people with one label: a column of the paper's Table I."""

    participants: int
    recordings: int
    numbers: Mapping[str, Summary | None]
    """`age`, `education` and `mmse`, by participant."""
    categories: Mapping[str, Mapping[str | None, int]]
    """Participants by `sex` and by `language`. None stands for not known."""
    duration: Summary | None
    time_removed: Summary | None
    """Seconds of the interviewer, by recording."""


@dataclass(frozen=True)
class Step:
    """One line of the flow of participants."""

    stage: Stage
    reason: str
    by_label: Mapping[str, tuple[int, int]]
    """Participants, and recordings."""


def describe(cases: Sequence[Case]) -> dict[str, Group]:
    """A group for each label. A person is described as at their first visit with that label."""
    in_order = sorted(cases, key=lambda case: case.recording.visit_order)
    return {
        label: _group([case for case in in_order if _label(case.recording) == label])
        for label in sorted({_label(case.recording) for case in cases})
    }


def step(stage: Stage, recordings: Sequence[Recording], reason: str = "") -> Step:
    sizes = Counter(map(_label, recordings))
    people = Counter(label for label, _ in {(_label(each), each.person) for each in recordings})
    return Step(stage, reason, {label: (people[label], sizes[label]) for label in sorted(sizes)})


def _group(cases: Sequence[Case]) -> Group:
    people = {case.recording.person: case.recording for case in reversed(cases)}.values()
    return Group(
        len(people),
        len(cases),
        {
            name: Summary.of(getattr(each, name) for each in people)
            for name in ("age", "education", "mmse")
        },
        {name: Counter(each.group(name) for each in people) for name in ("sex", "language")},
        Summary.of(case.duration for case in cases),
        Summary.of(case.time_removed for case in cases if case.duration),
    )


def _label(recording: Recording) -> str:
    return recording.label or NO_LABEL
