"""Opens a saved model for use on new recordings."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pictale.errors import InputError
from pictale.pipeline.job import Job
from pictale.pipeline.outputs import Output

if TYPE_CHECKING:
    from pictale.model.storage import Model


def open_model(
    folder: Path, job: Job, prevalence: float | None, asr: str | None
) -> tuple["Model", Job]:
    """The model, and the job under the model's own recipe."""
    from pictale.devices import torch_device
    from pictale.model.storage import WEIGHTS, damaged, load_model

    if prevalence is not None and not 0 < prevalence < 1:
        raise InputError(f"--prevalence is {prevalence:g}, but must lie between 0 and 1, as 0.15")
    model = load_model(folder, torch_device(job.bench.device, job.bench.jobs))
    # A model of format 1 holds no digests, but the folder's own record may have come with it.
    if Output(folder, "train").has_changed(WEIGHTS):
        raise damaged(folder, f"{WEIGHTS} is not the file that was saved with it")
    detector = model.detector
    if prevalence is not None:
        model = replace(
            model, detector=replace(detector, decision=detector.decision.assuming(prevalence))
        )
    recipe = detector.recipe.changed({"transcription": {"model": asr}} if asr else {})
    return model, replace(job, recipe=recipe)
