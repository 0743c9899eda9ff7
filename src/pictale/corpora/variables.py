"""Any column of a manifest as a covariate or a clinical score."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pictale.corpora.columns import column_kinds, numbers_in
from pictale.corpora.headers import column_named, usual_for
from pictale.corpora.outliers import MISSING_CODES, are_codes, wildness
from pictale.errors import InputError, some
from pictale.io.cells import words_in
from pictale.records import Corpus, Problem, Recording

_NUMBERS, _GROUPS = ("age", "education", "mmse"), ("sex", "language", "picture")
_APART = 3.0
"""Standard deviations."""


def variable_named(corpus: Corpus, header: str, option: str) -> str:
    """What the column was read as. It must hold numbers or, unless it is a score, groups."""
    recordings = corpus.recordings
    known = [
        x for x in (*_NUMBERS, *_GROUPS) if any(getattr(each, x) is not None for each in recordings)
    ]
    known += sorted({name for each in recordings for name in each.details})
    spellings = (
        column_named(corpus, header),
        *(x for x in known if words_in(x) == words_in(header)),
        *usual_for(header),
    )
    if (own := column_named(corpus, header)) in ("label", "participant", "visit"):
        raise InputError(f"{option} cannot be {header}, since that is the study's {own} column")
    if (name := next((x for x in spellings if x in known), None)) is None:
        raise InputError(
            f"{option} names {header}, but {corpus.title} gives no one's {header}. It has "
            f"{', '.join(known) or 'no such columns'}"
        )
    is_number = name in _NUMBERS or any(x is not None for x in numbers_in(recordings, name))
    if not is_number and (
        option == "--score"
        or column_kinds(recordings).get(name) in ("file names", "identifiers or free text")
    ):
        cells = sorted({x for each in recordings if (x := each.group(name))})
        wanted = "numbers" if option == "--score" else "numbers or a few groups"
        raise InputError(
            f"{option} names {header}, which must hold {wanted}, and has {some(cells)}"
        )
    return name


def covariate(recordings: Sequence[Recording], name: str) -> Sequence[float | str | None]:
    """Each recording's number, or the name of its group."""
    if name in _GROUPS or (name not in _NUMBERS and _holds_groups(recordings, name)):
        return [each.group(name) for each in recordings]
    return numbers(recordings, name)


def numbers(recordings: Sequence[Recording], name: str) -> list[float | None]:
    """A code such as -999 is missing. What one row of a visit gives holds for its other rows."""
    found = _numbers(recordings, name)
    pairs = list(zip(recordings, found, strict=True))
    by_visit = {(each.person, each.visit): x for each, x in pairs if x is not None}
    return [by_visit.get((each.person, each.visit)) if x is None else x for each, x in pairs]


def with_score(corpus: Corpus, name: str) -> Corpus:
    scores = zip(corpus.recordings, numbers(corpus.recordings, name), strict=True)
    return replace(corpus, recordings=tuple(replace(each, score=x) for each, x in scores))


def unreadable(recordings: Sequence[Recording], name: str) -> Iterator[Problem]:
    """The filled cells of a column of numbers that count as missing."""
    if name in (*_NUMBERS, *_GROUPS) or _holds_groups(recordings, name):
        return
    for each, value in zip(recordings, _numbers(recordings, name), strict=True):
        if value is None and name in each.details:
            fault = "is no usable number, and counts as missing"
            yield Problem(
                each.origin,
                f"{name} '{each.details[name]}' {fault}",
                False,
                f"a value of {name} {fault}",
            )


def _holds_groups(recordings: Sequence[Recording], name: str) -> bool:
    own = [
        replace(x, details={k: cell for k, cell in x.details.items() if k == name})
        for x in recordings
    ]
    values = set(numbers_in(recordings, name)) - {None}
    return not values or (column_kinds(own)[name] == "groups" and len(values) > 2)


def _numbers(recordings: Sequence[Recording], name: str) -> list[float | None]:
    if name in _NUMBERS or not recordings:
        return [getattr(each, name) for each in recordings]
    column = np.array(numbers_in(recordings, name), float)[:, None]
    distances, is_listed = wildness(column), np.isin(column, MISSING_CODES)
    is_code = are_codes(column, distances)
    if not (column[~is_listed] < 0).any():  # On such a scale, -1 need not lie far out.
        is_code |= is_listed & (column < 0) & (distances > _APART)
    return [None if np.isnan(x) else x for x in np.where(is_code, np.nan, column)[:, 0].tolist()]
