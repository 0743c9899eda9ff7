"""Matches the user's own feature table with a study, or with a saved model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pictale.corpora import read_feature_table
from pictale.corpora.problems import some
from pictale.errors import InputError
from pictale.pipeline.job import Job
from pictale.records import FeatureTable, Recording

if TYPE_CHECKING:
    from pictale.model.storage import Model


def read_table(
    job: Job, recordings: Sequence[Recording]
) -> tuple[FeatureTable | None, tuple[str, ...]]:
    """The user's feature table, and notes on what it lacks or has to spare."""
    if job.table is None:
        return None, ()
    table, names = read_feature_table(job.table), {each.name: None for each in recordings}
    lacking = [name for name in names if name not in table.rows]
    spare = [name for name in table.rows if name not in names]
    if len(lacking) == len(names):
        raise InputError(
            f"{job.table} names none of the recordings: it has {some(spare)}, and the recordings "
            f"are called {some(lacking)}"
        )
    notes = [f"{job.table.name} has no row for {some(lacking)}."] if lacking else []
    notes += [f"{job.table.name} has rows for unknown recordings: {some(spare)}."] if spare else []
    return table, tuple(notes)


def table_for(
    model: "Model", job: Job, recordings: Sequence[Recording]
) -> tuple[FeatureTable | None, tuple[str, ...]]:
    """The user's feature table, with the model's columns in the model's order."""
    if model.table_columns and not job.table:
        raise InputError("the model was trained with a feature table: give one with --table")
    if job.table and not model.table_columns:
        raise InputError("the model was trained without a feature table, so it takes no --table")
    table, notes = read_table(job, recordings)
    if table is None:
        return None, ()
    places = {name.casefold(): place for place, name in enumerate(table.columns)}
    if lacking := [name for name in model.table_columns if name.casefold() not in places]:
        raise InputError(f"{job.table} lacks columns that the model needs: {some(lacking)}")
    order = [places[name.casefold()] for name in model.table_columns]
    rows = {name: tuple(row[place] for place in order) for name, row in table.rows.items()}
    return FeatureTable(model.table_columns, rows), notes
