"""Tells which kind of corpus a path is, and reads it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pictale import audio, formats
from pictale.corpora.layouts import LAYOUTS
from pictale.corpora.manifest import manifest_in, read_manifest
from pictale.corpora.problems import refuse
from pictale.corpora.rows import build_corpus
from pictale.errors import InputError
from pictale.records import Corpus, Problem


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
    source = source.resolve() if source.is_dir() else source.parent.resolve() / source.name
    if source.is_file() and source.suffix.lower() in (audio.ENDINGS | formats.ENDINGS) - {".txt"}:
        raise InputError(f"{source} is one recording: give a manifest, or a corpus's folder")
    if manifest := manifest_in(source) if source.is_dir() else source:
        return read_manifest(manifest, required)
    for layout, read in LAYOUTS.items():
        if rows := read(source):
            corpus = build_corpus(source, layout, rows)
            absent = [each for each in required if not any(each in row.cells for row in rows)]
            advice = f"put the table that comes with {layout} in its folder"
            missing = (Problem(source.name, f"no recording has a {c}: {advice}") for c in absent)
            return replace(corpus, problems=(*missing, *corpus.problems))
    return None
