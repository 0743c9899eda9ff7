"""The manifest: one row a recording."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pictale.corpora.files import child
from pictale.corpora.headers import KNOWN, under_usual_names
from pictale.corpora.rows import build_corpus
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
    sheet = under_usual_names(read_sheet(path, KNOWN))
    missing = tuple(_missing_columns(sheet, required))
    if not sheet.columns.keys() & {"path", "transcript", "recording"}:
        raise InputError(
            f"{path} has no column named path, transcript or recording: add a path column that "
            f"names each audio file. {_columns_of(sheet)}"
        )
    if not sheet.rows:
        raise InputError(f"{path} has a header but no rows")
    corpus = corpus_of(sheet)
    return replace(corpus, problems=missing + corpus.problems)


def corpus_of(sheet: Sheet) -> Corpus:
    """The study in a sheet whose columns have the manifest's names."""
    return replace(build_corpus(sheet.path, "manifest", sheet.rows), headers=sheet.columns)


def _missing_columns(sheet: Sheet, required: Sequence[str]) -> Iterator[Problem]:
    for column in required:
        if column not in sheet.columns:
            advice = f"add one {_PURPOSES.get(column, '')}".strip() + ", or rename yours"
            message = f"there is no column named '{column}': {advice}. {_columns_of(sheet)}"
            yield Problem(sheet.path.name, message)


def _columns_of(sheet: Sheet) -> str:
    return f"Its columns are {', '.join(list(sheet.columns.values())[:20])}"
