"""What the readers of the corpora share."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from pictale import audio
from pictale.corpora.files import child, children
from pictale.errors import InputError
from pictale.io.cells import fold
from pictale.io.sheets import Row, read_sheet
from pictale.records import Exclusion

Entries = Iterator[Row | Exclusion]


def descend(folder: Path, *names: str) -> Path:
    """The deepest of these nested folders. Users may point at any of them."""
    for name in names:
        folder = child(folder, name) or folder
    return folder


def inside(folder: Path, *names: str) -> list[Path]:
    """What a folder below this one holds, whatever the case of the names on the way."""
    for name in names:
        folder = child(folder, name) or folder / name
    return children(folder)


def by_stem(
    paths: Iterable[Path], pattern: str = ".*", endings: Collection[str] = audio.ENDINGS
) -> dict[str, Path]:
    """The files whose name fits a pattern, by that name in lower case. WAV wins over MP3."""
    return {
        path.stem.lower(): path
        for path in sorted(paths, key=lambda path: (path.stem, path.suffix.lower() == ".wav"))
        if path.suffix.lower() in endings and re.fullmatch(pattern, path.stem, re.IGNORECASE)
    }


def tables(folder: Path, *names: str) -> list[Path]:
    """The files with these names, in a folder or up to two above it."""
    places = [folder, *folder.parents[:2]]
    found = (next(filter(None, (child(each, name) for each in places)), None) for name in names)
    return list(filter(None, found))


def facts(paths: Iterable[Path], keys: Sequence[str], columns: Mapping[str, str]) -> dict[str, Row]:
    """The rows of some tables, with `columns` renamed to the manifest's.

    They are found by the cell under one of the `keys`, in lower case and without a file's ending.
    """
    found: dict[str, Row] = {}
    for path in paths:
        sheet = read_sheet(path, [*keys, *columns])
        key = next((key for key in keys if key in sheet.columns), None)
        if key is None:
            raise InputError(f"has no column named {keys[0]}", path)
        for row in (row for row in sheet.rows if key in row.cells):
            name = re.sub(r"\.(wav|mp3)$", "", fold(row.cells[key]))
            cells = {columns[each]: cell for each, cell in row.cells.items() if each in columns}
            found[name] = _joined(found.get(name), Row(row.origin, cells), name)
    return found


def entry(file: Path, known: Row | None = None, **cells: str | Path | None) -> Row:
    """The row of a file: what its name and place say, and what a table knows of it."""
    filled = {column: str(cell) for column, cell in cells.items() if cell}
    origin = known.origin if known else f"{file.parent.name}/{file.name}"
    return Row(origin, {**(known.cells if known else {}), **filled})


def without_files(known: Mapping[str, Row], found: Collection[str]) -> Entries:
    for name, row in known.items():
        if name not in found:
            yield Exclusion(name, f"{row.origin} lists it, but it has no file")


def _joined(earlier: Row | None, row: Row, name: str) -> Row:
    known = earlier.cells if earlier else {}
    for column, cell in row.cells.items():
        if earlier and fold(known.get(column, cell)) != fold(cell):
            raise InputError(f"{row.origin}: the {column} of {name} differs from {earlier.origin}")
    return Row(row.origin, {**known, **row.cells})
