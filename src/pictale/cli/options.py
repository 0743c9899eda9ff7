"""Gives each command the shared options that `pictale.options` declares."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from pictale.options import DECLARED, PANELS

Command = Callable[..., None]

CorpusPath = Annotated[
    Path, typer.Argument(help="A manifest, a folder with manifest.csv, or a known corpus.")
]
Inputs = Annotated[
    list[Path],
    typer.Argument(
        metavar="INPUT...", help="Corpora, audio files, transcripts, or folders of them."
    ),
]
OutFolder = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")]
HoldOut = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Leave out one site or language at a time.")
]
Prevalence = Annotated[
    float | None,
    typer.Option(help="The share of positives in your clinic, such as 0.15, for a saved model."),
]


def takes(options: Any, *, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Give a command's `**options` the shared options that one of their classes holds."""
    names = [name for name in DECLARED if name in options.__optional_keys__ and name not in without]
    shared = [
        _parameter(name) for name in sorted(names, key=lambda x: PANELS.index(DECLARED[x][1].panel))
    ]

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        command.__signature__ = signature.replace(parameters=own + shared)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in own + shared}
        return command

    return decorate


def _parameter(name: str) -> inspect.Parameter:
    kind, (panel, value, text, _) = DECLARED[name]
    typed = kind if kind in (int | None, float | None) else str | None
    option = typer.Option(
        f"--{name.replace('_', '-')}", metavar=value, help=text, rich_help_panel=panel
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[typed, option]
    )
