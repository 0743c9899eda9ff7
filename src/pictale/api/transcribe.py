"""`transcribe`: from recordings to transcript files."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from pictale.api.steps import load_inputs, settle
from pictale.corpora.cohort import as_asked
from pictale.errors import counted, some
from pictale.io.files import file_name
from pictale.io.outputs import Output
from pictale.io.results import Cell, Tabular, manifest_cells
from pictale.io.transcripts import FORMATS, render_transcript
from pictale.options import Names, PathLike, RecipeOptions, TableLike, choices
from pictale.recipe import Recipe
from pictale.records import Corpus, Exclusion, Recording, Transcript
from pictale.runtime.cache import fingerprint
from pictale.runtime.executor import Executor
from pictale.transcription import pipeline


@dataclass(frozen=True, repr=False)
class Transcription(Tabular):
    """As a table, it has a row for each word."""

    transcripts: Mapping[str, Transcript]
    """By recording."""
    excluded: tuple[Exclusion, ...]
    out: Path | None = None
    header = ("recording", "word", "start", "end", "speaker")

    @property
    def gist(self) -> str:
        return f"{counted(len(self.transcripts), 'transcript')}, {len(self.excluded)} excluded"

    def table_rows(self) -> Iterator[dict[str, Cell]]:
        for name, transcript in self.transcripts.items():
            for x in transcript.words:
                yield dict(zip(self.header, (name, x.text, x.start, x.end, x.speaker), strict=True))


def transcribe(
    inputs: "TableLike | Sequence[TableLike]",
    out: PathLike | None = None,
    *,
    format: Names = "json",
    **given: Unpack[RecipeOptions],
) -> Transcription:
    """Transcribe each recording, and write it to `out` in each `format`."""
    options, recipe = settle(given, RecipeOptions)
    formats = choices("--format", format, FORMATS)
    with Executor.of(options) as executor:
        corpus = load_inputs(inputs, executor)
        sources = {file_name(each.name): _marks(each) for each in corpus.recordings} if out else {}
        output = Output(Path(out), "transcribe", accumulates=True, sources=sources) if out else None
        return transcribe_corpus(as_asked(corpus, options), recipe, executor, output, formats)


def transcribe_corpus(
    corpus: Corpus,
    recipe: Recipe,
    executor: Executor,
    output: Output | None,
    formats: Sequence[str],
) -> Transcription:
    if output:
        endings = [render_transcript(Transcript(None, ""), "", each)[0] for each in formats]
        output.reserve(
            *(file_name(each.name) + end for each in corpus.recordings for end in endings)
        )
    batch = pipeline.transcribe(corpus.recordings, recipe, executor)
    transcripts = {name: each.transcript for name, each in batch.done.items() if each.transcript}
    empty = [Exclusion(name, "there is no audio") for name in batch.done if name not in transcripts]
    if wordless := [name for name, each in transcripts.items() if not each.words]:
        executor.progress.note(f"No words were heard in {some(wordless)}.")
    if output and transcripts:
        output.publish(
            {
                file_name(name) + ending: content
                for name, transcript in transcripts.items()
                for ending, content in (render_transcript(transcript, name, f) for f in formats)
            }
        )
    excluded, manifest = (
        (*corpus.excluded, *batch.failed, *empty),
        manifest_cells(corpus, batch.done.values()),
    )
    return Transcription(
        transcripts, excluded, output.folder if output else None, manifest=manifest
    )


def _marks(recording: Recording) -> list[str]:
    """A recording stays the same one if its file is moved, or edited where it lies."""
    path = recording.audio.path if recording.audio else recording.transcript_file
    if path is None or not os.access(path, os.R_OK) or not path.is_file():
        return []
    return [fingerprint(str(path)), fingerprint(path)]
