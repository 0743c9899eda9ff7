"""Trains a model for each fold, keeps what it predicts, and goes on after a kill."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pictale.arrays import Arrays, Floats, Mask
from pictale.corpora.classes import Classes
from pictale.evaluation.predictions import HeldOutPredictions
from pictale.evaluation.splits import Splits
from pictale.extractors.dataset import Dataset, Features
from pictale.model.predictions import Predictions
from pictale.model.targets import Targets, inner_fold_count
from pictale.model.threshold import assumed_prevalence
from pictale.recipe import Recipe
from pictale.runtime.cache import fingerprint
from pictale.runtime.executor import Executor
from pictale.runtime.progress import Progress

if TYPE_CHECKING:
    from pictale.model.detector import Detector

VERSION = 6
"""Raise it whenever the same features would train another model."""
_STEPS_TO_ESTIMATE, _ROWS_FOR_WEIGHTS = 3, 300
_RECORDINGS_AT_ONCE = 20_000
"""Over the folds that train side by side, since each has its own scaled copy of the features."""


class _Fold(NamedTuple):
    study: str
    """The digest of the features, the labels and the recipe."""
    tested: Mask
    keeps_hidden: bool
    """Whether it also gives every recording's hidden layers, for a plot."""


def cross_validate(
    dataset: Dataset,
    classes: Classes,
    splits: Splits,
    recipe: Recipe,
    executor: Executor,
    *,
    ungrouped: bool = False,
    keeps_hidden: bool = False,
) -> HeldOutPredictions:
    """Train on all but each fold, and predict that fold. A finished fold is never trained again.

    If `ungrouped`, the inner folds too take each recording for another person's.
    """
    features, targets = dataset.features, Targets.of(dataset.recordings, classes)
    fit = partial(_fit, features, targets.ungrouped() if ungrouped else targets, recipe, executor)
    settings = recipe.model_dump(
        include={"experts", "seed", "centre_by_language", "network", "loss", "training"}
    )
    # A fitted step that was registered may have changed since the last call.
    steps = [
        x.identity() if x.code_digest else executor.cache.run for x in features.active.values()
    ]
    study = fingerprint((VERSION, features, steps, targets, ungrouped, settings))
    folds = {
        (repeat, fold): _Fold(study, tested, keeps_hidden and repeat == fold == 0)
        for repeat, fold, tested in splits
    }
    waiting = [~fold.tested for fold in folds.values() if not executor.cache.holds("folds", fold)]
    clock = _Clock.for_training(features, [targets.take(x) for x in waiting], recipe, executor)

    def run(fold: _Fold) -> Arrays:
        def compute() -> Arrays:
            detector, inner_log_odds = fit(~fold.tested, clock)
            predictions = detector.predict(features.take(np.flatnonzero(fold.tested)))
            hidden = detector.hidden(features) if fold.keeps_hidden else {}
            layers = {f"hidden {name}": layer for name, layer in hidden.items()}
            trained = np.flatnonzero(~fold.tested)
            weights = detector.weights(
                features.take(trained[:: len(trained) // _ROWS_FOR_WEIGHTS + 1])
            )
            as_bytes = np.frombuffer(json.dumps(weights).encode(), np.uint8)
            return {**vars(predictions), **layers, "inner": inner_log_odds, "weights": as_bytes}

        return executor.cache.arrays("folds", fold, compute)

    if features.await_encoders:  # Encoders take every core, a fold at a time.
        results = list(map(run, folds.values()))
    else:  # Each fold reads the whole study's features, which a cluster would have to be sent.
        here = executor.here(max(_RECORDINGS_AT_ONCE // len(features), 1))
        results = list(here.map("Training", run, {str(x): folds[x] for x in folds}).done.values())
    names = [each.name for each in fields(Predictions)]
    return HeldOutPredictions(
        *(_in_place(splits, [result[name] for result in results]) for name in names),
        recordings=dataset.recordings,
        classes=classes,
        recipe=recipe,
        splits=splits,
        prevalence=assumed_prevalence(targets.take(splits.trained), recipe),
        inner_log_odds={
            place: result["inner"] for place, result in zip(folds, results, strict=True)
        },
        hidden={x: results[0][f"hidden {x}"] for x in features.contrasted if keeps_hidden},
        weights=[json.loads(result["weights"].tobytes()) for result in results],
    )


def fit_to_everyone(
    dataset: Dataset, classes: Classes, recipe: Recipe, executor: Executor
) -> "Detector":
    features, targets = dataset.features, Targets.of(dataset.recordings, classes)
    clock = _Clock.for_training(features, [targets], recipe, executor)
    return _fit(features, targets, recipe, executor, np.ones(len(targets), bool), clock)[0]


@dataclass
class _Clock:
    """Counts the steps of fine-tuning, and says early on how long all of them will take."""

    progress: Progress
    total: int
    times: list[float] = field(default_factory=list)

    @classmethod
    def for_training(
        cls, features: Features, parts: Sequence[Targets], recipe: Recipe, executor: Executor
    ) -> Callable[[], None]:
        if not features.await_encoders:
            return lambda: None  # Steps on frozen features are too quick to be worth counting.
        training, sizes = recipe.training, [(inner_fold_count(x, recipe), len(x)) for x in parts]
        steps = (k * training.steps_per_epoch(size * max(k - 1, 1) // k) for k, size in sizes)
        return cls(executor.progress, training.epochs * sum(steps))

    def __call__(self) -> None:
        if not self.times:
            self.progress.update("Fine-tuning", 0, self.total)
        self.times.append(time.monotonic())
        self.progress.update("Fine-tuning", len(self.times), self.total)
        if len(self.times) == min(_STEPS_TO_ESTIMATE, self.total) > 1:
            minutes = np.diff(self.times).mean() * self.total / 60
            span = f"{minutes / 60:.1f} hours" if minutes > 90 else f"{minutes:.1f} minutes"
            self.progress.note(f"Fine-tuning should take about {span}.")


def _fit(
    features: Features,
    targets: Targets,
    recipe: Recipe,
    executor: Executor,
    rows: Mask,
    on_step: Callable[[], None],
) -> tuple["Detector", Floats]:
    from pictale.model.detector import fit_detector
    from pictale.runtime.devices import torch_device

    device = torch_device(executor.device, executor.jobs if features.await_encoders else 1)
    return fit_detector(
        features.take(np.flatnonzero(rows)), targets.take(rows), recipe, device, on_step
    )


def _in_place(splits: Splits, parts: Sequence[Floats]) -> Floats:
    """The folds' rows, laid out as repeats × recordings."""
    whole = np.full((*splits.folds.shape, *parts[0].shape[1:]), np.nan)
    for (repeat, _, tested), part in zip(splits, parts, strict=True):
        whole[repeat, tested] = part
    return whole
