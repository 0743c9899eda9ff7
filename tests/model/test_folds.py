import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from studies import targets_of

from pictale.model.targets import assign_folds, most_folds

PEOPLE = st.lists(
    st.tuples(st.booleans(), st.integers(0, 2), st.integers(1, 4)), min_size=4, max_size=40
)


def targets_for(people):
    rows = [
        (side, n, language)
        for n, (side, language, takes) in enumerate(people)
        for _ in range(takes)
    ]
    return targets_of(*zip(*rows, strict=True))


@given(PEOPLE.filter(lambda people: most_folds(targets_for(people)) >= 2), st.integers(0, 9))
def test_folds_keep_people_whole_and_spread_each_class_evenly(people, seed):
    targets = targets_for(people)
    count = min(10, most_folds(targets))
    folds = assign_folds(targets, count, seed)
    assert len(set(zip(targets.person, folds, strict=True))) == len(people)
    for side in (True, False):
        sizes = [targets.take(folds == fold).people(side) for fold in range(count)]
        assert min(sizes) >= max(max(sizes) - 1, 1)


def test_balanced_weights_leave_nothing_to_gain_from_the_language():
    people = [(True, 0, 1)] * 9 + [(False, 0, 3)] * 2 + [(True, 1, 2), *[(False, 1, 1)] * 5]
    targets = targets_for(people)
    weights = targets.balanced_weights()
    for language in (0, 1):
        own = targets.language == language
        assert np.average(targets.positive[own], weights=weights[own]) == pytest.approx(0.5)
