"""Puts visits in order, whether they are numbers, dates or the events of a REDCap project."""

import functools
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import datetime

from pictale.errors import some
from pictale.io.cells import fold

_NAMED = {
    "screen(ing)?": -3.0,
    "enroll?ment": -2.0,
    "baseline|bl": -1.0,
    "final|end ?of ?study": 1e6,
}
"""Visits that stand before or after all that have a number."""
_DAYS = {"day": 1.0, "week": 7.0, "month": 365.25 / 12, "year": 365.25}
_SHORT = {"m": "month", "mo": "month", "y": "year", "yr": "year", "wk": "week"}
_ARM = re.compile(r"[ _(]+arm[ _]?\d+(?::.*)?\)?$")
_NUMBER = re.compile(r"(?:(?<!\w)-)?\d+(?:[.,]\d+)?")
_DATE = re.compile(r"(.*?)(?:[ t](\d\d?):(\d\d)(?::[\d.]+)? ?([ap]m)?(?:z| ?[-+][\d:]+)?)?")
_CLEAR = ("%Y %m %d", "%Y %m", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%b %Y")
_DAY_FIRST = ("%d %m %Y", "%d %m %y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")


@functools.lru_cache(maxsize=4096)
def is_visit(text: str) -> bool:
    return any(_readings([text]))


def visit_order(people: Collection[Collection[str]]) -> dict[str, float]:
    """A number for each visit of each person that is smaller for earlier ones.

    `01/02/2024` can be read in two ways. That matters, and raises, only if the two put some
    person's visits in different orders.
    """
    written = sorted({visit for visits in people for visit in visits})
    readings = list(_readings(written))
    if not readings:
        by_shape = {_NUMBER.sub("0", fold(visit)): visit for visit in written}
        raise ValueError(
            f"the visits are written in several ways ({some(list(by_shape.values()))}): give all "
            "as numbers, as times such as month 6, or as dates"
        )
    for visits in people:
        if len({tuple(sorted(visits, key=order.__getitem__)) for order in readings}) > 1:
            raise ValueError(
                f"the visits {' and '.join(sorted(visits))} could have the day or the month "
                "first: write dates as 2024-01-31"
            )
    return readings[0]


def days(cells: Collection[str]) -> dict[str, float]:
    """The number of each cell's day, if all are dates."""
    return next(_as_dates(cells), {})


def years(visits: Collection[str]) -> dict[str, float]:
    """When each visit was, from any origin. Empty unless all are dates or times such as month 6."""
    if readings := list(_as_dates(visits)):
        if unclear := sorted(x for x in visits if readings[0][x] != readings[-1][x]):
            raise ValueError(
                f"the date {unclear[0]} could have the day or the month first: write dates as "
                "2024-01-31"
            )
        return {visit: day / _DAYS["year"] for visit, day in readings[0].items()}
    with suppress(ValueError):
        counts = _counts(visits)
        is_timed = all(unit in _DAYS or n <= 0 for unit, n in counts.values())
        if is_timed and any(unit in _DAYS for unit, _ in counts.values()):
            return {
                x: n * _DAYS.get(unit or "", 0) / _DAYS["year"] for x, (unit, n) in counts.items()
            }
    return {}


def _counts(visits: Collection[str]) -> dict[str, tuple[str | None, float]]:
    return {visit: _counted(_ARM.sub("", fold(visit)).replace("_", " ")) for visit in visits}


def _readings(visits: Collection[str]) -> Iterator[dict[str, float]]:
    yield from _as_dates(visits)
    with suppress(ValueError):
        yield _as_numbers(visits)


def _as_dates(cells: Collection[str]) -> Iterator[dict[str, float]]:
    for styles in (_DAY_FIRST, _MONTH_FIRST):
        with suppress(ValueError):
            yield {cell: _date(fold(cell), _CLEAR + styles) for cell in cells}


def _as_numbers(visits: Collection[str]) -> dict[str, float]:
    counted = _counts(visits)
    units = {unit for unit, _ in counted.values() if unit is not None}
    if len(units) <= 1:
        return {visit: number for visit, (_, number) in counted.items()}
    if units - _DAYS.keys():  # "Visit 2" and "month 3" have no order.
        raise ValueError(units)
    return {visit: n * _DAYS[unit] if unit else n for visit, (unit, n) in counted.items()}


def _counted(visit: str) -> tuple[str | None, float]:
    """What a visit counts, if anything, and its number: `month 12` and `12 month follow-up`."""
    numbers = [float(each.replace(",", ".")) for each in _NUMBER.findall(visit)]
    words = [_SHORT.get(word, word) for word in re.findall(r"[^\W\d]+", visit)]
    if len(numbers) > 1 and words[:1] != ["visit"]:
        raise ValueError(visit)
    if not numbers:
        name = " ".join(word for word in words if word not in ("visit", "assessment"))
        for pattern, place in _NAMED.items():
            if re.fullmatch(pattern, name):
                return None, place
        if not re.fullmatch("follow ?up", name):
            raise ValueError(visit)
        return "followup", 1.0
    units = [word.removesuffix("s") for word in words if word.removesuffix("s") in _DAYS]
    if units and not numbers[1:]:
        return units[0], numbers[0]
    before = "".join(re.findall(r"[^\W\d]", _NUMBER.split(visit)[0]))
    if words and not before and words != ["visit"]:  # "3 May" is a date without its year.
        raise ValueError(visit)
    return before, numbers[0]


def _date(visit: str, styles: Iterable[str]) -> float:
    """The number of the day. The time is no part of it: one day is one visit."""
    visit = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3", visit)
    day = _DATE.fullmatch(visit)
    if day and not _NUMBER.fullmatch(visit):
        parts = " ".join(re.findall(r"\d+|(?<![\da-z])[a-z]+", day[1]))
        for style in styles:
            with suppress(ValueError):
                return float(datetime.strptime(parts, style).toordinal())
    raise ValueError(visit)
