"""What the readers of the corpora share."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pictale import audio
from pictale.corpora.files import child, children
from pictale.corpora.sheets import Row, fold, read_sheet
from pictale.errors import InputError


def sounds(folder: Path | None, pattern: str) -> Iterator[tuple[Path, re.Match[str]]]:
    """The audio files in a folder whose name, without its ending, fits a pattern."""
    for path in children(folder) if folder else []:
        match = re.fullmatch(pattern, path.stem, re.IGNORECASE)
        if match and path.suffix.lower() in audio.ENDINGS:
            yield path, match


def descend(folder: Path, *names: str) -> Path:
    """The deepest of these nested folders. Users may point at any of them."""
    for name in names:
        folder = child(folder, name) or folder
    return folder


def tables(folders: Iterable[Path], *names: str) -> list[Path]:
    """The files with these names, each from the first folder that has it."""
    found = (next(filter(None, (child(each, name) for each in folders)), None) for name in names)
    return list(filter(None, found))


def facts(paths: Iterable[Path], columns: Mapping[str, str]) -> dict[str, Row]:
    """The rows of some tables by their key, with `columns` renamed to the manifest's.

    The key is the column that is renamed to `key`, in lower case and without a file's ending.
    """
    found: dict[str, Row] = {}
    for path in paths:
        sheet = read_sheet(path, columns)
        if "key" not in map(columns.get, sheet.columns):
            raise InputError(f"{path} has no column named {next(iter(columns))}")
        for row in sheet.rows:
            cells = {columns[name]: cell for name, cell in row.cells.items() if name in columns}
            key = fold(re.sub(r"(?i)\.(wav|mp3)$", "", cells.pop("key", "")))
            earlier = found.get(key, Row("", {}))
            if clash := [
                name for name in cells if earlier.cells.get(name, cells[name]) != cells[name]
            ]:
                raise InputError(
                    f"{row.origin} and {earlier.origin} give {key} different {clash[0]}s"
                )
            if key:
                found[key] = Row(row.origin, {**earlier.cells, **cells})
    return found


def entry(file: Path, known: Row | None = None, **cells: str | Path | None) -> Row:
    """The row of a file: what its name and place say, and what a table knows of it."""
    filled = {column: str(cell) for column, cell in cells.items() if cell}
    origin = known.origin if known else f"{file.parent.name}/{file.name}"
    return Row(origin, {**(known.cells if known else {}), **filled})
