"""Opens a saved model for use on new recordings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pictale.corpora.problems import some
from pictale.errors import InputError
from pictale.pipeline.job import Job
from pictale.pipeline.study import read_table
from pictale.records import FeatureTable, Recording

if TYPE_CHECKING:
    from pictale.model.storage import Model


def open_model(
    folder: Path, job: Job, prevalence: float | None, asr: str | None
) -> tuple["Model", Job]:
    """The model, and the job under the model's own recipe."""
    from pictale.devices import torch_device
    from pictale.model.storage import load_model

    if prevalence is not None and not 0 < prevalence < 1:
        raise InputError(f"--prevalence is {prevalence:g}, but must lie between 0 and 1, as 0.15")
    model = load_model(folder, torch_device(job.bench.device, job.bench.jobs))
    detector = model.detector
    if prevalence is not None:
        model = replace(
            model, detector=replace(detector, decision=detector.decision.assuming(prevalence))
        )
    recipe = detector.recipe.changed({"transcription": {"model": asr}} if asr else {})
    return model, replace(job, recipe=recipe)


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
