"""`transcribe`: from recordings to transcript files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from pictale.filenames import file_name
from pictale.formats import FORMATS, render_transcript
from pictale.options import Names, PathLike, RecipeOptions
from pictale.pipeline.cases import heard_as_asked
from pictale.pipeline.job import Job, choices
from pictale.pipeline.outputs import Output
from pictale.pipeline.sources import read_sources
from pictale.records import Corpus, Exclusion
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
    return transcribe_corpus(read_sources(inputs, job), out, formats, job)


def transcribe_corpus(
    corpus: Corpus, out: PathLike | None, formats: Sequence[str], job: Job
) -> Transcription:
    output = Output(Path(out), "transcribe", accumulates=True) if out else None
    if output:
        endings = [render_transcript(Transcript(None, ""), "", each)[0] for each in formats]
        output.reserve(file_name(each.name) + end for each in corpus.recordings for end in endings)
    heard = heard_as_asked(corpus.recordings, job, words=True)
    transcripts = {name: each.transcript for name, each in heard.done.items() if each.transcript}
    empty = [Exclusion(name, "there is no audio") for name in heard.done if name not in transcripts]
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
