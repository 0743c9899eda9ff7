"""The manifest: one row a recording."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pictale.corpora.files import child
from pictale.corpora.rows import COLUMNS, build_corpus
from pictale.corpora.sheets import Sheet, read_sheet
from pictale.errors import InputError
from pictale.records import Corpus, Problem

_PURPOSES = {
    "participant": "that says who speaks in each recording",
    "label": "with the diagnosis, such as MCI or NC",
}


def manifest_in(folder: Path) -> Path | None:
    return child(folder, "manifest.csv", "manifest.tsv", "manifest.xlsx")


def read_manifest(path: Path, required: Sequence[str] = ()) -> Corpus:
    sheet = read_sheet(path, COLUMNS)
    missing = tuple(_missing_columns(sheet, required))
    if not sheet.columns.keys() & {"path", "transcript", "recording"}:
        raise InputError(
            f"{path} has no column named path, transcript or recording: add a path column that "
            f"names each audio file. {_columns_of(sheet)}"
        )
    if not sheet.rows:
        raise InputError(f"{path} has a header but no rows")
    corpus = build_corpus(path, "manifest", sheet.rows)
    return replace(corpus, problems=missing + corpus.problems)


def _missing_columns(sheet: Sheet, required: Sequence[str]) -> Iterator[Problem]:
    for column in required:
        if column not in sheet.columns:
            advice = f"add one {_PURPOSES.get(column, '')}".strip()
            message = f"there is no column named '{column}': {advice}. {_columns_of(sheet)}"
            yield Problem(sheet.path.name, message)


def _columns_of(sheet: Sheet) -> str:
    return f"Its columns are {', '.join(list(sheet.columns.values())[:20])}"
