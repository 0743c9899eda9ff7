"""Matches the user's own feature table with a study, or with a saved model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pictale.corpora import read_feature_table
from pictale.corpora.feature_leaks import leaks
from pictale.corpora.problems import refuse, some
from pictale.errors import InputError
from pictale.model.outliers import WILD, Matrix, robust_distances
from pictale.records import Corpus, FeatureTable, Problem

if TYPE_CHECKING:
    from pictale.model.storage import Model

Screened = tuple[FeatureTable | None, list[Problem]]

_MISSING_CODES = [
    *(-1, -9, -99.9, 99.9, -999.9, 999.9, -999.99, 999.99),
    *(s * code for s in (1, -1) for code in (77, 88, 99, 777, 888, 997, 998, 999, 9998)),
    *(s * code for s in (1, -1) for code in (7777, 8888, 9999, 99999, 999999)),
]
"""What people write for a missing value. It counts as one only far from its column's others."""


def read_table(path: Path | None, corpora: Sequence[Corpus]) -> Screened:
    """The table to train on, with its warnings."""
    if path is None:
        return None, []
    table, problems = screened(path, corpora)
    refuse(path, problems)
    return table, problems


def screened(path: Path, corpora: Sequence[Corpus]) -> tuple[FeatureTable, list[Problem]]:
    """The table, with all that is wrong with it."""
    table = read_feature_table(path)
    problems = list(_unmatched(path, table, corpora))
    matrix = _matrix(table)
    usual = np.where(np.isin(matrix, _MISSING_CODES), np.nan, matrix)
    table, wild = _without_codes(path, table, robust_distances(matrix, usual))
    advice = "Remove it from the table, which is for measures of speech that the manifest lacks"
    leaking = [
        Problem(path.name, f"the column '{x}' {why}. {advice}") for x, why in leaks(table, corpora)
    ]
    return table, problems + leaking + wild


def table_for(model: "Model", path: Path | None, corpus: Corpus) -> Screened:
    """The table, with the model's columns in the model's order."""
    if model.table_columns and not path:
        raise InputError("the model was trained with a feature table: give one with --table")
    if path and not model.table_columns:
        raise InputError("the model was trained without a feature table, so it takes no --table")
    if path is None:
        return None, []
    table = read_feature_table(path)
    problems = list(_unmatched(path, table, [corpus]))
    places = {name.casefold(): place for place, name in enumerate(table.columns)}
    if lacking := [name for name in model.table_columns if name.casefold() not in places]:
        raise InputError(f"{path} lacks columns that the model needs: {some(lacking)}")
    order = [places[name.casefold()] for name in model.table_columns]
    rows = {name: tuple(row[place] for place in order) for name, row in table.rows.items()}
    table = replace(table, columns=model.table_columns, rows=rows)
    if "table" not in (scalings := model.detector.preparation.scalings):
        return table, problems
    table, wild = _without_codes(path, table, scalings["table"].distances(_matrix(table)))
    return table, problems + wild


def _matrix(table: FeatureTable) -> Matrix:
    return np.array(list(table.rows.values()))


def _unmatched(path: Path, table: FeatureTable, corpora: Sequence[Corpus]) -> Iterator[Problem]:
    names = {each.name: None for corpus in corpora for each in corpus.recordings}
    lacking = [name for name in names if name not in table.rows]
    spare = [name for name in table.rows if name not in names]
    if len(lacking) == len(names):
        raise InputError(
            f"{path} names none of the recordings: it has {some(spare)}, and the recordings "
            f"are called {some(lacking)}"
        )
    if lacking:
        gist = f"the feature table has no row for {len(lacking):,} of the recordings"
        yield Problem(path.name, f"it has no row for {some(lacking)}", False, gist)
    if spare:
        gist = f"{len(spare):,} of the feature table's rows match no recording"
        yield Problem(path.name, f"it has rows for unknown recordings: {some(spare)}", False, gist)


def _without_codes(
    path: Path, table: FeatureTable, distances: Matrix
) -> tuple[FeatureTable, list[Problem]]:
    """The table with its codes for a missing value as NaN, and a warning of every wild value."""
    matrix, is_wild = _matrix(table), distances > WILD
    is_code = is_wild & np.isin(matrix, _MISSING_CODES)
    names, problems = list(table.rows), []
    for marked, outcome in (
        (is_code, "looks like a code for a missing value, and counts as missing"),
        (is_wild & ~is_code, "lies far from all others, and counts as four standard deviations"),
    ):
        for column in np.flatnonzero(marked.any(axis=0)):
            title, rows = table.columns[column], np.flatnonzero(marked[:, column])
            places = [f"{table.origins[names[row]]} ({matrix[row, column]:g})" for row in rows]
            message = f"the value of '{title}' {outcome}, in {some(places)}"
            gist = f"in {len(rows):,} of the feature table's rows, the value of '{title}' {outcome}"
            problems.append(Problem(path.name, message, False, gist))
    kept = map(tuple, np.where(is_code, np.nan, matrix).tolist())
    return replace(table, rows=dict(zip(names, kept, strict=True))), problems
