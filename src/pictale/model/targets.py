"""What a model learns from beside the features, and folds that keep each person whole."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from pictale.arrays import Floats, Indices, Mask
from pictale.corpora.classes import Classes
from pictale.recipe import Recipe
from pictale.records import Recording


@dataclass(frozen=True)
class Targets:
    """One entry a recording. Names are replaced by numbers, in sorted order."""

    positive: Mask
    person: Indices
    visit: Indices
    """One person at one visit: what a result "by participant" is about."""
    language: Indices
    picture: Indices
    """-1 where it is not known."""
    score: Floats
    """NaN where it is not known."""

    @classmethod
    def of(cls, recordings: Sequence[Recording], classes: Classes) -> Self:
        pictures = [each.stimulus or "" for each in recordings]
        return cls(
            np.array([classes.of(each.label) is True for each in recordings], dtype=bool),
            numbered([each.person for each in recordings]),
            numbered([(each.person, each.visit or "") for each in recordings]),
            numbered([each.language or "" for each in recordings]),
            numbered(pictures) - ("" in pictures),
            np.array([each.score for each in recordings], dtype=np.float64),
        )

    def __len__(self) -> int:
        return len(self.positive)

    def take(self, rows: Indices | Mask) -> Targets:
        return Targets(*(getattr(self, field.name)[rows] for field in fields(self)))

    def people(self, positive: bool) -> int:
        return len(np.unique(self.person[self.positive == positive]))

    def by_visit(self) -> Targets:
        """One entry a visit, in the order of `visit_means`."""
        return replace(self.take(self.first_rows()), score=self.visit_means(self.score))

    def first_rows(self) -> Indices:
        """The first recording of each visit, in the order of `visit_means`."""
        return np.unique(self.visit, return_index=True)[1]

    def ungrouped(self) -> Targets:
        """As if every recording came from another person, which is how scores get inflated."""
        return replace(self, person=np.arange(len(self)), visit=np.arange(len(self)))

    def visit_means(self, values: Floats) -> Floats:
        """The mean of each visit's rows of `values`, passing over NaN."""
        visit = np.unique(self.visit, return_inverse=True)[1]
        members = csr_array((np.ones(len(visit), np.float32), (visit, np.arange(len(visit)))))
        known = ~np.isnan(values)
        sums, counts = members @ np.where(known, values, 0), members @ known
        return np.asarray(sums / np.where(counts > 0, counts, np.nan))

    def balanced_weights(self) -> Floats:
        """Weights with a mean of 1, under which the classes weigh the same within each language.

        Recognising the language then gains a model nothing. A person weighs the same however many
        recordings they made.
        """
        weights = 1 / np.bincount(self.person)[self.person]
        cell = 2 * self.language + self.positive
        weights *= (
            np.bincount(self.language, weights)[self.language] / np.bincount(cell, weights)[cell]
        )
        # A language with one class alone has tipped the balance between the classes.
        label = self.positive.astype(np.intp)
        weights /= np.bincount(label, weights)[label]
        return np.asarray(weights / weights.mean())


def numbered(names: Sequence[Any]) -> Indices:
    """For each name, its place among the distinct names."""
    places = {name: place for place, name in enumerate(sorted(set(names)))}
    return np.array([places[name] for name in names], dtype=np.intp)


def most_folds(targets: Targets) -> int:
    """How many folds can each hold both classes: the number of people in the smaller."""
    return min(targets.people(True), targets.people(False))


def assign_folds(targets: Targets, count: int, *seed: int) -> Indices:
    """Each recording's fold. Classes, and languages within them, are spread evenly."""
    _, first, person = np.unique(targets.person, return_index=True, return_inverse=True)
    # Someone whose diagnosis changed between visits lies between the two classes.
    share_positive = np.bincount(person, targets.positive) / np.bincount(person)
    luck = np.random.default_rng(seed).permutation(len(first))
    queue = np.lexsort((luck, targets.language[first], share_positive))
    fold = np.empty(len(first), dtype=np.intp)
    fold[queue] = np.arange(len(first)) % count
    return fold[person]


def inner_fold_count(targets: Targets, recipe: Recipe) -> int:
    """How many members a model of these recordings has. With one, it is not calibrated."""
    return max(min(recipe.training.inner_folds, most_folds(targets)), 1)
