"""Trains a model for each fold, keeps what it predicts, and goes on after a kill."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from pictale.cache import Arrays, Cache, fingerprint
from pictale.cohort import Sides
from pictale.evaluation.outcomes import Outcomes
from pictale.evaluation.splits import Splits
from pictale.extractors.inputs import Features
from pictale.model import judgement
from pictale.model.folds import inner_fold_count
from pictale.model.judgement import Judgement
from pictale.model.targets import Floats, Mask, Targets
from pictale.pipeline.observing import Observed
from pictale.pipeline.workbench import Workbench
from pictale.progress import Progress
from pictale.recipe import CONTRASTED, Recipe

if TYPE_CHECKING:
    from pictale.model.detector import Detector

_STEPS_TO_ESTIMATE = 3
_RECORDINGS_AT_ONCE = 20_000
"""Over the folds that train side by side, since each has its own scaled copy of the features."""


@dataclass
class FineTuning:
    """Counts the steps of long training, and says early on how long all of them will take."""

    progress: Progress
    total: int
    times: list[float] = field(default_factory=list)

    def __call__(self) -> None:
        if not self.times:
            self.progress.update("Fine-tuning", 0, self.total)
        self.times.append(time.monotonic())
        self.progress.update("Fine-tuning", len(self.times), self.total)
        if len(self.times) == min(_STEPS_TO_ESTIMATE, self.total) > 1:
            minutes = np.diff(self.times).mean() * self.total / 60
            span = f"{minutes / 60:.1f} hours" if minutes > 90 else f"{minutes:.1f} minutes"
            self.progress.note(f"Fine-tuning should take about {span}.")


@dataclass(frozen=True)
class Trainer:
    """Fits one recipe to parts of one study."""

    features: Features
    targets: Targets
    recipe: Recipe
    device: str
    threads: int

    @staticmethod
    def on(bench: Workbench, features: Features, targets: Targets, recipe: Recipe) -> "Trainer":
        # Small heads train a fold to a core. Encoders take every core, a fold at a time.
        threads = bench.jobs if features.await_encoders else 1
        return Trainer(features, targets, recipe, bench.device, threads)

    def steps(self, rows: Mask) -> int:
        learners = inner_fold_count(self.targets.take(rows), self.recipe)
        size = int(rows.sum()) * max(learners - 1, 1) // learners
        return learners * self.recipe.training.epochs * self.recipe.training.steps_per_epoch(size)

    def fit(self, rows: Mask, on_step: Callable[[], None]) -> tuple["Detector", Floats]:
        from pictale.devices import torch_device
        from pictale.model.detector import fit_detector

        features, targets = self.features.take(np.flatnonzero(rows)), self.targets.take(rows)
        device = torch_device(self.device, self.threads)
        return fit_detector(features, targets, self.recipe, device, on_step)


@dataclass(frozen=True)
class _Fold:
    study: str
    """The digest of the features, the labels and the recipe."""
    tested: Mask
    keeps_hidden: bool
    """Whether it also gives every recording's hidden layers, for a plot."""


def train_model(observed: Observed, sides: Sides, recipe: Recipe, bench: Workbench) -> "Detector":
    """A detector fitted to all the recordings."""
    targets = observed.targets(sides)
    trainer = Trainer.on(bench, observed.features, targets, recipe)
    everyone = np.ones(len(targets), bool)
    progress = bench.progress if observed.features.await_encoders else Progress()
    return trainer.fit(everyone, FineTuning(progress, trainer.steps(everyone)))[0]


def run_splits(
    observed: Observed,
    sides: Sides,
    splits: Splits,
    recipe: Recipe,
    bench: Workbench,
    targets: Targets | None = None,
    *,
    keeps_hidden: bool = False,
) -> Outcomes:
    """Train on all but each fold, and judge that fold. A finished fold is never trained again."""
    features, targets = observed.features, targets or observed.targets(sides)
    trainer = Trainer.on(bench, features, targets, recipe)
    settings = recipe.model_dump(
        include={"experts", "seed", "centre_by_language", "network", "loss", "training"}
    )
    study = fingerprint((judgement.VERSION, features, targets, settings))
    folds = {
        (repeat, fold): _Fold(study, tested, keeps_hidden and repeat == fold == 0)
        for repeat, fold, tested in splits
    }
    if features.await_encoders:
        waiting = [each for each in folds.values() if not bench.cache.holds("folds", each)]
        clock = FineTuning(bench.progress, sum(trainer.steps(~each.tested) for each in waiting))
        results = [_run_fold(trainer, bench.cache, clock, each) for each in folds.values()]
    else:
        task = partial(_run_fold, trainer, bench.cache, _ignore)
        by_name = {str(place): each for place, each in folds.items()}
        # Each fold reads the whole study's features, which a cluster would have to be sent.
        here = bench.here(most_jobs=max(_RECORDINGS_AT_ONCE // len(features), 1))
        results = list(here.map("Training", task, by_name).done.values())
    held_out = {place: result.pop("held_out") for place, result in zip(folds, results, strict=True)}
    hidden = {name: results[0].pop(name) for name in CONTRASTED if name in results[0]}
    parts = [Judgement(**result) for result in results]
    whole = Judgement.merge(parts, partial(_in_place, splits))
    return Outcomes(observed.cases, sides, recipe, splits, whole, held_out, hidden)


def _run_fold(trainer: Trainer, cache: Cache, on_step: Callable[[], None], fold: _Fold) -> Arrays:
    def compute() -> Arrays:
        detector, held_out = trainer.fit(~fold.tested, on_step)
        judged = detector.judge(trainer.features.take(np.flatnonzero(fold.tested)))
        hidden = detector.hidden(trainer.features) if fold.keeps_hidden else {}
        return {**vars(judged), **hidden, "held_out": held_out}

    return cache.arrays("folds", fold, compute)


def _ignore() -> None:
    """Steps on frozen features are too quick to be worth counting."""


def _in_place(splits: Splits, parts: Sequence[Floats]) -> Floats:
    """The folds' rows, laid out as repeats × recordings."""
    whole = np.full((*splits.folds.shape, *parts[0].shape[1:]), np.nan)
    for (repeat, _, tested), part in zip(splits, parts, strict=True):
        whole[repeat, tested] = part
    return whole
