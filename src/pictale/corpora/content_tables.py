"""Reads the table beside a picture: its content units, their wordings and their places."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pictale.errors import InputError
from pictale.io.cells import Numbers, fold
from pictale.io.sheets import Row, read_sheet
from pictale.records import ContentTable, ContentUnit
from pictale.text.words import letters

ENDINGS = (".units.csv", ".units.tsv", ".units.xlsx")
DRAFT_COLUMN = "drafted_from"
COLUMNS = ("unit", "wordings", "x", "y", DRAFT_COLUMN)
_MOST_UNITS = 500
_SEPARATOR = re.compile(r"[|;,/()\n；，、｜（）]| or ")


def read_content_table(path: Path) -> ContentTable:
    sheet = read_sheet(path, COLUMNS)
    rows = sheet.rows
    if not {"unit", "wordings"} <= sheet.columns.keys():
        found = ", ".join(sheet.columns.values())
        raise InputError(f"needs the columns unit and wordings, and has {found}", path)
    if not 0 < len(rows) <= _MOST_UNITS:
        raise InputError(f"has {len(rows):,} units: give 1 to {_MOST_UNITS}", path)
    owners: dict[str, Row] = {}
    names: dict[str, Row] = {}
    for row in rows:
        if not (name := letters(row.cells.get("unit", ""))):
            raise InputError(f"{row.origin}: the unit has no name")
        for text, taken in [(name, names), *((x, owners) for x in _wordings(row))]:
            if (first := taken.setdefault(text, row)) is not row:
                raise InputError(f"{row.origin}: '{text}' is also in {first.origin}: keep one")
    units = (
        ContentUnit(name, tuple(dict.fromkeys(own + _wordings(row))), place)
        for row, place in zip(rows, _places(rows), strict=True)
        for name in [row.cells["unit"]]
        for own in [[x for x in _parts(name) if x not in owners]]
    )
    return ContentTable(path, tuple(units), any(DRAFT_COLUMN in row.cells for row in rows))


def _wordings(row: Row) -> list[str]:
    return _parts(row.cells.get("wordings", ""))


def _parts(cell: str) -> list[str]:
    return [fold(x) for x in _SEPARATOR.split(cell) if letters(x)]


def _places(rows: Sequence[Row]) -> Iterator[tuple[float, float] | None]:
    """They are in percent or, if none is above 1, in fractions."""
    cells = [[row.cells[x].rstrip("% ") for x in "xy" if x in row.cells] for row in rows]
    numbers = Numbers.of(cell for pair in cells for cell in pair)
    places = []
    for row, pair in zip(rows, cells, strict=True):
        try:
            place = list(map(numbers.read, pair))
        except ValueError as error:
            raise InputError(f"{row.origin}: x or y {error}") from None
        if len(place) == 1:
            raise InputError(f"{row.origin}: give both x and y, or neither")
        if wrong := [each for each in place if not 0 <= each <= 100]:
            raise InputError(
                f"{row.origin}: {wrong[0]:g} is not from 0 to 100: x and y are percent of "
                "the picture's width and height, from its top left corner"
            )
        places.append(place)
    whole = 100 if any(each > 1 for place in places for each in place) else 1
    return ((x[0] / whole, x[1] / whole) if x else None for x in places)
