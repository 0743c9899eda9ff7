"""What came of training and testing: everything that scores are worked out from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pictale.case import Case
from pictale.cohort import Sides
from pictale.corpora.columns import Kind, column_kinds
from pictale.evaluation.intervals import Bootstrap
from pictale.evaluation.panel import Panel
from pictale.evaluation.splits import Splits
from pictale.model.judgement import Judgement
from pictale.model.targets import Floats, Indices, Targets
from pictale.recipe import ExpertName, Recipe


@dataclass(frozen=True)
class Outcomes:
    cases: tuple[Case, ...]
    """All that were trained or tested on."""
    sides: Sides
    recipe: Recipe
    splits: Splits
    judgement: Judgement
    """Repeats × cases, by the model that did not train on each."""
    held_out: Mapping[tuple[int, int], Floats] = field(default_factory=dict)
    """By repeat and fold: the training cases' log-odds from the inner folds that left them out."""
    hidden: Mapping[ExpertName, Floats] = field(default_factory=dict)
    """Every case's hidden layers, under the first fold's model, if they were asked for."""

    @cached_property
    def targets(self) -> Targets:
        return Targets.of([case.recording for case in self.cases], self.sides)

    @cached_property
    def columns(self) -> dict[str, Kind]:
        """What each of the study's own columns holds."""
        return column_kinds([case.recording for case in self.cases])

    @cached_property
    def scored(self) -> Indices:
        """The cases that were tested, and whose label is known."""
        labels = [self.sides.of(self.cases[row].recording.label) for row in self.splits.tested]
        return self.splits.tested[[label is not None for label in labels]]

    @cached_property
    def scored_cases(self) -> tuple[Case, ...]:
        return tuple(self.cases[row] for row in self.scored)

    @cached_property
    def recordings(self) -> Panel:
        """A row for each of the `scored_cases`."""
        targets = Targets.of([case.recording for case in self.scored_cases], self.sides)
        people = len(np.unique(targets.person))
        return Panel(
            targets,
            self.judgement.log_odds[:, self.scored],
            self.judgement.threshold[:, self.scored],
            self.splits.folds[:, self.scored],
            Bootstrap(max(people, 1), self.recipe.seed, self.splits.count),
            holds_out_groups=self.splits.kind == "hold-out",
        )

    @cached_property
    def participants(self) -> Panel:
        return self.recordings.by_visit()

    def by_visit(self, values: Floats) -> Floats:
        """From repeats × cases to repeats × the rows of `participants`."""
        return self.recordings.targets.visit_means(values[:, self.scored].T).T
