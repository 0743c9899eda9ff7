"""Finds the columns of a feature table that would pass the study's own records off as speech."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from pictale.arrays import Floats
from pictale.corpora.columns import are_serial_numbers, names_an_instrument, numbers_in
from pictale.corpora.headers import usual_for
from pictale.io.cells import fold, words_in
from pictale.records import Corpus, FeatureTable, Recording

_IDENTIFIER = re.compile(r"(.* )?(id|uid|mrn)|(row|record|case|sample) ?(id|no|number)?|index|no")
_PERSONAL = re.compile(r"\b(dx|diagnosis|birth|dob|yob)\b|^(is )?(fe)?male$")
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
        elif _is_of_the_person(name):
            yield name, "belongs in the manifest"
        elif twin := _twin(values, numbers, groups):
            yield name, f"repeats the values of the manifest's column '{headers.get(twin, twin)}'"


def _is_of_the_person(name: str) -> bool:
    is_known = {*usual_for(name)} & {"age", "education", "sex", "label"}
    return bool(is_known or _PERSONAL.search(words_in(name)) or names_an_instrument(name))


def _is_serial(values: Floats, recordings: Sequence[Recording]) -> bool:
    """Whether it numbers the recordings or the people."""
    known = [(r.person, x) for r, x in zip(recordings, values, strict=True) if not np.isnan(x)]
    return are_serial_numbers([value for _, value in set(known)])


def _manifest_columns(
    recordings: Sequence[Recording],
) -> tuple[dict[str, Floats], dict[str, list[str | None]]]:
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
    values: Floats, numbers: Mapping[str, Floats], groups: Mapping[str, Sequence[str | None]]
) -> str | None:
    """The manifest's column that `values` is a copy, a rescaling or a coding of, slips apart."""
    twins = [name for name, column in numbers.items() if _rescales(values, column)]
    if 2 * len(np.unique(values)) <= len(values):  # Or else too many to be the codes of groups.
        twins += [name for name, column in groups.items() if _codes(values, column)]
    return next(iter(twins), None)


def _rescales(values: Floats, column: Floats) -> bool:
    both = np.stack([column, values])[:, ~np.isnan(values + column)]
    slips = _slips_allowed(np.unique(both[0], return_counts=True)[1].tolist())
    if slips is None or not np.ptp(both[1]):
        return False
    centred = both - both.mean(axis=1, keepdims=True)
    errors = centred[1] - centred[0] * (centred[0] @ centred[1]) / (centred[0] @ centred[0])
    kept = both[:, np.argsort(np.abs(errors))[: both.shape[1] - slips]]
    return bool(np.ptp(kept, axis=1).all() and np.abs(np.corrcoef(kept)).min() > _SAME)


def _codes(values: Floats, groups: Sequence[str | None]) -> bool:
    """Whether each group has one value, and no two have the same."""
    by_group: dict[str, Counter[float]] = defaultdict(Counter)
    for value, group in zip(values.tolist(), groups, strict=True):
        if group is not None and not math.isnan(value):
            by_group[group][value] += 1
    sizes = [each.total() for each in by_group.values()]
    codes = dict(each.most_common(1)[0] for each in by_group.values())
    slips = _slips_allowed(sizes)
    is_one_each = len(codes) == len(sizes) <= sum(sizes) / 2
    return slips is not None and is_one_each and sum(sizes) - sum(codes.values()) <= slips


def _slips_allowed(counts: Sequence[int]) -> int | None:
    """From the count of each of a column's values. None if it could be matched by chance."""
    telling = sum(counts) - max(counts, default=0)
    return telling // 10 if sum(counts) >= _FEWEST_ROWS and telling > 2 else None
