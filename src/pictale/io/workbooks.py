"""Reads the cells of an Excel workbook as the text that its author sees."""

import datetime
import functools
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

from pictale.errors import InputError

MAX_UNPACKED_BYTES = 300_000_000
UNCALCULATED = "\0formula"
"""Stands for a formula that was written by a program, and that Excel has never worked out."""

Lines = Callable[[], Iterator[list[str]]]


@dataclass
class _Structure:
    """What openpyxl does not tell of a sheet while it streams it. Numbers count from 1."""

    merged: dict[int, list[tuple[int, int, int]]] = field(default_factory=lambda: defaultdict(list))
    """By first row: the first column, the last column and the last row of each merged range."""
    uncalculated: set[tuple[int, int]] = field(default_factory=set)
    used_columns: set[int] = field(default_factory=set)


@contextmanager
def worksheets(path: Path, content: bytes) -> Iterator[dict[str, Lines]]:
    """A way to go through each visible sheet, by its title."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 10**6
                raise InputError(f"unpacks to more than the limit of {limit} MB", path)
        with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            yield {
                each.title: functools.partial(_lines, each, _structure(each)) for each in visible
            }
    except InputError:
        raise
    except Exception as error:  # A damaged workbook fails in the ZIP, the XML or their meaning.
        raise InputError(
            f"cannot be read as an Excel workbook ({error}): save it as .xlsx without a "
            'password, or as "CSV UTF-8"',
            path,
        ) from None


def _structure(sheet: Any) -> _Structure:
    from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

    found = _Structure()
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            tag, place = element.tag.rpartition("}")[2], element.get("r")
            if tag == "mergeCell":
                left, top, right, bottom = range_boundaries(element.get("ref"))
                found.merged[top].append((left, right, bottom))
            elif tag == "c" and place and len(element):
                row, column = coordinate_to_tuple(place)
                found.used_columns.add(column)
                has_value = element.findtext("{*}v") or element.get("t") == "str"
                if not has_value and element.find("{*}f") is not None:
                    found.uncalculated.add((row, column))
            elif tag == "row":
                element.clear()
    return found


def _lines(sheet: Any, structure: _Structure) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would hide rows.
    held: dict[int, tuple[str, int]] = {}  # By column: a merged cell's text, and its last row.
    for number, row in enumerate(sheet.iter_rows(), start=1):
        texts = {
            column: UNCALCULATED if cell.value is None else shown(cell.value, cell.number_format)
            for column, cell in enumerate(row, start=1)
            if cell.value is not None or (number, column) in structure.uncalculated
        }
        for left, right, bottom in structure.merged.get(number, ()):
            # A title or a note across the table is one cell, and so is a column made wider.
            is_banner = texts.keys() == {left} and bottom == number
            for column in [] if is_banner else structure.used_columns:
                if left <= column <= right:
                    held[column] = texts.get(left, ""), bottom
        texts |= {column: text for column, (text, last) in held.items() if number <= last}
        yield [texts.get(column, "") for column in range(1, max(texts, default=0) + 1)]


def shown(value: object, style: str) -> str:
    """A typed cell as text. `style` is Excel's number format."""
    match value:
        case datetime.datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case datetime.time():
            whole = value.hour * 3600 + value.minute * 60 + value.second
            return _clock(whole + value.microsecond / 1e6, style)
        case datetime.timedelta():
            return _clock(value.total_seconds(), style)
        case int() | float() if not isinstance(value, bool) and value % 1 == 0:
            return str(int(value)).zfill(len(style) if re.fullmatch("0+", style) else 0)
        case float():  # A fourth decimal tells 1.234 from a thousand with a separator.
            return re.sub(r"^(-?[1-9]\d{0,2}\.\d{3})$", r"\g<1>0", str(value))
        case _:
            return str(value)


def _clock(seconds: float, style: str) -> str:
    # Excel takes a typed 1:30 for an hour and a half, and still shows 1:30. What it shows counts.
    minutes, rest = divmod(seconds, 60)
    shown = f"{minutes // 60:.0f}:{minutes % 60:02.0f}"
    return f"{shown}:{rest:06.3f}".removesuffix(".000") if "s" in style.lower() else shown
