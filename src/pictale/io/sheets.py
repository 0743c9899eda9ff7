"""Reads a table as people save it: CSV with any usual separator, or an Excel workbook."""

import csv
import itertools
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pictale.errors import InputError, refuse
from pictale.io.cells import fold
from pictale.io.files import as_text, read_bytes
from pictale.io.workbooks import UNCALCULATED, shown, worksheets
from pictale.options import TableLike
from pictale.records import Problem

ENDINGS = frozenset({".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods"})
MAX_ROWS = 100_000
MAX_BYTES = 200_000_000

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 50
"""How far down the header may stand."""
_MISSING = {"na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n", "-", "–", "—", ".", "?"}
_MISSING.add("--undefined--")  # As Praat writes it.
_TOTAL = re.compile(r"(?:grand )?totals?:?|[合总總][计計]")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u202a\u202c\u2060"))


@dataclass(frozen=True)
class Row:
    """The filled cells of a row, by their column's name in lower case."""

    origin: str
    cells: Mapping[str, str]
    number: int = 0


@dataclass(frozen=True)
class Sheet:
    path: Path
    columns: Mapping[str, str]
    """Each column's name in lower case, and as it was written."""
    rows: tuple[Row, ...]


Source = Path | Sheet
"""A file or a folder, or a table that came from Python."""


def as_source(given: TableLike) -> Source:
    """A DataFrame is read as the file that it would be saved as, in the working folder."""
    if isinstance(given, str | os.PathLike):
        return Path(given)
    if not hasattr(given, "reset_index"):
        raise InputError(f"give a path or a pandas DataFrame, and not a {type(given).__name__}")
    named = [name for name in given.index.names if name and name not in given.columns]
    frame = given.reset_index(named) if named else given
    cells = frame.astype(object).where(frame.notna(), "")
    numbers = (
        given.index
        if given.index.dtype.kind == "i" and given.index.is_unique
        else range(len(given))
    )
    lines = zip([0, *numbers], [list(frame.columns), *cells.to_numpy().tolist()], strict=True)
    return _under_header(
        Path.cwd() / "DataFrame", ((n, [shown(cell, "h:mm:ss") for cell in x]) for n, x in lines)
    )


def path_of(source: Source) -> Path:
    return source.path if isinstance(source, Sheet) else source


def read_sheet(path: Source, expected: Container[str]) -> Sheet:
    """The table under the header that names most of the `expected` columns."""
    if isinstance(path, Sheet):
        return path
    content = read_bytes(path, MAX_BYTES, InputError)
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return _from_workbook(path, content, expected)
    return parse_csv(as_text(content, path, InputError), path, expected)


def parse_csv(text: str, path: Path, expected: Container[str]) -> Sheet:
    separator, header_index = csv_layout(text, path, expected)
    numbered = enumerate(_lines(text, separator, path, strict=True), start=1)
    return _under_header(path, itertools.islice(numbered, header_index, None))


def csv_layout(text: str, path: Path, expected: Container[str]) -> tuple[str, int]:
    """The separator, and how many rows stand above the header."""
    heads = {each: _head(_lines(text, each, path, strict=False), expected) for each in _SEPARATORS}
    separator = max(heads, key=lambda each: heads[each][0])
    return separator, heads[separator][1]


def _from_workbook(path: Path, content: bytes, expected: Container[str]) -> Sheet:
    with worksheets(path, content) as pages:
        heads = {title: _head(rows(), expected) for title, rows in pages.items()}
        best = max(heads, key=lambda title: heads[title][0])
        named = heads[best][0][0]
        rivals = [title for title, (score, _) in heads.items() if named and score[0] == named]
        if len(rivals) > 1:
            raise InputError(
                f"has several sheets that could be the table ({', '.join(rivals)}): "
                "keep one, or save it as a file of its own",
                path,
            )
        numbered = enumerate(pages[best](), start=1)
        return _under_header(path, itertools.islice(numbered, heads[best][1], None), ragged=True)


def _lines(text: str, separator: str, path: Path, strict: bool) -> Iterator[list[str]]:
    """With `strict`, a quotation mark that swallows other rows is an error."""
    end = "\0"
    source = (line[0] for line in re.finditer(r".*\n|.+", text))
    reader = csv.reader(itertools.chain(source, [end]), delimiter=separator, skipinitialspace=True)
    row = 1
    try:
        for cells in reader:
            if cells == [end]:
                return
            if any(end in cell or _holds_a_row(cell, separator, len(cells)) for cell in cells):
                raise csv.Error
            yield cells
            row += 1
    except csv.Error:
        if strict:
            raise InputError(f"{path}, row {row}: a quotation mark is never closed") from None


def _holds_a_row(cell: str, separator: str, width: int) -> bool:
    # A note may run over several lines, but seldom with as many separators as a whole row.
    return "\n" in cell and cell.count(separator) >= max(width - 1, 1)


def _head(lines: Iterable[Sequence[str]], expected: Container[str]) -> tuple[tuple[int, int], int]:
    """How much the likeliest header looks like one, and its index."""
    top = [{fold(_clean(cell)) for cell in line} for line in itertools.islice(lines, _TITLE_ROWS)]
    scores = [(sum(name in expected for name in names), len(names - {""})) for names in top]
    return max(scores, default=(0, 0)), scores.index(max(scores)) if scores else 0


def _under_header(
    path: Path, numbered: Iterator[tuple[int, list[str]]], ragged: bool = False
) -> Sheet:
    header = [_clean(cell) for cell in next(numbered, (0, []))[1]]
    keys = _keys(path, header)
    rows: list[Row] = []
    for number, line in numbered:
        cells = [_clean(cell) for cell in line]
        if any(cells[len(header) :]) and not ragged:
            raise InputError(
                f"{path}, row {number}: it has {len(cells)} cells under {len(header)} column "
                "names. Put quotation marks around a value that holds the separator"
            )
        # The header comes again where two tables were joined.
        is_header = all(fold(a) == b for a, b in itertools.zip_longest(cells, keys, fillvalue=""))
        if not is_header and (filled := _filled(cells, keys)):
            rows.append(Row(f"{path.name}, row {number}", filled, number))
        if len(rows) > MAX_ROWS:
            raise InputError(f"has more than the limit of {MAX_ROWS:,} rows", path)
    if rows and _TOTAL.fullmatch(fold(next(iter(rows[-1].cells.values())))):
        rows.pop()
    named = {key: name for key, name in zip(keys, header, strict=True) if key}
    unnamed = {key: key for row in rows for key in row.cells if key not in named}
    sheet = Sheet(path, named | unnamed, tuple(rows))
    refuse(path, _uncalculated(sheet))
    return sheet


def _uncalculated(sheet: Sheet) -> Iterator[Problem]:
    advice = "a formula with no stored value. Open the workbook in Excel, and save it again"
    if UNCALCULATED in sheet.columns.values():
        yield Problem(sheet.path.name, f"its header has {advice}")
    for row in sheet.rows:
        for key in (key for key, cell in row.cells.items() if cell == UNCALCULATED):
            yield Problem(row.origin, f"{sheet.columns[key]} is {advice}")


def _keys(path: Path, header: Sequence[str]) -> list[str]:
    keys = [fold(name) for name in header]
    if not any(keys):
        raise InputError("is empty", path)
    if twice := [key for key, count in Counter(keys).items() if key and count > 1]:
        raise InputError(f"has more than one column named '{twice[0]}': rename or drop one", path)
    return keys


def _filled(cells: Sequence[str], keys: Sequence[str]) -> dict[str, str]:
    return {
        key or f"unnamed {number}": cell
        for number, (cell, key) in enumerate(itertools.zip_longest(cells, keys), start=1)
        if cell and cell.lower() not in _MISSING
    }


def _clean(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell.translate(_INVISIBLE))
    cell = cell.strip()
    if cell.startswith(("'=", "'+", "'-", "'@")):  # The apostrophe keeps it from being a formula.
        return cell[1:]
    # Exports write ="007" to stop Excel from dropping the zeros.
    return cell[2:-1].strip() if cell.startswith('="') and cell.endswith('"') else cell
