"""Long work, done in the background while the page asks how it is going."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal

from pictale.errors import PictaleError
from pictale.runtime.progress import Progress


@dataclass
class Task(Progress):
    state: Literal["waiting", "running", "done", "failed", "cancelled"] = "waiting"
    step: str = ""
    done: int = 0
    total: int = 0
    notes: list[str] = field(default_factory=list)
    """The last one says why, if it failed."""
    is_stopping: bool = False

    @property
    def is_over(self) -> bool:
        return self.state not in ("waiting", "running")

    def cancel(self) -> None:
        """Work that has begun ends at its next step."""
        self.is_stopping = True
        if self.state == "waiting":
            self.state = "cancelled"

    def update(self, task: str, done: int, total: int) -> None:
        if self.is_stopping:  # This is the one way to reach the work.
            raise PictaleError("It was cancelled")
        self.step, self.done, self.total = task, done, total

    def note(self, message: str) -> None:
        self.notes.append(message)


Work = Callable[[Progress], None]


class Lane:
    """Does one task at a time, in order."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1)
        self._current = Task()

    def start(self, work: Work) -> Task:
        task = Task()
        self._pool.submit(self._do, task, work)
        return task

    def close(self) -> None:
        """Drop what waits. What runs ends at its next step."""
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._current.cancel()

    def _do(self, task: Task, work: Work) -> None:
        if task.is_stopping:
            return
        task.state, self._current = "running", task
        try:
            work(task)
            task.state = "done"
        except Exception as error:  # Whatever it is, the page must hear of it.
            if not (task.is_stopping or isinstance(error, PictaleError | OSError)):
                logging.getLogger(__name__).exception("A task of the study page failed")
            task.note(str(error) or type(error).__name__)
            task.state = "cancelled" if task.is_stopping else "failed"


@dataclass
class Part(Progress):
    """Hears of one part of a task, and tells only how far the whole has come."""

    whole: Progress
    title: str
    done: int
    total: int

    def update(self, task: str, done: int, total: int) -> None:
        self.whole.update(self.title, self.done, self.total)
