"""Starts the pipeline's work for the page. Models stay loaded from one request to the next.

The pipeline is imported when it is first needed, so that the page opens without waiting for it.
"""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pictale
from pictale.api.steps import settle
from pictale.corpora.cohort import as_asked
from pictale.errors import InputError, PictaleError, refuse
from pictale.extractors.registry import needs_of
from pictale.io.outputs import Output
from pictale.options import Options
from pictale.records import Corpus, Recording, grouped
from pictale.runtime.cache import Cache, fingerprint
from pictale.runtime.executor import Executor
from pictale.runtime.progress import Progress
from pictale.web.folder import StudyFolder
from pictale.web.tasks import Lane, Part, Task, Work

if TYPE_CHECKING:
    from pictale.model.storage import Model

_LEAST_BATCH, _MOST_BATCHES = 12, 30
"""Transcripts are written in batches, so that correcting can begin. Each rereads the manifest."""


class Analysis:
    def __init__(
        self,
        folder: StudyFolder,
        options: Options,
        model: Path | None,
        prevalence: float | None,
    ) -> None:
        self._folder = folder
        self.options, self._recipe = settle(options, Options)
        self._executor = Executor.of(self.options)
        self._model: Model | None = None
        if model:
            from pictale.model.storage import load_model

            self._model = load_model(model, self._executor, prevalence, options.get("asr"))
            self._recipe = self._model.detector.recipe
        elif prevalence is not None:
            raise InputError("--prevalence moves a saved model to a new clinic: it needs --model")
        # A visit never waits behind hours of work on the whole study.
        self._visit_lane, self._study_lane = Lane(), Lane()
        self._starting = threading.Lock()
        self.tasks: dict[str, Task] = {}
        self.pages: dict[str, str] = {}
        """The participant's page that each finished result task made."""

    @property
    def has_model(self) -> bool:
        return self._model is not None

    def transcribe(self, recording: Recording) -> str:
        """Like the other methods that start work, this returns the name of the task."""
        work = partial(self._transcribe, [recording])
        return self._start(f"transcript-{_stamp([recording])}", self._visit_lane, work)

    def predict(self, visit: Sequence[Recording]) -> str:
        """Work on a visit as far as it has come. What earlier pictures gave is in the cache."""
        if self._model is None:
            raise InputError("There are no results, since the page was started without --model")
        name = f"result-{_stamp(visit)}"
        if name in self.pages:
            return name
        return self._start(name, self._visit_lane, partial(self._predict, self._model, name, visit))

    def transcribe_all(self) -> str:
        return self._start("transcription", self._study_lane, self._transcribe_the_rest)

    def evaluate(self, positive: str, negative: str) -> str:
        options = self.options.copy()
        if positive or negative:
            options["positive"], options["negative"] = positive, negative

        def work(progress: Progress) -> None:
            options["progress"] = progress
            out = self._folder.own(self._folder.report.parent)
            pictale.evaluate(self._folder.root, out, **options)
            # Its transcripts are in the cache, but a model's may come from another transcriber.
            if not self.has_model and "words" in needs_of(self._recipe):
                self._transcribe_the_rest(progress)

        return self._start("evaluation", self._study_lane, work)

    def close(self) -> None:
        for lane in (self._visit_lane, self._study_lane):
            lane.close()

    def _start(self, name: str, lane: Lane, work: Work) -> str:
        with self._starting:
            if name not in self.tasks or self.tasks[name].is_over:
                self.tasks[name] = lane.start(work)
        return name

    def _predict(
        self, model: "Model", name: str, visit: Sequence[Recording], progress: Progress
    ) -> None:
        from pictale.api.predict import apply_model
        from pictale.report.prediction import participant_page

        with self._telling(progress) as executor:
            prediction = apply_model(model, self._corpus(visit), self.options, executor)
        for each in prediction.excluded:
            progress.note(f"Excluded {each.recording}: {each.reason}")
        self.pages[name] = participant_page(prediction, prediction.participants[0])

    def _transcribe_the_rest(self, progress: Progress) -> None:
        recordings = self._folder.corpus().recordings
        rest = [each for each in recordings if each.audio and not self._folder.transcript(each)]
        part = Part(progress, "Transcribing", 0, len(rest))
        for batch in _batches(rest):
            for reason in self._write_transcripts(batch, part):
                progress.note(reason)
            part.done += len(batch)

    def _transcribe(self, recordings: Sequence[Recording], progress: Progress) -> None:
        if reasons := self._write_transcripts(recordings, progress):
            raise PictaleError(reasons[0])

    def _write_transcripts(self, recordings: Sequence[Recording], progress: Progress) -> list[str]:
        """Returns why any were left out."""
        from pictale.api.transcribe import transcribe_corpus

        output = Output(self._folder.own(self._folder.transcripts), "transcribe", accumulates=True)
        corpus = as_asked(self._corpus(recordings), self.options)
        with self._telling(progress) as executor:
            done = transcribe_corpus(corpus, self._recipe, executor, output, ["json"])
        return [f"Excluded {each.recording}: {each.reason}" for each in done.excluded]

    def _corpus(self, recordings: Sequence[Recording]) -> Corpus:
        """Some of the study. A mistake in another row does not hold it up."""
        whole, rows = self._folder.corpus(), {each.origin for each in recordings}
        refuse(whole.source, (each for each in whole.problems if each.where in rows))
        return Corpus(whole.source, whole.layout, tuple(recordings), whole=whole.recordings)

    def _telling(self, progress: Progress) -> Executor:
        cache = Cache(self._executor.cache.folder)
        return replace(self._executor, cache=cache, progress=progress, keeps_whisper=True, notes=[])


def _batches(recordings: Sequence[Recording]) -> list[list[Recording]]:
    """A person's recordings stay together, since their language is detected once."""
    batches: list[list[Recording]] = []
    size = max(_LEAST_BATCH, len(recordings) / _MOST_BATCHES)
    for own in grouped(recordings, lambda each: each.person).values():
        if not batches or len(batches[-1]) >= size:
            batches.append([])
        batches[-1] += own
    return batches


def _stamp(recordings: Sequence[Recording]) -> str:
    """Changes whenever the recordings' rows or files do."""
    paths = (
        path for x in recordings for path in (x.audio and x.audio.path, x.transcript_file) if path
    )
    states = [(path.stat().st_mtime_ns, path.stat().st_size) for path in paths if path.exists()]
    return fingerprint([repr(list(recordings)), states])[:16]
