"""The `serve` command."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

import pictale
from pictale.cli.options import Prevalence, takes
from pictale.cli.terminal import terminal
from pictale.options import Options


@takes(Options, without=("language", "transcripts"))
def serve(
    study: Annotated[Path, typer.Argument(help="A folder with a manifest. Created if need be.")],
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Show this model's result for each visit.")
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="N", help="Any free one by default.", show_default=False)
    ] = 0,
    prevalence: Prevalence = None,
    **options: Any,
) -> None:
    """Record visits, correct transcripts and read results in a browser."""
    with terminal() as progress:
        page = pictale.serve(study, model=model, port=port, prevalence=prevalence, **options)
        with page, suppress(KeyboardInterrupt):
            progress.note("Open this address in a browser, and keep it to yourself. Ctrl+C stops.")
            print(page.address, flush=True)
            page.wait()
