"""Folds that keep each person whole."""

import numpy as np

from pictale.arrays import Indices
from pictale.model.targets import Targets
from pictale.recipe import Recipe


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
