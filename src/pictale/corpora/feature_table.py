"""The user's own features: one row a recording."""

import math
from pathlib import Path

from pictale.corpora.cells import Numbers
from pictale.corpora.problems import refuse
from pictale.corpora.rows import COLUMNS
from pictale.corpora.sheets import Sheet, read_sheet
from pictale.errors import InputError
from pictale.records import FeatureTable, Problem

_NEVER_INPUTS = {*COLUMNS, "dx", "diagnosis", "class", "gender", "educ"} - {"recording"}


def read_feature_table(path: Path) -> FeatureTable:
    """A table with a `recording` column, and numbers in all the others."""
    sheet = read_sheet(path, ["recording"])
    features = _feature_columns(sheet)
    numbers = Numbers.of(
        row.cells[key] for row in sheet.rows for key in features if key in row.cells
    )
    rows: dict[str, tuple[float, ...]] = {}
    origins, problems = {}, []
    for row in sheet.rows:
        values = dict.fromkeys(features, math.nan)
        for key in filter(row.cells.__contains__, features):
            try:
                values[key] = numbers.read(row.cells[key])
            except ValueError as error:
                message = f"{sheet.columns[key]} '{row.cells[key]}' {error}"
                problems.append(Problem(row.origin, message))
        name = row.cells.get("recording", "")
        if not name:
            problems.append(Problem(row.origin, "it names no recording"))
        elif name in rows:
            problems.append(Problem(row.origin, f"duplicate recording name '{name}'"))
        rows[name] = tuple(values.values())
        origins[name] = row.origin.removeprefix(f"{path.name}, ")
    refuse(path, problems)
    return FeatureTable(tuple(sheet.columns[key] for key in features), rows, origins)


def _feature_columns(sheet: Sheet) -> list[str]:
    features = [key for key in sheet.columns if key != "recording"]
    if "recording" not in sheet.columns:
        raise InputError(f"{sheet.path} has no column named 'recording': add one, with their names")
    if refused := [sheet.columns[key] for key in features if key in _NEVER_INPUTS]:
        raise InputError(
            f"{sheet.path} has columns that belong in the manifest and are never model inputs: "
            f"remove {', '.join(refused)}"
        )
    # Such a column is usually the row's number, which gives the label away in a sorted table.
    if unnamed := [key for key in features if key.startswith("unnamed")]:
        raise InputError(
            f"{sheet.path} has a column without a name ({unnamed[0]}): name or drop it"
        )
    if not features or not sheet.rows:
        raise InputError(f"{sheet.path} holds no features")
    return features
