"""The user's own features, one row a recording: read, matched with a study, and screened."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from pictale.arrays import Floats
from pictale.corpora.feature_leaks import leaks
from pictale.corpora.outliers import WILD, are_codes, wildness
from pictale.corpora.rows import COLUMNS
from pictale.errors import InputError, refuse, some
from pictale.io.cells import Numbers, fold
from pictale.io.sheets import Sheet, as_source, read_sheet
from pictale.options import TableLike
from pictale.records import Corpus, FeatureTable, Problem

_NEVER_INPUTS = {*COLUMNS, "dx", "diagnosis", "class", "gender", "educ"} - {"recording"}


def table_to_train_on(
    source: TableLike, corpora: Sequence[Corpus]
) -> tuple[FeatureTable, list[Problem]]:
    """The table, with all that is wrong with it."""
    sheet = read_sheet(as_source(source), ["recording"])
    columns, matrix = _numbers(sheet, _feature_columns(sheet))
    problems = list(_unmatched(sheet, corpora))
    table, wild = _without_codes(sheet, columns, matrix, wildness(matrix))
    advice = "Remove it from the table, which is for measures of speech that the manifest lacks"
    for column, why in leaks(table, corpora):
        problems.append(Problem(sheet.path.name, f"the column '{column}' {why}. {advice}"))
    return table, problems + wild


def table_for_model(
    source: TableLike,
    corpus: Corpus,
    columns: tuple[str, ...],
    distances: Callable[[Floats], Floats],
) -> tuple[FeatureTable, list[Problem]]:
    """The table with a model's `columns`, which has the `distances` from its training data."""
    sheet = read_sheet(as_source(source), ["recording"])
    given = _feature_columns(sheet)
    problems = list(_unmatched(sheet, [corpus]))
    if lacking := [name for name in columns if fold(name) not in given]:
        raise InputError(f"lacks columns that the model needs: {some(lacking)}", sheet.path)
    _, matrix = _numbers(sheet, [fold(name) for name in columns])
    table, wild = _without_codes(sheet, columns, matrix, distances(matrix))
    return table, problems + wild


def _numbers(sheet: Sheet, keys: Sequence[str]) -> tuple[tuple[str, ...], Floats]:
    """The headers of some columns, and their cells as rows × columns."""
    style = Numbers.of(row.cells[key] for row in sheet.rows for key in keys if key in row.cells)
    matrix, problems, seen = np.full((len(sheet.rows), len(keys)), np.nan), [], set()
    for row, values in zip(sheet.rows, matrix, strict=True):
        for place, key in enumerate(keys):
            try:
                values[place] = style.read(row.cells[key]) if key in row.cells else math.nan
            except ValueError as error:
                message = f"{sheet.columns[key]} '{row.cells[key]}' {error}"
                problems.append(Problem(row.origin, message))
        if not (name := row.cells.get("recording")):
            problems.append(Problem(row.origin, "it names no recording"))
        elif name in seen:
            problems.append(Problem(row.origin, f"duplicate recording name '{name}'"))
        seen.add(name)
    refuse(sheet.path, problems)
    return tuple(sheet.columns[key] for key in keys), matrix


def _feature_columns(sheet: Sheet) -> list[str]:
    features = [key for key in sheet.columns if key != "recording"]
    if "recording" not in sheet.columns:
        raise InputError("has no column named 'recording': add one, with their names", sheet.path)
    if refused := [sheet.columns[key] for key in features if key in _NEVER_INPUTS]:
        raise InputError(
            f"has columns that belong in the manifest and are never model inputs: "
            f"remove {', '.join(refused)}",
            sheet.path,
        )
    # Such a column is usually the row's number, which gives the label away in a sorted table.
    if unnamed := [key for key in features if key.startswith("unnamed")]:
        raise InputError(f"has a column without a name ({unnamed[0]}): name or drop it", sheet.path)
    if not features or not sheet.rows:
        raise InputError("holds no features", sheet.path)
    return features


def _unmatched(sheet: Sheet, corpora: Sequence[Corpus]) -> Iterator[Problem]:
    names = {each.name: None for corpus in corpora for each in corpus.recordings}
    rows = {row.cells["recording"]: None for row in sheet.rows if "recording" in row.cells}
    lacking, spare = [x for x in names if x not in rows], [x for x in rows if x not in names]
    where = sheet.path.name
    if len(lacking) == len(names):
        raise InputError(
            f"names none of the recordings: it has {some(spare)}, and the recordings "
            f"are called {some(lacking)}",
            sheet.path,
        )
    if lacking:
        gist = f"the feature table has no row for {len(lacking):,} of the recordings"
        yield Problem(where, f"it has no row for {some(lacking)}", False, gist)
    if spare:
        gist = f"{len(spare):,} of the feature table's rows match no recording"
        yield Problem(where, f"it has rows for unknown recordings: {some(spare)}", False, gist)


def _without_codes(
    sheet: Sheet, columns: tuple[str, ...], matrix: Floats, distances: Floats
) -> tuple[FeatureTable, list[Problem]]:
    """The table with its codes for a missing value as NaN, and a warning of every wild value."""
    is_wild, problems = distances > WILD, []
    is_code = are_codes(matrix, distances)
    for marked, outcome in (
        (is_code, "looks like a code for a missing value, and counts as missing"),
        (
            is_wild & ~is_code,
            "lies far from all others, and a model takes it as four standard deviations",
        ),
    ):
        for column in np.flatnonzero(marked.any(axis=0)):
            title, rows = columns[column], np.flatnonzero(marked[:, column])
            places = [f"row {sheet.rows[row].number} ({matrix[row, column]:g})" for row in rows]
            message = f"the value of '{title}' {outcome}, in {some(places)}"
            gist = f"in {len(rows):,} of the feature table's rows, the value of '{title}' {outcome}"
            problems.append(Problem(sheet.path.name, message, False, gist))
    kept = zip(sheet.rows, np.where(is_code, np.nan, matrix).tolist(), strict=True)
    return FeatureTable(columns, {row.cells["recording"]: tuple(x) for row, x in kept}), problems
