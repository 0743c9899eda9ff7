"""The options that several commands share. Each is declared once, and passed on by its name."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

Command = Callable[..., None]

Corpus = Annotated[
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

# By help panel and name: the type, what stands for the value, and the help.
_SHARED: dict[str, dict[str, tuple[type, str, str]]] = {
    "Who is studied": {
        "positive": (str, "MCI,AD", "The labels of the positive side."),
        "negative": (str, "NC", "The labels of the negative side."),
        "visits": (str, "first|all", "Use each person's first visit (the default), or all."),
    },
    "The model": {
        "recipe": (str, "default|paper|FILE", "The recipe. A TOML file changes the keys it names."),
        "experts": (str, "speech,text", "Or acoustic, image, markers, words, table."),
        "table": (Path, "FILE", "Your own features, one row a recording."),
        "folds": (int, "N", "Folds of cross-validation. 10 by default."),
        "repeats": (int, "N", "Repeats of cross-validation. 1 by default."),
        "epochs": (int, "N", "Epochs of training, in place of the recipe's."),
        "sensitivity": (float, "0.9", "Choose the threshold for this sensitivity."),
        "seed": (int, "N", "The same seed gives the same result."),
    },
    "Transcripts": {
        "asr": (str, "MODEL", "A Whisper model, by hub name or folder."),
        "language": (str, "xx", "Everyone's language, whatever the manifest or the audio says."),
        "transcripts": (str, "supplied|auto", "Use those supplied (the default), or redo all."),
    },
    "The machine": {
        "jobs": (int, "N", "How many cores to use. All by default."),
        "device": (str, "auto|cpu|cuda", "Where models run."),
        "scheduler": (str, "ADDRESS", "Work on recordings on this Dask cluster."),
        "cache": (Path, "DIR", "For transcripts and features. PICTALE_CACHE, or else .pictale."),
    },
}  # fmt: skip


def takes(options: Any, *, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Give a command's `**options` the shared options that a `TypedDict` names."""
    shared = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                kind | None,
                typer.Option(f"--{name}", metavar=value, help=text, rich_help_panel=panel),
            ],
        )
        for panel, group in _SHARED.items()
        for name, (kind, value, text) in group.items()
        if name in options.__optional_keys__ and name not in without
    ]

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        command.__signature__ = signature.replace(parameters=own + shared)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in own + shared}
        return command

    return decorate
