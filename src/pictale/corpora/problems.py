"""Stops a job over all of its problems at once."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pictale.errors import InputError
from pictale.records import Problem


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
