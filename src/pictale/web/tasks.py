"""Long work, done in the background while the page asks how it is going."""

import logging
import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from pictale.errors import PictaleError
from pictale.progress import Progress


@dataclass
class Task(Progress):
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    step: str = ""
    done: int = 0
    total: int = 0
    notes: list[str] = field(default_factory=list)
    """The last one says why, if it failed."""

    @property
    def is_over(self) -> bool:
        return self.state in ("done", "failed")

    def update(self, task: str, done: int, total: int) -> None:
        self.step, self.done, self.total = task, done, total

    def note(self, message: str) -> None:
        self.notes.append(message)


Work = Callable[[Progress], None]


class Lane:
    """Does one task at a time, in order. It never keeps the program from ending."""

    def __init__(self) -> None:
        self._waiting: queue.SimpleQueue[tuple[Task, Work]] = queue.SimpleQueue()
        threading.Thread(target=self._work, daemon=True).start()

    def start(self, work: Work) -> Task:
        task = Task()
        self._waiting.put((task, work))
        return task

    def _work(self) -> None:
        while True:
            task, work = self._waiting.get()
            task.state = "running"
            try:
                work(task)
                task.state = "done"
            except Exception as error:  # The tasks behind this one must still be done.
                if not isinstance(error, PictaleError | OSError):
                    logging.getLogger(__name__).exception("A task of the study page failed")
                task.note(str(error) or type(error).__name__)
                task.state = "failed"
