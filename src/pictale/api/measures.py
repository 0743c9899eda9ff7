"""Named measures outside a model, as `features` and `compare` take them."""

import itertools
from collections import Counter
from collections.abc import Sequence

import numpy as np

from pictale.arrays import Floats
from pictale.errors import InputError, some
from pictale.evaluation.quality import QUALITY
from pictale.extractors.dataset import Dataset
from pictale.extractors.protocol import NEEDS
from pictale.extractors.registry import load_extractors, needs_of
from pictale.io.results import MANIFEST_COLUMNS
from pictale.options import Names, names
from pictale.recipe import Recipe
from pictale.records import FeatureTable
from pictale.runtime.executor import Executor
from pictale.transcription.pipeline import Depth

_QUALITY = "quality"
"""A set that is no expert: no model should learn from the equipment."""


def chosen_sets(given: Names, recipe: Recipe, has_table: bool = False) -> tuple[list[str], Recipe]:
    """The sets that `--set` names, and the recipe that measures them."""
    sets = list(dict.fromkeys(map(str.casefold, names(given))))
    sets += ["table"] * (has_table and "table" not in sets)
    experts = [name for name in sets if name != _QUALITY]
    if experts or not sets:
        recipe = recipe.changed({"experts": experts, "training": {"fine_tune": False}}, "--set")
    else:  # A model needs an expert, but a table does not.
        recipe = recipe.model_copy(update={"experts": ()})
    for name, extractor in load_extractors(recipe, table_columns=["any"] * has_table).items():
        if not extractor.column_names(1):
            raise InputError(f"--set cannot be {name}, which has no columns outside a model")
    return sets, recipe


def depth_for(recipe: Recipe) -> Depth:
    return "language" if "picture" in needs_of(recipe) else "speakers"


def table_of(dataset: Dataset, sets: Sequence[str], executor: Executor) -> FeatureTable:
    parts = (_quality(dataset) if x == _QUALITY else dataset.features.matrix(x) for x in sets)
    names, matrices = zip(*parts, strict=True)
    columns = Counter([*itertools.chain(*names), "recording", *MANIFEST_COLUMNS])
    if twice := [name for name, count in columns.items() if count > 1]:
        raise InputError(f"the table would have two columns named '{twice[0]}': rename one")
    for name in (x for x in sets if x != _QUALITY):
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
