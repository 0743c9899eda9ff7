"""Where work runs: the cache, the cores or cluster, the device, and who hears of its progress."""

import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, Self, TypeVar, get_args

from threadpoolctl import threadpool_limits

from pictale.cache import Cache
from pictale.errors import InputError, RecordingError
from pictale.options import Device
from pictale.pipeline.cluster import Cluster, Submit
from pictale.progress import Progress
from pictale.records import Exclusion

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Batch(Generic[R]):
    """What came of some recordings: results by name, in the order given, and the failures."""

    done: dict[str, R]
    failed: tuple[Exclusion, ...]


@dataclass(frozen=True)
class Workbench:
    cache: Cache
    jobs: int
    device: Device
    progress: Progress
    cluster: Cluster | None = None
    keeps_whisper: bool = False
    """Whether it stays loaded for the next call. Otherwise it makes room for the encoders."""

    @classmethod
    def open(
        cls,
        cache: Path | str | None = None,
        jobs: int | None = None,
        device: Device = "auto",
        progress: Progress | None = None,
        scheduler: str | None = None,
    ) -> Self:
        """A workbench with the defaults filled in."""
        if jobs is not None and jobs < 1:
            raise InputError(f"--jobs is {jobs}, but must be 1 or more")
        if device not in get_args(Device):
            raise InputError(f"--device is '{device}', but must be auto, cpu or cuda")
        folder = Path(cache or os.environ.get("PICTALE_CACHE") or ".pictale").absolute()
        if folder.is_file():
            raise InputError(f"the cache {folder} is a file: give a folder")
        cluster = None if scheduler is None else Cluster.at(scheduler)
        return cls(Cache(folder), jobs or _usable_cores(), device, progress or Progress(), cluster)

    def here(self, most_jobs: int) -> Self:
        """This workbench, on this machine alone."""
        return replace(self, jobs=min(self.jobs, most_jobs), cluster=None)

    def threads(self) -> int:
        """How many of `map`'s tasks one process runs at a time."""
        return self.cluster.threads(self.progress) if self.cluster else self.jobs

    def map(self, title: str, task: Callable[[T], R], items: Mapping[str, T]) -> Batch[R]:
        """Run `task` on the items, side by side. A `RecordingError` fails its item alone."""
        if not items:
            return Batch({}, ())
        done: dict[str, R] = {}
        reasons: dict[str, str] = {}
        with self._executor() as submit:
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

    def _executor(self) -> AbstractContextManager[Submit]:
        if self.cluster:
            return self.cluster.executor(self.cache.folder, self.progress)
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


def _usable_cores() -> int:
    # A cluster job may use only some of its node's cores.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
