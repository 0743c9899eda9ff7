"""Progress, warnings and errors on standard error, and results on standard output."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import typer
from rich import progress as bars
from rich.console import Console

from pictale.errors import InputError, PictaleError
from pictale.records import Exclusion
from pictale.runtime.progress import Progress

_SECONDS_BETWEEN_LINES = 20


class Terminal(Progress):
    """Shows a bar for each task or, in a log file, a line now and then."""

    def __init__(self) -> None:
        self._console = Console(
            stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True
        )
        self._bars = bars.Progress(
            bars.TextColumn("{task.description:<26}", markup=False),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TimeRemainingColumn(elapsed_when_finished=True),
            console=self._console,
            speed_estimate_period=600,
            redirect_stdout=False,
            disable=not self._console.is_terminal,
        )
        self._tasks: dict[str, bars.TaskID] = {}
        self._last_line = time.monotonic()

    def update(self, task: str, done: int, total: int) -> None:
        if task not in self._tasks:
            self._bars.start()
            self._tasks[task] = self._bars.add_task(task)
        if not done:
            self._bars.reset(self._tasks[task])
        self._bars.update(self._tasks[task], completed=done, total=total)
        is_due = time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES
        if not self._console.is_terminal and (is_due or done == total):
            left = self._bars.tasks[self._tasks[task]].time_remaining
            self.note(
                f"{task}: {done} of {total}" + (f", {left / 60:.1f} min left" if left else "")
            )
            self._last_line = time.monotonic()

    def note(self, message: str) -> None:
        self._console.print(message)

    def close(self) -> None:
        if self._tasks and self._console.is_terminal:
            self._bars.stop()


@contextmanager
def terminal() -> Iterator[Terminal]:
    """Turns whatever stops a job into a message and an exit status."""
    shown = Terminal()
    try:
        try:
            yield shown
        finally:
            shown.close()
    except (PictaleError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        raise typer.Exit(2 if isinstance(error, InputError) else 1) from None
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from here.", file=sys.stderr)
        raise typer.Exit(1) from None


def fail_over(excluded: Sequence[Exclusion]) -> None:
    """Once every good file is done, name the bad ones and exit with status 1."""
    for each in excluded:
        print(f"Excluded {each.recording}: {each.reason}", file=sys.stderr)
    if excluded:
        raise typer.Exit(1)
