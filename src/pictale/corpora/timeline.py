"""When each visit of a study took place: in years if that is known, and otherwise in visits."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from pictale.corpora.visits import days, is_visit, visit_order, years
from pictale.errors import InputError
from pictale.io.cells import words_in
from pictale.records import Recording, grouped

_VISIT = "(visit|assessment|test|testing|exam|recording|session)"
_DATE = re.compile(f"({_VISIT} ?)?date( of {_VISIT})?|日期")
_LONGEST_GAP = 40
"""Years between two visits."""
_Visit = tuple[str, str | None]


@dataclass(frozen=True)
class Timeline:
    counts: Mapping[str | None, float]
    """By what the visit is called."""
    years: Mapping[_Visit, float]
    """By person and visit. Empty if the study does not tell."""

    @property
    def unit(self) -> Literal["year", "visit"]:
        return "year" if self.years else "visit"

    def time(self, recording: Recording) -> float:
        """In the `unit`, from any origin."""
        return (
            self.years[recording.person, recording.visit]
            if self.years
            else self.counts[recording.visit]
        )


def timeline(recordings: Sequence[Recording]) -> Timeline:
    """From the visits' own names, or else from a column that gives every visit's date."""
    for each in recordings:
        if each.visit and not is_visit(each.visit):
            raise InputError(f"{each.origin}: visit '{each.visit}' is neither a number nor a date")
    people = grouped(recordings, lambda each: each.person).values()
    returning = [own for own in people if len({each.visit for each in own}) > 1]
    try:
        order = visit_order([{each.visit for each in own if each.visit} for own in people])
        found = _years([each for own in returning for each in own])
    except ValueError as error:
        raise InputError(f"{recordings[0].origin.rpartition(',')[0]}: {error}") from None
    for own in returning if found else ():
        _require_possible(sorted(own, key=lambda x: order.get(x.visit or "", 0)), found)
    ranks = {number: rank for rank, number in enumerate(sorted(set(order.values())))}
    counts: dict[str | None, float] = {visit: ranks[number] for visit, number in order.items()}
    everyone = {(each.person, each.visit): 0.0 for each in recordings if found}
    return Timeline({None: 0.0, **counts}, everyone | found)


def _years(rows: Sequence[Recording]) -> dict[_Visit, float]:
    own = {(x.person, x.visit): x.visit or "" for x in rows}
    if found := years(set(own.values())):
        return {visit: found[cell] for visit, cell in own.items()}
    names = sorted({x for each in rows for x in each.details if _DATE.fullmatch(words_in(x))})
    faults = []
    for name in names:
        cells = {(x.person, x.visit): x.details[name] for x in rows if name in x.details}
        if len(cells) == len(own) and (found := years(set(cells.values()))):
            return {visit: found[cell] for visit, cell in cells.items()}
        for each in rows:
            if not days([cell := cells.get((each.person, each.visit), "")]):
                fault = f"'{cell}' is no date" if cell else "is empty"
                faults.append(f"{each.origin}: {name} {fault}")
    if faults:
        raise InputError(f"{faults[0]}: write it as 2024-01-31, or remove that column")
    return {}


def _require_possible(in_order: Sequence[Recording], found: Mapping[_Visit, float]) -> None:
    for before, after in pairwise(in_order):
        gap = found[after.person, after.visit] - found[before.person, before.visit]
        if not 0 <= gap <= _LONGEST_GAP:
            raise InputError(
                f"{after.origin}: visit {after.visit} of {after.person} is dated {abs(gap):.1f} "
                f"years {'after' if gap > 0 else 'before'} visit {before.visit}, in "
                f"{before.origin}: correct one of the dates"
            )
