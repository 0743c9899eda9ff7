"""Which recordings are tested together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pictale.arrays import Indices, Mask
from pictale.corpora.cohort import Cohort
from pictale.corpora.headers import column_named
from pictale.errors import InputError
from pictale.extractors.dataset import Dataset
from pictale.model.targets import Targets, assign_folds, most_folds, numbered
from pictale.recipe import Recipe
from pictale.records import Recording

NEVER_TESTED = -1
_FEW_A_FOLD = 5


@dataclass(frozen=True)
class Splits:
    kind: Literal["cross-validation", "hold-out", "test", "model"]
    folds: Indices
    """Repeats × recordings: the fold in which each is tested, or `NEVER_TESTED`."""
    column: str | None = None
    """What a hold-out goes by."""

    @property
    def count(self) -> int:
        return int(self.folds.max()) + 1

    @property
    def repeats(self) -> int:
        return len(self.folds)

    @property
    def tested(self) -> Indices:
        return np.flatnonzero(self.folds[0] != NEVER_TESTED)

    @property
    def trained(self) -> Mask:
        """The recordings that some fold trains on."""
        return np.asarray((self.folds[0] == NEVER_TESTED) | (self.count > 1))

    def __iter__(self) -> Iterator[tuple[int, int, Mask]]:
        """Each repeat and fold, with the recordings that it tests. The rest train."""
        for repeat, folds in enumerate(self.folds):
            for number in range(self.count):
                yield repeat, number, folds == number


def stratified_folds(targets: Targets, recipe: Recipe) -> Splits:
    """Stratified folds, and fewer of them where a class is too small for each to hold some."""
    count = min(recipe.validation.folds, most_folds(targets))
    repeats = range(recipe.validation.repeats)
    folds = [assign_folds(targets, count, recipe.seed, repeat) for repeat in repeats]
    return _trainable(Splits("cross-validation", np.array(folds)), targets)


def held_out_groups(recordings: Sequence[Recording], targets: Targets, column: str) -> Splits:
    """A fold for each value of a column, such as each site."""
    if not any(each.group(column) for each in recordings):
        raise InputError(f"--hold-out needs a {column} column that names groups, as site does")
    values: dict[str, str] = {}
    for each in recordings:
        value = each.group(column)
        if value is None:
            raise InputError(f"--hold-out needs a {column} for {each.name} ({each.origin})")
        if values.setdefault(each.person, value) != value:
            raise InputError(
                f"--hold-out {column} would train and test on {each.person}, who has both "
                f"{values[each.person]} and {value} ({each.origin})"
            )
    if len(set(values.values())) < 2:
        raise InputError(f"--hold-out needs two values or more of {column}, and there is one")
    folds = numbered([values[each.person] for each in recordings])
    return _trainable(Splits("hold-out", folds[None], column), targets, sorted({*values.values()}))


def make_splits(
    cohort: Cohort, recordings: Sequence[Recording], recipe: Recipe, hold_out: str | None
) -> Splits:
    """The folds of a cohort's usable recordings: by a column to `hold_out`, or else at random."""
    targets = Targets.of(recordings, cohort.classes)
    if not hold_out:
        return stratified_folds(targets, recipe)
    return held_out_groups(recordings, targets, column_named(cohort, hold_out))


def remarks(splits: Splits, dataset: Dataset, recipe: Recipe) -> Iterator[str]:
    """What a reader should know of how a dataset was split and trained on."""
    asked, people = recipe.validation.folds, len({each.person for each in dataset.recordings})
    if splits.kind == "cross-validation" and splits.count < asked:
        yield (
            f"The smaller class has {splits.count} participants, too few for {asked} folds, so "
            f"{splits.count} folds were used."
        )
    if splits.kind == "cross-validation" and people * splits.repeats < _FEW_A_FOLD * splits.count:
        yield (
            "Each fold tests few people, so the AUC rests on few pairs of them. --repeats 5 gives "
            "a steadier value."
        )
    if recipe.loss.contrastive_weight and len(set(dataset.features.pictures) - {None}) < 2:
        yield "The study names fewer than two pictures, so the contrastive loss is off."


def train_then_test(training: int, testing: int) -> Splits:
    """The first recordings train, if there are any, and the rest are tested."""
    folds = np.repeat([NEVER_TESTED, 0], [training, testing])
    return Splits("test" if training else "model", folds[None])


def _trainable(splits: Splits, targets: Targets, names: Sequence[str] = ()) -> Splits:
    for _, number, tested in splits:
        if len(set(targets.positive[~tested])) < 2:
            leaving = f"{splits.column} {names[number]}" if names else f"fold {number + 1}"
            raise InputError(f"leaving out {leaving} leaves a single class to train on")
    return splits
