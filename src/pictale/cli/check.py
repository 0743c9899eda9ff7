"""The `check` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import pictale
from pictale.cli.options import CorpusPath, takes
from pictale.cli.terminal import terminal
from pictale.errors import InputError
from pictale.options import Options

if TYPE_CHECKING:
    from pictale.api.check import Check

_OTHERS = tuple(Options.__optional_keys__ - {"positive", "negative", "visits", "table"})


def _drafting(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Writing a manifest")


@takes(Options, without=_OTHERS)
def check(
    corpus: CorpusPath,
    pattern: Annotated[
        str | None, _drafting("TEXT", "What files' names mean: '{participant}_v{visit}_{picture}'.")
    ] = None,
    export: Annotated[
        Path | None, _drafting("TABLE", "A clinic's table to join, one row a person or a visit.")
    ] = None,
    column: Annotated[
        list[str] | None, _drafting("label=Diagnosis", "The export's name for a column. Repeat it.")
    ] = None,
    out: Annotated[
        Path | None, _drafting("FILE.csv", "Where to write it. Into the folder by default.")
    ] = None,
    **options: Any,
) -> None:
    """Show what a corpus holds and what is wrong with it, without loading a model."""
    with terminal():
        columns = dict(map(_renaming, column or []))
        found = pictale.check(
            corpus, pattern=pattern, export=export, columns=columns, out=out, **options
        )
    print(*_contents(found), *_problems(found), _verdict(found), sep="\n")
    if not found.can_evaluate:
        raise typer.Exit(2)


def _renaming(option: str) -> tuple[str, str]:
    ours, _, theirs = (part.strip() for part in option.partition("="))
    if not (ours and theirs):
        raise InputError(f"--column is '{option}', but must be like label=Diagnosis")
    return ours.lower(), theirs


def _contents(found: "Check") -> Iterator[str]:
    if found.written:
        yield f"Wrote {found.written}"
    yield f"{found.source} (layout: {found.layout})"
    if found.total.recordings:
        yield (
            f"{found.total.participants:,} participants, {found.total.recordings:,} recordings, "
            f"{found.hours:.2f} hours of audio"
        )
        yield f"\n{'':30}{'participants':>14}{'recordings':>12}"
    for column, counts in found.counts.items():
        for index, (value, count) in enumerate(counts.items()):
            title = f"{'' if index else column:10}{value or '(not given)'}"
            yield f"{title:30}{count.participants:>14,}{count.recordings:>12,}"
    if found.columns:
        yield f"\n{'Column':30}Read as"
    for header, reading in found.columns.items():
        yield f"{header:29} {reading}"
    yield ""


def _problems(found: "Check") -> Iterator[str]:
    for title, stops in (("Problems that stop an evaluation", True), ("Warnings", False)):
        if lines := [f"  {each}" for each in found.problems if each.stops == stops]:
            yield from (f"{title} ({len(lines):,}):", *lines, "")


def _verdict(found: "Check") -> str:
    if not found.can_evaluate:
        return "This study cannot be evaluated yet."
    table = " with --table" if found.needs_table else ""
    if found.classes is None:
        return (
            f"This study can be evaluated{table}, once --positive and --negative name the classes."
        )
    return f"This study can be evaluated{table}: {found.classes}."
