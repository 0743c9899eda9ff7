"""`features`: from recordings to a table of named measures."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import numpy as np

from pictale.api.datasets import build_dataset
from pictale.api.steps import load_inputs, settle
from pictale.arrays import Floats
from pictale.corpora.cohort import as_asked
from pictale.errors import InputError, some
from pictale.evaluation.quality import QUALITY
from pictale.extractors.dataset import Dataset
from pictale.extractors.protocol import NEEDS
from pictale.extractors.registry import load_extractors, needs_of
from pictale.io.outputs import Output
from pictale.io.results import MANIFEST_COLUMNS, Cell, Tabular, manifest_cells, rows_to_csv
from pictale.options import Names, PathLike, RecipeOptions, TableLike, names
from pictale.records import Exclusion, FeatureTable
from pictale.runtime.executor import Executor

_QUALITY = "quality"
"""A set that is no expert: no model should learn from the equipment."""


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
    inputs: "TableLike | Sequence[TableLike]",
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
    sets = list(dict.fromkeys(map(str.casefold, names(set))))
    experts = [name for name in sets if name != _QUALITY]
    if experts or not sets:
        recipe = recipe.changed({"experts": experts, "training": {"fine_tune": False}}, "--set")
    else:  # A model needs an expert, but a table does not.
        recipe = recipe.model_copy(update={"experts": ()})
    for name, extractor in load_extractors(recipe).items():
        if not extractor.column_names(1):
            raise InputError(f"--set cannot be {name}, which has no columns outside a model")
    file = Path(out) if out else None
    if file and file.suffix.lower() != ".csv":
        raise InputError(f"--out is {file}, but the table is CSV: end its name with .csv")
    output = file and Output(file.parent, "features", accumulates=True).reserve(file.name)
    with Executor.of(options) as executor:
        corpus = as_asked(load_inputs(inputs, executor), options)
        dataset = build_dataset(
            corpus,
            recipe,
            executor,
            depth="language" if "picture" in needs_of(recipe) else "speakers",
        )
        table = _table(dataset, sets, executor)
    measures = Measures(
        table, dataset.excluded, manifest=manifest_cells(corpus, dataset.recordings)
    )
    if not (file and output and table.rows):
        return measures
    rows = measures.joined_rows() if with_manifest else measures.table_rows()
    output.publish({file.name: rows_to_csv(rows)})
    return replace(measures, out=file)


def _table(dataset: Dataset, sets: Sequence[str], executor: Executor) -> FeatureTable:
    parts = (_quality(dataset) if x == _QUALITY else dataset.features.matrix(x) for x in sets)
    names, matrices = zip(*parts, strict=True)
    columns = Counter([*itertools.chain(*names), "recording", *MANIFEST_COLUMNS])
    if twice := [name for name, count in columns.items() if count > 1]:
        raise InputError(f"the table would have two columns named '{twice[0]}': rename one")
    for name in dataset.features.extractors:
        pairs = zip(dataset.recordings, dataset.features.by_expert[name], strict=True)
        if empty := [recording.name for recording, feature in pairs if not feature]:
            cause = ", or ".join(NEEDS[need] for need in dataset.features.extractors[name].needs)
            executor.progress.note(f"The {name} columns of {some(empty)} are empty: {cause}.")
    rows = zip(dataset.recordings, np.hstack(matrices).tolist(), strict=True)
    return FeatureTable(
        tuple(itertools.chain(*names)), {each.name: tuple(row) for each, row in rows}
    )


def _quality(dataset: Dataset) -> tuple[Sequence[str], Floats]:
    rows = [[measure(each) for measure in QUALITY.values()] for each in dataset.recordings]
    return [f"{_QUALITY}.{name}" for name in QUALITY], np.array(rows, float).reshape(
        -1, len(QUALITY)
    )
