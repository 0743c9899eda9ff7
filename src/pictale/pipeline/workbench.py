"""Where work runs: the cache, the cores, the device, and who hears of its progress."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Self, TypeVar, get_args

from pictale.cache import Cache
from pictale.errors import InputError, RecordingError
from pictale.options import Device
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

    @classmethod
    def open(
        cls,
        cache: Path | str | None = None,
        jobs: int | None = None,
        device: Device = "auto",
        progress: Progress | None = None,
    ) -> Self:
        """A workbench with the defaults filled in."""
        if jobs is not None and jobs < 1:
            raise InputError(f"--jobs is {jobs}, but must be 1 or more")
        if device not in get_args(Device):
            raise InputError(f"--device is '{device}', but must be auto, cpu or cuda")
        folder = Path(cache or os.environ.get("PICTALE_CACHE") or ".pictale").absolute()
        if folder.is_file():
            raise InputError(f"the cache {folder} is a file: give a folder")
        return cls(Cache(folder), jobs or _usable_cores(), device, progress or Progress())

    def map(self, title: str, task: Callable[[T], R], items: Mapping[str, T]) -> Batch[R]:
        """Run `task` on each item, `jobs` at a time. A `RecordingError` fails its item alone."""
        done: dict[str, R] = {}
        reasons: dict[str, str] = {}
        pool = ThreadPoolExecutor(self.jobs)
        try:
            names = {pool.submit(task, item): name for name, item in items.items()}
            if names:
                self.progress.update(title, 0, len(names))
            for count, future in enumerate(as_completed(names), start=1):
                try:
                    done[names[future]] = future.result()
                except RecordingError as error:
                    reasons[names[future]] = str(error)
                self.progress.update(title, count, len(names))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return Batch(
            {name: done[name] for name in items if name in done},
            tuple(Exclusion(name, reasons[name]) for name in items if name in reasons),
        )


def _usable_cores() -> int:
    # A cluster job may use only some of its node's cores.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
