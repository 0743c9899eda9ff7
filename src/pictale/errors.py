"""The errors that pictale raises on purpose. Each message is written for the user."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pictale.records import Problem


class PictaleError(Exception):
    """Anything that pictale can explain. A `subject`, such as a file, opens the message."""

    def __init__(self, cause: str, subject: Path | str | None = None) -> None:
        super().__init__(cause, subject)
        self.cause, self.subject = cause, subject

    def __str__(self) -> str:
        return f"{self.subject} {self.cause}" if self.subject else self.cause


class InputError(PictaleError):
    """A wrong call, or an input that stops the whole job."""


class ModelUnavailableError(InputError):
    """The `subject` is a pretrained model that cannot be downloaded, or is not whole."""


class RecordingError(PictaleError):
    """One recording cannot be used. The others go on."""


def first_line(error: Exception) -> str:
    """What a library's error says, without the pages of advice that may follow."""
    return str(error).strip().partition("\n")[0].rstrip(".:")


def refuse(source: Path, problems: Iterable[Problem]) -> None:
    """Raise one error that lists the problems that stop a job, if there are any."""
    lines = [str(problem) for problem in problems if problem.stops]
    if len(lines) == 1:
        raise InputError(lines[0])
    if lines:
        raise InputError(listing(f"{source} has {len(lines):,} problems:", lines))


def listing(heading: str, lines: Sequence[str], most: int = 200) -> str:
    """The first lines under their heading, and how many more there are."""
    more = [f"and {len(lines) - most:,} more"] if lines[most:] else []
    return "\n  ".join([heading, *lines[:most], *more])


def some(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if names[5:] else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
