"""PROCESS 2025: a picture description and two fluency tasks a person."""

from pathlib import Path

from pictale.corpora.files import children
from pictale.corpora.layouts.parts import (
    Entries,
    by_stem,
    descend,
    entry,
    facts,
    tables,
    without_files,
)
from pictale.io.sheets import Row

_NAME = r"Process-\w+-\d+__[a-z]+"
_COLUMNS = {
    "class": "label",
    "gender": "sex",
    "age": "age",
    "converted-mmse": "mmse",
    "trainordev": "set",
}


def read(folder: Path) -> Entries:
    folder = descend(folder, "PROCESS-V1")
    paths = [path for each in children(folder) for path in (each, *children(each))]
    sounds, texts = by_stem(paths, _NAME), by_stem(paths, _NAME, [".txt"])
    files = texts | sounds
    if not files:
        return
    known = facts(tables(folder, "dem-info.csv"), ["record-id"], _COLUMNS)
    for name, file in sorted(files.items()):
        person, _, task = file.stem.rpartition("__")
        row = known.get(person.lower())
        own = {"path": sounds.get(name), "transcript": texts.get(name), "age": _age(row)}
        yield entry(file, row, participant=person, picture=task.upper(), language="en", **own)
    if folder.name.lower() not in known:  # Unless the user pointed at one person's folder.
        yield from without_files(known, {name.rpartition("__")[0] for name in files})


def _age(row: Row | None) -> str | None:
    """Without the star that marks an estimate."""
    return row.cells.get("age", "").rstrip("*") if row else None
