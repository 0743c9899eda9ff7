"""Stops a job over all of its problems at once."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pictale.errors import InputError
from pictale.records import Problem

_SHOWN = 200


def refuse(source: Path, problems: Iterable[Problem]) -> None:
    """Raise one error that lists the problems that stop a job, if there are any."""
    lines = [str(problem) for problem in problems if problem.stops]
    if len(lines) == 1:
        raise InputError(lines[0])
    if lines:
        more = [f"and {len(lines) - _SHOWN:,} more"] if len(lines) > _SHOWN else []
        heading = f"{source} has {len(lines):,} problems:"
        raise InputError("\n  ".join([heading, *lines[:_SHOWN], *more]))


def some(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if names[5:] else "")
