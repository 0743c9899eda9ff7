"""Tells which kind of corpus a path is, and reads it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pictale import audio, formats
from pictale.corpora.files import files_under
from pictale.corpora.layouts import LAYOUTS
from pictale.corpora.manifest import manifest_in, read_manifest
from pictale.corpora.problems import refuse, some
from pictale.corpora.rows import build_corpus
from pictale.corpora.sheets import Row
from pictale.errors import InputError
from pictale.records import Corpus, Exclusion, Problem

_OTHER_PARTS = ("test", "sample-gr", "normalised_audio", "fluency", "recall", "sentence")
"""Folders that come with a corpus, and that no one means by its root."""


def read_corpus(source: Path, required: Sequence[str] = ()) -> Corpus:
    """A manifest, a folder that holds one, or a known layout, with the `required` columns."""
    corpus = survey(source, required)
    if corpus is None:
        raise InputError(
            f"{source} holds no manifest.csv, and is not laid out as {', '.join(LAYOUTS)}. "
            f"`pictale check {source}` shows how to make a manifest for it"
        )
    refuse(source, corpus.problems)
    return corpus


def survey(source: Path, required: Sequence[str] = ()) -> Corpus | None:
    """A corpus with its problems listed, not raised. None for a folder that is no corpus."""
    if not source.exists():
        raise InputError(f"{source} does not exist")
    source = resolved(source)
    if source.is_file() and source.suffix.lower() in {*audio.ENDINGS, *formats.ENDINGS} - {".txt"}:
        raise InputError(f"{source} is one recording: give a manifest, or a corpus's folder")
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
