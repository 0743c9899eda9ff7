"""`units`: drafts a table of content units for each picture of a study."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from pictale.api.steps import load_inputs, settle
from pictale.corpora.cohort import as_asked
from pictale.corpora.content_tables import COLUMNS, ENDINGS
from pictale.corpora.files import child
from pictale.corpora.pictures import table_name
from pictale.errors import InputError, counted, some
from pictale.extractors.drafting import DraftUnit, draft_units
from pictale.extractors.tokens import FEWEST_SPEAKERS
from pictale.io.files import file_name
from pictale.io.outputs import Output
from pictale.io.results import Cell, Tabular, to_csv
from pictale.options import PathLike, RecipeOptions, TableLike
from pictale.records import Exclusion, grouped
from pictale.runtime.executor import Executor
from pictale.transcription.pipeline import transcribe


@dataclass(frozen=True, repr=False)
class Drafts(Tabular):
    tables: Mapping[str, Sequence[DraftUnit]]
    """By picture."""
    excluded: tuple[Exclusion, ...]
    written: tuple[Path, ...] = ()

    @property
    def gist(self) -> str:
        return f"content units for {counted(len(self.tables), 'picture')}"

    def table_rows(self) -> Iterator[dict[str, Cell]]:
        for name, own in self.tables.items():
            yield from ({"picture": name, **dict(zip(COLUMNS, _row(x), strict=True))} for x in own)


def units(
    inputs: TableLike | Sequence[TableLike],
    out: PathLike | None = None,
    **given: Unpack[RecipeOptions],
) -> Drafts:
    """Draft each picture's content units from the participants' words, with no label.

    A table that is already in `out` is kept.
    """
    options, recipe = settle(given, RecipeOptions)
    output = Output(Path(out), "units", accumulates=True).reserve() if out else None
    with Executor.of(options) as executor:
        corpus = as_asked(load_inputs(inputs, executor), options)
        batch = transcribe(corpus.recordings, recipe, executor)
    tables = draft_units(grouped(batch.done.values(), table_name))
    lack = f"no content word was used by {FEWEST_SPEAKERS} people or more"
    if not any(tables.values()):
        raise InputError(f"nothing can be drafted, since {lack} for any one picture")
    if empty := [name for name, own in tables.items() if not own]:
        executor.progress.note(f"Nothing was drafted for {some(empty)}, since {lack}.")
    drafts = Drafts({k: own for k, own in tables.items() if own}, corpus.excluded + batch.failed)
    if output is None:
        return drafts
    files = {}
    for name, own in drafts.tables.items():
        if kept := child(output.folder, *(file_name(name) + x for x in ENDINGS)):
            executor.progress.note(f"{kept} is there already, and is kept.")
        else:  # Without the byte-order mark, Excel would garble Mandarin.
            files[file_name(name) + ENDINGS[0]] = to_csv(COLUMNS, map(_row, own)).encode(
                "utf-8-sig"
            )
    output.publish(files)
    return replace(drafts, written=tuple(output.folder / name for name in files))


def _row(unit: DraftUnit) -> tuple[Cell, ...]:
    return (
        unit.name,
        "|".join(unit.wordings),
        None,
        None,
        f"{unit.speakers} of {unit.people} people",
    )
