"""Starts the pipeline's work for the page. Models stay loaded from one request to the next.

The pipeline is imported when it is first needed, so that the page opens without waiting for it.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pictale
from pictale.api.steps import settle
from pictale.corpora.classes import Classes
from pictale.corpora.cohort import as_asked
from pictale.errors import InputError, PictaleError, refuse
from pictale.extractors.registry import needs_of
from pictale.io.outputs import Output
from pictale.options import TRAINING_OPTIONS, MeasureOptions, Options, names
from pictale.records import Corpus, Recording, grouped
from pictale.runtime.cache import Cache
from pictale.runtime.executor import Executor
from pictale.runtime.progress import Progress
from pictale.web.folder import StudyFolder, files_of, stamp
from pictale.web.messages import CHOOSE_SIDES
from pictale.web.reports import Groups, Kind, Report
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
        self._began: dict[str, str] = {}
        self._saved: dict[str, Any] = {"model": model, "prevalence": prevalence}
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
        return self._start_on_study("transcription", self._transcribe_the_rest)

    def groups(self, corpus: Corpus) -> Groups:
        usual = Classes(names(self.options.get("positive")), names(self.options.get("negative")))
        if self._model:
            usual = self._model.classes.relabelled(usual.positive, usual.negative)
        return Groups.of(self._folder, corpus, usual)

    def evaluate(self) -> str:
        """With a model, that is what is tested."""
        groups, options = self.groups(self._folder.corpus()), dict[str, Any](self.options)
        if "converts_to" not in options:
            if not (groups.positive and groups.negative):
                raise InputError(CHOOSE_SIDES)
            options |= groups.model_dump(exclude={"covariates"})
        if self._model:
            options = {name: x for name, x in options.items() if name not in TRAINING_OPTIONS}
        return self._report("evaluation", partial(pictale.evaluate, **options | self._saved))

    def compare(self) -> str:
        groups = self.groups(self._folder.corpus())
        options: dict[str, Any] = {
            name: x for name, x in self.options.items() if name in MeasureOptions.__optional_keys__
        }
        options |= {"recipe": self._recipe, "score": self.options.get("score")}
        options |= {"covariates": groups.covariates, "reference": next(iter(groups.negative), None)}
        return self._report("comparison", partial(pictale.compare, **options))

    def on_the_study(self) -> dict[str, Task]:
        """What a finished one had to say no longer holds once the study has changed."""
        now = self._study_stamp()
        return {
            name: task
            for name, began in list(self._began.items())
            if not (task := self.tasks[name]).is_over or began == now
        }

    def close(self) -> None:
        for lane in (self._visit_lane, self._study_lane):
            lane.close()

    def _report(self, kind: Kind, command: Callable[..., object]) -> str:
        def work(progress: Progress) -> None:
            with Report(self._folder, kind).making(progress) as out:
                command(self._folder.root, out, progress=progress)
            if "words" in needs_of(self._recipe):  # They are in the cache now.
                self._transcribe_the_rest(progress)

        return self._start_on_study(kind, work)

    def _start_on_study(self, name: str, work: Work) -> str:
        began = self._study_stamp()
        self._began[self._start(name, self._study_lane, work)] = began
        return name

    def _study_stamp(self) -> str:
        return stamp([self._folder.manifest, self._folder.groups])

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
        if self._write_transcripts(recordings, progress):  # The reason names the file.
            raise PictaleError(
                "This recording could not be transcribed: it may be silent or damaged"
            )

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
    return stamp(files_of(recordings), repr(list(recordings)))
