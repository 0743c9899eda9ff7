"""`transcribe`: from recordings to transcript files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from pictale.api.steps import load_inputs, settle
from pictale.corpora.cohort import as_asked
from pictale.errors import InputError, counted, some
from pictale.io.files import file_name
from pictale.io.outputs import Output
from pictale.io.results import Cell, Tabular, manifest_cells, to_csv
from pictale.io.transcripts import FORMATS, render_transcript
from pictale.options import Names, PathLike, RecipeOptions, TableLike, choices
from pictale.recipe import Recipe
from pictale.records import Clip, Corpus, Exclusion, Problem, Recording, Transcript
from pictale.runtime.cache import marks_of
from pictale.runtime.executor import Batch, Executor
from pictale.transcription import pipeline
from pictale.transcription.word_times import MISMATCH

if TYPE_CHECKING:
    from pictale.evaluation.error_rates import ErrorGap, ErrorRate

_ERROR_RATES = "error_rates.csv"


@dataclass(frozen=True, repr=False)
class Transcription(Tabular):
    """As a table, it has a row for each word."""

    transcripts: Mapping[str, Transcript]
    """By recording."""
    excluded: tuple[Exclusion, ...]
    out: Path | None = None
    error_rates: tuple["ErrorRate", ...] = ()
    error_gaps: tuple["ErrorGap", ...] = ()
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
    error_rates: bool = False,
    **given: Unpack[RecipeOptions],
) -> Transcription:
    """Transcribe each recording, and write it to `out` in each `format`.

    With `error_rates`, the recordings that have a supplied transcript are recognised as well, and
    the two are compared.
    """
    options, recipe = settle(given, RecipeOptions)
    formats = choices("--format", format, FORMATS)
    with Executor.of(options, Output(Path(out), "transcribe") if out else None) as executor:
        corpus = load_inputs(inputs, executor)
        sources = {
            file_name(x.name): marks_of(Clip(x.source.path))
            for x in corpus.recordings
            if out and x.source
        }
        output = Output(Path(out), "transcribe", accumulates=True, sources=sources) if out else None
        corpus = as_asked(corpus, options)
        if error_rates and not any(x.audio and x.transcript_file for x in corpus.recordings):
            raise InputError(
                "--error-rates needs recordings that have both audio and a supplied or corrected "
                "transcript, and cannot go with --transcripts auto"
            )
        return transcribe_corpus(corpus, recipe, executor, output, formats, compares=error_rates)


def transcribe_corpus(
    corpus: Corpus,
    recipe: Recipe,
    executor: Executor,
    output: Output | None,
    formats: Sequence[str],
    *,
    compares: bool = False,
) -> Transcription:
    if output:
        endings = [render_transcript(Transcript(None), Recording(""), each)[0] for each in formats]
        output.reserve(
            *(file_name(each.name) + end for each in corpus.recordings for end in endings),
            *([_ERROR_RATES] if compares else []),
        )
    batch = pipeline.transcribe(corpus.recordings, recipe, executor, study=corpus.whole)
    transcripts = {name: each.transcript for name, each in batch.done.items() if each.transcript}
    empty = [Exclusion(name, "there is no audio") for name in batch.done if name not in transcripts]
    if wordless := [name for name, each in transcripts.items() if not each.words]:
        executor.progress.note(f"No words were heard in {some(wordless)}.")
    rates, gaps = _compared(batch, recipe, executor) if compares else ([], [])
    if output and transcripts:
        output.publish(
            {
                file_name(name) + ending: content
                for name, transcript in transcripts.items()
                for ending, content in (
                    render_transcript(transcript, batch.done[name], f) for f in formats
                )
            }
            | ({_ERROR_RATES: _as_table(rates)} if compares else {})
        )
    excluded, manifest = (
        (*corpus.excluded, *batch.failed, *empty),
        manifest_cells(corpus, batch.done.values()),
    )
    return Transcription(
        transcripts,
        excluded,
        output.folder if output else None,
        tuple(rates),
        tuple(gaps),
        manifest=manifest,
    )


def _compared(
    batch: Batch[Recording], recipe: Recipe, executor: Executor
) -> tuple[list["ErrorRate"], list["ErrorGap"]]:
    from pictale.evaluation.error_rates import error_rates

    supplied = [each for each in batch.done.values() if each.audio and each.transcript_file]
    misfits = [x.name for x in supplied if any(flag.kind == MISMATCH for flag in x.flags)]
    if misfits:
        executor.progress.note(f"The error rates leave out {some(misfits)}, for that reason.")
        supplied = [each for each in supplied if each.name not in misfits]
    # The speakers stay as the transcript has them, so that only the recogniser is judged.
    bare = [replace(each, transcript_file=None, flags=()) for each in supplied]
    automatic = pipeline.transcribe(bare, recipe, executor)
    executor.note(*(Problem(x.recording, x.reason, stops=False) for x in automatic.failed))
    return error_rates([x for x in supplied if x.name in automatic.done], automatic.done)


def _as_table(rates: Sequence["ErrorRate"]) -> str:
    header = ["language", "label", "participants", "unit", "length"]
    header += ["error_rate", "error_rate_low", "error_rate_high", "fillers"]
    header += ["fillers_kept", "fillers_kept_low", "fillers_kept_high"]
    cells = ([x if isinstance(x, tuple) else (x,) for x in astuple(rate)] for rate in rates)
    return to_csv(header, ([*chain(*row)] for row in cells))
