"""The command line: a thin door to the public functions."""

import atexit
import gc
import io
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from pictale.cli import check, commands, forget

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (
    commands.demo,
    check.check,
    commands.transcribe,
    commands.features,
    commands.units,
    commands.compare,
    commands.evaluate,
    commands.versus,
    commands.ablate,
    commands.train,
    commands.predict,
    commands.serve,
    forget.forget,
):
    app.command()(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"pictale {version('pictale')}")
        raise typer.Exit


@app.callback()
def _pictale(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Detect mild cognitive impairment from spoken picture descriptions.

    For research, not diagnosis. Recordings stay on this machine, or on your own cluster.
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name must not crash an ASCII terminal.
        sys.stdout.reconfigure(errors="backslashreplace")
    atexit.register(_skip_last_collection)
    app(prog_name="pictale")


def _skip_last_collection() -> None:
    """It takes a second with PyTorch loaded. Triton, which training imports, would report leaks."""
    if "triton" not in sys.modules:
        gc.freeze()
