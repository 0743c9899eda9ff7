"""Reads the cells of an Excel workbook as the text that its author sees."""

import datetime
import functools
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pictale.errors import InputError

MAX_UNPACKED_BYTES = 300_000_000

Lines = Callable[[], Iterator[list[str]]]


@contextmanager
def worksheets(path: Path, content: bytes) -> Iterator[dict[str, Lines]]:
    """A way to go through each visible sheet, by its title."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 10**6
                raise InputError(f"{path} unpacks to more than the limit of {limit} MB")
        with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            yield {sheet.title: functools.partial(_lines, sheet) for sheet in visible}
    except InputError:
        raise
    except Exception as error:  # A damaged workbook fails in the ZIP, the XML or their meaning.
        raise InputError(
            f"{path} cannot be read as an Excel workbook ({error}): save it as .xlsx without a "
            'password, or as "CSV UTF-8"'
        ) from None


def _lines(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would hide rows.
    for row in sheet.iter_rows():
        yield ["" if cell.value is None else _shown(cell.value, cell.number_format) for cell in row]


def _shown(value: object, style: str) -> str:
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
