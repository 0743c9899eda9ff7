"""When each visit of a study took place: in years if that is known, and otherwise in visits."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pictale.corpora.visits import is_visit, visit_order, years
from pictale.errors import InputError
from pictale.io.cells import words_in
from pictale.records import Recording, grouped

_VISIT = "(visit|assessment|test|testing|exam|recording|session)"
_DATE = re.compile(f"({_VISIT} ?)?date( of {_VISIT})?|日期")


@dataclass(frozen=True)
class Timeline:
    counts: Mapping[str | None, float]
    """By what the visit is called."""
    years: Mapping[tuple[str, str | None], float]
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
    names = sorted({x for each in recordings for x in each.details if _DATE.fullmatch(words_in(x))})
    columns: list[dict[tuple[str, str | None], str]] = [
        {(x.person, x.visit): x.visit for x in recordings if x.visit}
    ]
    columns += [
        {(x.person, x.visit): x.details[name] for x in recordings if name in x.details}
        for name in names
    ]
    try:
        order = visit_order([{each.visit for each in own if each.visit} for own in people])
        needed = {(x.person, x.visit) for own in returning for x in own}
        whole = (cells for cells in columns if needed and needed <= cells.keys())
        timed = ((cells, years({cells[x] for x in needed})) for cells in whole)
        cells, found = next((pair for pair in timed if pair[1]), ({}, {}))
    except ValueError as error:
        raise InputError(f"{recordings[0].origin.rpartition(',')[0]}: {error}") from None
    ranks = {number: rank for rank, number in enumerate(sorted(set(order.values())))}
    is_counted = all(0 <= number < 1000 for number in ranks)
    counts: dict[str | None, float] = {
        visit: number if is_counted else ranks[number] for visit, number in order.items()
    }
    keys = {(each.person, each.visit) for each in recordings if found}
    return Timeline(
        {None: 0.0, **counts}, {x: found[cells[x]] if x in needed else 0.0 for x in keys}
    )
