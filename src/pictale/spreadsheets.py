"""Writes CSV in which text stays text."""

import csv
import io
import math
from collections.abc import Iterable

Cell = str | float | None
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def to_csv(header: Iterable[str], rows: Iterable[Iterable[Cell]], delimiter: str = ",") -> str:
    """What is missing is an empty cell. Text that a spreadsheet would run gets an apostrophe."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(_safe, row) for row in (header, *rows))
    return text.getvalue()


def _safe(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell
    return None if cell is None or math.isnan(cell) else cell
