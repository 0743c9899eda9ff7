"""`features`: from recordings to a table of named measures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import numpy as np

from pictale.api.datasets import build_dataset
from pictale.api.measures import chosen_sets, depth_for, table_of
from pictale.api.steps import load_inputs, settle
from pictale.corpora.cohort import as_asked
from pictale.errors import InputError
from pictale.io.outputs import Output
from pictale.io.results import Cell, Tabular, manifest_cells, rows_to_csv
from pictale.options import Names, PathLike, RecipeOptions, TableLike
from pictale.records import Exclusion, FeatureTable
from pictale.runtime.executor import Executor


@dataclass(frozen=True, repr=False)
class Measures(Tabular):
    table: FeatureTable
    excluded: tuple[Exclusion, ...]
    out: Path | None = None

    @property
    def gist(self) -> str:
        size = f"{len(self.table.rows):,} recordings × {len(self.table.columns):,} columns"
        empty = sum(np.isnan(row).all() for row in self.table.rows.values())
        return f"{size}, {empty} empty, {len(self.excluded)} excluded"

    def table_rows(self) -> Iterator[dict[str, Cell]]:
        for name, values in self.table.rows.items():
            yield {"recording": name, **dict(zip(self.table.columns, values, strict=True))}


def features(
    inputs: TableLike | Sequence[TableLike],
    out: PathLike | None = None,
    *,
    set: Names = "acoustic",
    with_manifest: bool = False,
    **given: Unpack[RecipeOptions],
) -> Measures:
    """Measure each recording with the extractors in `set`, and write its row to the CSV file `out`.

    `with_manifest` writes the manifest's columns beside the measures.
    """
    options, recipe = settle(given, RecipeOptions)
    sets, recipe = chosen_sets(set, recipe)
    file = Path(out) if out else None
    if file and file.suffix.lower() != ".csv":
        raise InputError(f"--out is {file}, but the table is CSV: end its name with .csv")
    output = Output(file.parent, "features", accumulates=True).reserve(file.name) if file else None
    with Executor.of(options, output) as executor:
        corpus = as_asked(load_inputs(inputs, executor), options)
        dataset = build_dataset(corpus, recipe, executor, depth=depth_for(recipe))
        table = table_of(dataset, sets, executor)
    measures = Measures(
        table, dataset.excluded, manifest=manifest_cells(corpus, dataset.recordings)
    )
    if not (file and output and table.rows):
        return measures
    rows = measures.joined_rows() if with_manifest else measures.table_rows()
    output.publish({file.name: rows_to_csv(rows)})
    return replace(measures, out=file)
