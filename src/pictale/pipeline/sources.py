"""Reads whatever a user names as input."""

from collections.abc import Sequence
from pathlib import Path

from pictale.corpora import read_inputs
from pictale.options import PathLike
from pictale.pipeline.job import Job
from pictale.records import Corpus


def read_sources(inputs: PathLike | Sequence[PathLike], job: Job) -> Corpus:
    """Corpora, audio files, transcripts and folders as one corpus, with its warnings told."""
    several = [inputs] if isinstance(inputs, str | Path) else inputs
    corpus = read_inputs([Path(each) for each in several])
    for problem in corpus.problems:
        job.bench.progress.note(str(problem))
    return corpus
