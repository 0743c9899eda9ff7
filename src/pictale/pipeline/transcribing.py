"""`transcribe`: from recordings to transcript files."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from pictale.cache import fingerprint
from pictale.corpora.problems import some
from pictale.filenames import file_name
from pictale.formats import FORMATS, render_transcript
from pictale.options import Names, PathLike, RecipeOptions
from pictale.pipeline.hearing import hear
from pictale.pipeline.job import Job, choices
from pictale.pipeline.outputs import Output
from pictale.pipeline.sources import read_sources
from pictale.records import Corpus, Exclusion, Recording
from pictale.transcript import Transcript


@dataclass(frozen=True)
class Transcription:
    transcripts: Mapping[str, Transcript]
    """By recording."""
    excluded: tuple[Exclusion, ...]
    out: Path | None


def transcribe(
    inputs: PathLike | Sequence[PathLike],
    out: PathLike | None = None,
    *,
    format: Names = "json",
    **options: Unpack[RecipeOptions],
) -> Transcription:
    """Transcribe each recording, and write it to `out` in each `format`."""
    job = Job.of(options, RecipeOptions)
    formats = choices("--format", format, FORMATS)
    corpus = read_sources(inputs, job)
    sources = {file_name(each.name): _marks(each) for each in corpus.recordings} if out else {}
    return transcribe_corpus(corpus, out, formats, job, sources)


def transcribe_corpus(
    corpus: Corpus,
    out: PathLike | None,
    formats: Sequence[str],
    job: Job,
    sources: Mapping[str, list[str]] | None = None,
) -> Transcription:
    output = (
        Output(Path(out), "transcribe", accumulates=True, sources=sources or {}) if out else None
    )
    if output:
        endings = [render_transcript(Transcript(None, ""), "", each)[0] for each in formats]
        output.reserve(file_name(each.name) + end for each in corpus.recordings for end in endings)
    heard = hear(job.as_asked(corpus.recordings), job.recipe, job.bench, "words")
    transcripts = {name: each.transcript for name, each in heard.done.items() if each.transcript}
    empty = [Exclusion(name, "there is no audio") for name in heard.done if name not in transcripts]
    if wordless := [name for name, each in transcripts.items() if not each.words]:
        job.bench.progress.note(f"No words were heard in {some(wordless)}.")
    if output and transcripts:
        output.publish(
            {
                file_name(name) + ending: content
                for name, transcript in transcripts.items()
                for ending, content in (render_transcript(transcript, name, f) for f in formats)
            }
        )
    return Transcription(
        transcripts, (*corpus.excluded, *heard.failed, *empty), output.folder if output else None
    )


def _marks(recording: Recording) -> list[str]:
    """A recording stays the same one if its file is moved, or edited where it lies."""
    path = recording.audio.path if recording.audio else recording.transcript
    if path is None or not os.access(path, os.R_OK) or not path.is_file():
        return []
    return [fingerprint(str(path)), fingerprint(path)]
