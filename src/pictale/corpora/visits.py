"""Puts visits in order, whether they are numbers or dates."""

import functools
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from datetime import datetime

from pictale.corpora.sheets import fold

_FIRST = {"baseline", "bl"}
_NUMBERED = re.compile(r"([^\W\d]*)[ _]?(-?\d+(?:[.,]\d+)?)")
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
    readings = list(_readings({visit for visits in people for visit in visits}))
    if not readings:
        raise ValueError("the visits are written in several ways: give all as numbers or as dates")
    for visits in people:
        if len({tuple(sorted(visits, key=order.__getitem__)) for order in readings}) > 1:
            raise ValueError(
                f"the visits {' and '.join(sorted(visits))} could have the day or the month "
                "first: write dates as 2024-01-31"
            )
    return readings[0]


def _readings(visits: Collection[str]) -> Iterator[dict[str, float]]:
    ways: list[Callable[[str], float]] = [
        lambda visit: _date(visit, _CLEAR + _DAY_FIRST),
        lambda visit: _date(visit, _CLEAR + _MONTH_FIRST),
    ]
    numbered = filter(None, (_NUMBERED.fullmatch(fold(visit)) for visit in visits))
    if len({match[1] for match in numbered}) <= 1:  # "Week 6" and "month 3" have no order here.
        ways.append(_number)
    for way in ways:
        with suppress(ValueError):
            yield {visit: way(fold(visit)) for visit in visits}


def _number(visit: str) -> float:
    if visit in _FIRST:
        return -1.0
    if not (numbered := _NUMBERED.fullmatch(visit)):
        raise ValueError(visit)
    return float(numbered[2].replace(",", "."))


def _date(visit: str, styles: Iterable[str]) -> float:
    """The number of the day. The time is no part of it: one day is one visit."""
    visit = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3", visit)
    day = _DATE.fullmatch(visit)
    if day and not _NUMBERED.fullmatch(visit):
        parts = " ".join(re.findall(r"\d+|(?<![\da-z])[a-z]+", day[1]))
        for style in styles:
            with suppress(ValueError):
                return float(datetime.strptime(parts, style).toordinal())
    raise ValueError(visit)
