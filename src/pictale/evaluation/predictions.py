"""Predictions for people on whom the model was not trained: what all scores are worked out from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pictale.arrays import Floats, Indices
from pictale.corpora.classes import Classes
from pictale.corpora.columns import Kind, column_kinds
from pictale.evaluation.intervals import Bootstrap
from pictale.evaluation.scorer import Scorer
from pictale.evaluation.splits import Splits
from pictale.model.predictions import Predictions
from pictale.model.targets import Targets
from pictale.recipe import Recipe
from pictale.records import Recording


@dataclass(frozen=True, kw_only=True)
class HeldOutPredictions(Predictions):
    """Each array is repeats × recordings, and NaN for a recording that is only trained on."""

    recordings: tuple[Recording, ...]
    classes: Classes
    recipe: Recipe
    splits: Splits
    prevalence: float
    """The share of positives that the probabilities assume."""
    inner_log_odds: Mapping[tuple[int, int], Floats] = field(default_factory=dict)
    """By repeat and fold: the training recordings', from the inner folds that left them out."""
    hidden: Mapping[str, Floats] = field(default_factory=dict)
    """Every recording's hidden layers, under the first fold's model, if they were asked for."""
    weights: Sequence[Mapping[str, Mapping[str, float]]] = ()
    """Each fold's model's, by expert and column."""

    @cached_property
    def targets(self) -> Targets:
        return Targets.of(self.recordings, self.classes)

    @cached_property
    def columns(self) -> dict[str, Kind]:
        """What each of the study's own columns holds."""
        return column_kinds(self.recordings)

    @cached_property
    def scored(self) -> Indices:
        """The recordings that were tested, and whose label is known."""
        labels = [self.classes.of(self.recordings[row].label) for row in self.splits.tested]
        return self.splits.tested[[label is not None for label in labels]]

    @cached_property
    def scored_recordings(self) -> list[Recording]:
        return [self.recordings[row] for row in self.scored]

    @cached_property
    def by_recording(self) -> Scorer:
        """A row for each of the `scored_recordings`."""
        targets = Targets.of(self.scored_recordings, self.classes)
        people = len(np.unique(targets.person))
        return Scorer(
            targets,
            self.log_odds[:, self.scored],
            self.threshold[:, self.scored],
            self.splits.folds[:, self.scored],
            Bootstrap(max(people, 1), self.recipe.seed, self.splits.count),
            holds_out_groups=self.splits.kind == "hold-out",
        )

    @cached_property
    def by_participant(self) -> Scorer:
        return self.by_recording.by_visit()

    def by_visit(self, values: Floats) -> Floats:
        """From repeats × recordings to repeats × the rows of `by_participant`."""
        return self.by_recording.targets.visit_means(values[:, self.scored].T).T
