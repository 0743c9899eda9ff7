"""Reads a corpus: a manifest, with one row a recording, or a known layout."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pictale import audio
from pictale.corpora.files import child, files_under
from pictale.corpora.headers import KNOWN, under_usual_names
from pictale.corpora.layouts import LAYOUTS
from pictale.corpora.rows import build_corpus
from pictale.errors import InputError, refuse, some
from pictale.io import transcripts
from pictale.io.sheets import Row, Sheet, Source, path_of, read_sheet
from pictale.records import Corpus, Exclusion, Problem

_OTHER_PARTS = ("test", "sample-gr", "normalised_audio", "fluency", "recall", "sentence")
"""Folders that come with a corpus, and that no one means by its root."""
_PURPOSES = {
    "participant": "that says who speaks in each recording",
    "label": "with the diagnosis, such as MCI or NC",
}


def read_corpus(source: Source, required: Sequence[str] = ()) -> Corpus:
    """A manifest, a folder that holds one, or a known layout, with the `required` columns."""
    corpus = survey(source, required)
    if corpus is None:
        raise InputError(
            f"holds no manifest.csv, and is not laid out as {', '.join(LAYOUTS)}. "
            f"`pictale check {source}` shows how to make a manifest for it",
            path_of(source),
        )
    refuse(corpus.source, corpus.problems)
    return corpus


def survey(source: Source, required: Sequence[str] = ()) -> Corpus | None:
    """A corpus with its problems listed, not raised. None for a folder that is no corpus."""
    if isinstance(source, Sheet):
        return read_manifest(source, required)
    if not source.exists():
        raise InputError("does not exist", source)
    source = resolved(source)
    if source.is_file() and source.suffix.lower() in {*audio.ENDINGS, *transcripts.ENDINGS} - {
        ".txt"
    }:
        raise InputError("is one recording: give a manifest, or a corpus's folder", source)
    if manifest := manifest_in(source) if source.is_dir() else source:
        return read_manifest(manifest, required)
    for layout, read in LAYOUTS.items():
        if entries := list(read(source)):
            return _from_layout(source, layout, entries, required)
    return None


def resolved(source: Path) -> Path:
    """Its whole path. A manifest that is a link stays in the folder that its rows refer to."""
    return source.resolve() if source.is_dir() else source.parent.resolve() / source.name


def _from_layout(
    folder: Path, layout: str, entries: Sequence[Row | Exclusion], required: Sequence[str]
) -> Corpus:
    rows = [each for each in entries if isinstance(each, Row)]
    corpus = build_corpus(folder, layout, rows)
    missing = [
        Problem(folder.name, f"no recording has a {column}: add the tables that come with {layout}")
        for column in required
        if not any(column in row.cells for row in rows)
    ]
    return replace(
        corpus,
        excluded=(*corpus.excluded, *(each for each in entries if isinstance(each, Exclusion))),
        problems=(*missing, *corpus.problems, *_strays(corpus)),
    )


def _strays(corpus: Corpus) -> Iterator[Problem]:
    used = {recording.audio.path.stem for recording in corpus.recordings if recording.audio}
    sounds = (path.relative_to(corpus.source) for path in files_under(corpus.source, audio.ENDINGS))
    strays = [
        path.as_posix()
        for path in sounds
        if path.stem not in used
        and not any(part.lower().startswith(_OTHER_PARTS) for part in path.parent.parts)
    ]
    if strays:
        message = f"audio that does not fit {corpus.layout} is passed over: {some(strays)}"
        yield Problem(corpus.source.name, message, False, "some audio does not fit the layout")


def manifest_in(folder: Path) -> Path | None:
    return child(folder, "manifest.csv", "manifest.tsv", "manifest.xlsx")


def read_manifest(source: Source, required: Sequence[str] = ()) -> Corpus:
    sheet = under_usual_names(read_sheet(source, KNOWN))
    path = sheet.path
    missing = tuple(_missing_columns(sheet, required))
    if not sheet.columns.keys() & {"path", "transcript", "recording"}:
        raise InputError(
            f"has no column named path, transcript or recording: add a path column that "
            f"names each audio file. {_columns_of(sheet)}",
            path,
        )
    if not sheet.rows:
        raise InputError("has a header but no rows", path)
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
