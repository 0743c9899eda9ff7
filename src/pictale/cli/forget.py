"""The `forget` command: shows what will go, and asks."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import pictale
from pictale.cli.options import CorpusPath
from pictale.cli.terminal import terminal


def forget(
    study: CorpusPath,
    participant: Annotated[str, typer.Argument(help="Their id in the manifest.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Delete without asking.")] = False,
    outputs: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", help="A folder of results that was moved, or made with another cache."
        ),
    ] = None,
    cache: Annotated[
        Path | None, typer.Option(metavar="DIR", help="PICTALE_CACHE, or else .pictale.")
    ] = None,
) -> None:
    """Remove a participant who has withdrawn, from the study, the cache and the results."""
    with terminal():
        plan = pictale.forget(study, participant, outputs=outputs or (), cache=cache)
    print(
        f"This deletes for good, of {plan.participant}:",
        *(f"  {x.path}: {x.what}" for x in plan.removed),
        sep="\n",
    )
    print("This is left to you:", *(f"  {x.path} {x.what}" for x in plan.remaining), sep="\n")
    print(
        "  Backups, other caches, feature tables outside the study, and results or models that "
        "were moved or sent on."
    )
    if not (yes or (sys.stdin.isatty() and typer.confirm("Delete it?"))):
        print("Nothing was deleted. To delete it, run this again with --yes.")
        return
    with terminal():
        pictale.forget(study, participant, yes=True, outputs=outputs or (), cache=cache)
    print(f"{plan.participant} has been removed.")
