"""Finds the columns of a feature table that would pass the study's own records off as speech."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from pictale.corpora.columns import are_serial_numbers, names_an_instrument, numbers_in
from pictale.corpora.headers import usual_for
from pictale.records import Corpus, FeatureTable, Recording
from pictale.spelling import fold, words_in

Values = NDArray[np.float64]

_IDENTIFIER = re.compile(r"(.* )?(id|uid|mrn)|(row|record|case|sample) ?(id|no|number)?|index|no")
_FEWEST_ROWS = 8
"""Fewer could agree by chance."""
_SAME = 0.9999
"""The correlation of a column with itself on another scale, after rounding."""


def leaks(table: FeatureTable, corpora: Sequence[Corpus]) -> Iterator[tuple[str, str]]:
    """Each column that is no measure of speech, and why."""
    listed = [each for corpus in corpora for each in corpus.recordings if each.name in table.rows]
    matrix = np.array([table.rows[each.name] for each in listed])
    headers = {
        words_in(each): header
        for corpus in corpora
        for name, header in corpus.headers.items()
        for each in (name, header)
    }
    numbers, groups = _manifest_columns(listed)
    for name, values in zip(table.columns, matrix.T, strict=True):
        known = values[~np.isnan(values)]
        are_whole = not (known % 1).any()
        if header := headers.get(words_in(name)):
            yield name, f"is the manifest's column '{header}'"
        elif are_whole and (_IDENTIFIER.fullmatch(words_in(name)) or _is_serial(values, listed)):
            yield name, "is an identifier, which gives the label away in a sorted table"
        elif names_an_instrument(name) or {*usual_for(name)} & {"age", "education", "sex", "label"}:
            yield name, "belongs in the manifest"
        elif twin := _twin(values, numbers, groups):
            yield name, f"repeats the values of the manifest's column '{headers.get(twin, twin)}'"


def _is_serial(values: Values, recordings: Sequence[Recording]) -> bool:
    """Whether it numbers the recordings or the people."""
    known = [(r.person, x) for r, x in zip(recordings, values, strict=True) if not np.isnan(x)]
    return are_serial_numbers([value for _, value in set(known)])


def _manifest_columns(
    recordings: Sequence[Recording],
) -> tuple[dict[str, Values], dict[str, list[str | None]]]:
    """The columns as numbers, where they are any, and as the names of groups."""
    own = sorted({name for each in recordings for name in each.details})
    numbers = {name: numbers_in(recordings, name) for name in own}
    numbers |= {x: [getattr(each, x) for each in recordings] for x in ("age", "education", "mmse")}
    numbers["participant"] = [_number_in(each.person) for each in recordings]
    numbers["recording"] = [_number_in(each.name) for each in recordings]
    groups = {name: [each.details.get(name) for each in recordings] for name in own}
    for name in ("label", "sex", "language", "picture", "visit"):
        groups[name] = [getattr(each, name) for each in recordings]
    return {name: np.array(column, dtype=np.float64) for name, column in numbers.items()}, groups


def _number_in(name: str) -> float | None:
    digits = "".join(re.findall("[0-9]", fold(name)))
    return float(digits[:15]) if digits else None


def _twin(
    values: Values, numbers: Mapping[str, Values], groups: Mapping[str, Sequence[str | None]]
) -> str | None:
    """The manifest's column that `values` is a copy, a rescaling or a coding of."""
    for name, column in numbers.items():
        both = np.stack([values, column])[:, ~np.isnan(values + column)]
        varies = both.shape[1] >= _FEWEST_ROWS and np.ptp(both, axis=1).all()
        if varies and np.abs(np.corrcoef(both)).min() > _SAME:
            return name
    if 2 * len(np.unique(values)) > len(values):  # Too many to be the codes of groups.
        return None
    return next((name for name, column in groups.items() if _codes(values, column)), None)


def _codes(values: Values, groups: Sequence[str | None]) -> bool:
    """Whether each group has one value, and no two have the same."""
    by_group = defaultdict(list)
    for value, group in zip(values.tolist(), groups, strict=True):
        if group is not None and not np.isnan(value):
            by_group[group].append(value)
    codes = [set(each) for each in by_group.values()]
    rows = sum(map(len, by_group.values()))
    is_one_each = sum(map(len, codes)) == len(codes) == len(set().union(*codes))
    return is_one_each and len(codes) > 1 and rows >= max(_FEWEST_ROWS, 2 * len(codes))
