"""Conversion: labels each person's first recorded visit by the diagnosis that they got later."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from pictale.corpora.classes import Classes, is_control
from pictale.corpora.timeline import timeline
from pictale.errors import InputError, some
from pictale.io.cells import fold, fold_value
from pictale.records import Corpus, Exclusion, grouped

CLASSES = Classes(("Converted",), ("Stable",))
_TIME = re.compile(r"(\d+(?:[.,]\d+)?) ?(y|yr|year|m|mo|month|w|week|d|day|v|visit)?s?")
_YEARS = {"y": 1.0, "m": 1 / 12, "w": 7 / 365.25, "d": 1 / 365.25}
_SLACK = 7 / 365.25
"""A visit within a week of the limit counts as at the limit."""
_STAGES = {"mci": 1, "ad": 2, "dementia": 2}


@dataclass(frozen=True)
class Conversion:
    labels: tuple[str, ...]
    within: float
    in_visits: bool
    """Otherwise `within` is in years."""
    starts: tuple[str, ...]
    """The labels that a person may begin with. If empty, any that is short of the diagnosis."""

    @staticmethod
    def of(labels: Sequence[str], within: str | float | None, starts: Sequence[str]) -> Conversion:
        match = _TIME.fullmatch(fold(str(within)))
        if not (labels and match and (number := float(match[1].replace(",", ".")))):
            raise InputError(
                "--converts-to needs a diagnosis and --within, such as AD and 3y, 18m or 2visits"
            )
        unit = (match[2] or "y")[0]
        return Conversion(tuple(labels), number * _YEARS.get(unit, 1), unit == "v", tuple(starts))

    def __str__(self) -> str:
        return f"{' or '.join(self.labels)} within {self.time}"

    @property
    def time(self) -> str:
        return (
            f"{self.within:.3g} {'visit' if self.in_visits else 'year'}{'s' * (self.within != 1)}"
        )

    @property
    def scope(self) -> str:
        who = f"who have {' or '.join(self.starts)}" if self.starts else "who do not have it yet"
        return f"{CLASSES.positive_name} means reaching {self}. The model is only for people {who}."

    def has_it(self, label: str) -> bool:
        """Someone with dementia has passed through MCI, whether or not a visit caught it."""
        wanted, own = set(map(fold_value, self.labels)), fold_value(label)
        return own in wanted or any(
            _STAGES.get(own, 0) > _STAGES[x] for x in wanted & _STAGES.keys()
        )

    def is_other(self, label: str, is_a_baseline: bool) -> bool:
        """Whether it may be the diagnosis under another name, or one that competes with it."""
        own = fold_value(label)
        if self.has_it(label) or is_control(label) or own in map(fold_value, self.starts):
            return False
        if own in _STAGES and (wanted := set(map(fold_value, self.labels)) & _STAGES.keys()):
            return _STAGES[own] >= min(map(_STAGES.__getitem__, wanted))
        return not is_a_baseline and own not in _STAGES


def by_outcome(corpus: Corpus, conversion: Conversion) -> tuple[Corpus, list[Exclusion]]:
    """The corpus with its baselines under the `CLASSES`, and all that is no baseline, with why."""
    follow_ups = [x for x in corpus.unrecorded if x.participant and x.label and x.visit]
    rows = [*(x for x in corpus.recordings if x.participant), *follow_ups]
    labels = {fold_value(x.label): x.label for x in rows if x.label}
    for name in (*conversion.labels, *conversion.starts):
        if fold_value(name) not in labels:
            raise InputError(
                f"has no one labelled {name}, only {some(sorted(labels.values()))}", corpus.source
            )
    times = timeline(rows)
    if not any(x.visit for x in rows):
        raise InputError("has no visit column, which --converts-to needs", corpus.source)
    if conversion.in_visits:
        times = replace(times, years={})
    elif not times.years:
        raise InputError(
            "does not say when its visits were: write them as dates or as month 6, add a column "
            "named date, or give --within in visits, as in 2visits",
            corpus.source,
        )
    outcomes, reasons = (
        {},
        {x.name: "no participant" for x in corpus.recordings if not x.participant},
    )
    people = grouped(sorted(rows, key=times.time), lambda each: each.person).values()
    usual = {own[0].label for own in people}
    others = {x for x in labels.values() if conversion.is_other(x, x in usual)}
    for own in people:
        if not (recorded := [each for each in own if each.name]):
            continue
        start = min(map(times.time, recorded))
        outcome = _outcome(
            [(times.time(x) - start, x.label) for x in own if x.label], conversion, others
        )
        for each in recorded:
            if times.time(each) > start:
                reasons[each.name] = "not the first visit"
            elif CLASSES.of(outcome) is None:
                reasons[each.name] = outcome
            else:
                outcomes[each.name] = outcome
    used = {each.origin for each in follow_ups}
    relabelled = replace(
        corpus,
        recordings=tuple(
            replace(x, label=outcomes.get(x.name, x.label)) for x in corpus.recordings
        ),
        excluded=tuple(each for each in corpus.excluded if each.recording not in used),
    )
    return relabelled, [Exclusion(*pair) for pair in reasons.items()]


def _outcome(
    history: Sequence[tuple[float, str]], conversion: Conversion, others: Container[str]
) -> str:
    """From each diagnosis and its time since the baseline: a class, or why there is none."""
    slack, wanted = 0 if conversion.in_visits else _SLACK, "/".join(conversion.labels)
    if any(time <= 0 and conversion.has_it(label) for time, label in history):
        return f"began with {wanted}"
    if (first := next((label for time, label in history if time == 0), None)) is None:
        return "no label"
    if first in others or (
        conversion.starts and fold_value(first) not in map(fold_value, conversion.starts)
    ):
        return f"began as {first}"
    if any(time <= conversion.within + slack and conversion.has_it(x) for time, x in history):
        return CLASSES.positive_name
    if other := next(
        (x for time, x in history if x in others and time <= conversion.within + slack), None
    ):
        return f"came to have {other}, which --converts-to does not name"
    if max(time for time, _ in history) >= conversion.within - slack:
        return CLASSES.negative_name
    return f"followed for less than {conversion.time}, and did not convert"
