"""Where work runs: the cache, the cores or cluster, the device, and who hears of its progress."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from threadpoolctl import threadpool_limits

from pictale.errors import InputError, RecordingError
from pictale.io.outputs import Output
from pictale.options import Options
from pictale.records import Exclusion, Problem
from pictale.runtime.cache import Cache
from pictale.runtime.cluster import Cluster, Submit
from pictale.runtime.progress import Progress

_MOST_NOTES = 10


@dataclass(frozen=True)
class Batch[R]:
    """What came of some recordings: results by name, in the order given, and the failures."""

    done: dict[str, R]
    failed: tuple[Exclusion, ...] = ()

    def then(self, step: Batch[R]) -> Batch[R]:
        """After a further step on some of them."""
        lost = {each.recording for each in step.failed}
        done = {name: each for name, each in (self.done | step.done).items() if name not in lost}
        return Batch(done, self.failed + step.failed)


@dataclass(frozen=True)
class Executor:
    """Runs the steps of one command, which is one `with` block."""

    cache: Cache
    jobs: int
    device: str
    progress: Progress
    cluster: Cluster | None = None
    keeps_whisper: bool = False
    """Whether it stays loaded for the next call. Otherwise it makes room for the encoders."""
    out: Path | None = None
    """The folder that the results go to."""
    notes: list[str | Problem] = field(default_factory=list)

    @classmethod
    def of(cls, options: Options, output: Output | None = None) -> Self:
        jobs, scheduler = options.get("jobs"), options.get("scheduler")
        if jobs is not None and jobs < 1:
            raise InputError(f"--jobs is {jobs}, but must be 1 or more")
        folder = Path(options.get("cache") or os.environ.get("PICTALE_CACHE") or ".pictale")
        if folder.is_file():
            raise InputError(f"the cache {folder} is a file: give a folder")
        return cls(
            Cache(folder.absolute()),
            jobs or os.process_cpu_count() or 1,
            options.get("device", "auto"),
            options.get("progress") or Progress(),
            None if scheduler is None else Cluster.at(scheduler),
            out=output.folder.resolve() if output else None,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cache.drop_audio()

    def note(self, *notes: str | Problem) -> None:
        """Tell the user now, and again in the results. A plain note names no person and no file."""
        for note in notes[:_MOST_NOTES]:
            self.progress.note(str(note))
        if more := len(notes[_MOST_NOTES:]):
            self.progress.note(f"There are {more:,} more warnings: `pictale check` lists them.")
        self.notes.extend(notes)

    def here(self, most_jobs: int = sys.maxsize) -> Self:
        """This executor, on this machine alone."""
        return replace(self, jobs=min(self.jobs, most_jobs), cluster=None)

    def threads(self) -> int:
        """How many of `map`'s tasks one process runs at a time."""
        return self.cluster.threads(self.progress) if self.cluster else self.jobs

    def map[T, R](self, title: str, task: Callable[[T], R], items: Mapping[str, T]) -> Batch[R]:
        """Run `task` on the items, side by side. A `RecordingError` fails its item alone."""
        if not items:
            return Batch({})
        done: dict[str, R] = {}
        reasons: dict[str, str] = {}
        with self._pool() as submit:
            names = {submit(task, item): name for name, item in items.items()}
            self.progress.update(title, 0, len(names))
            for count, future in enumerate(as_completed(names), start=1):
                try:
                    done[names[future]] = future.result()
                except RecordingError as error:
                    reasons[names[future]] = str(error)
                self.progress.update(title, count, len(names))
        return Batch(
            {name: done[name] for name in items if name in done},
            tuple(Exclusion(name, reasons[name]) for name in items if name in reasons),
        )

    def _pool(self) -> AbstractContextManager[Submit]:
        if self.cluster:
            return self.cluster.pool(self.cache.folder, self.progress)
        return _threads(self.jobs)


@contextmanager
def _threads(count: int) -> Iterator[Submit]:
    pool = ThreadPoolExecutor(count)
    try:
        # Items run side by side on a thread each, which NumPy's own threads would only slow.
        with threadpool_limits(1, "blas"):
            yield pool.submit
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
