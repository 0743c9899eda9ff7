"""A study as the statistics meet it: each measure by visit, beside what it is adjusted for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from pictale.arrays import Floats, Indices, Mask
from pictale.model.scaling import column_means

FEWEST = 5
"""People. A smaller group is not compared: its figures would tell of each of them."""


@dataclass(frozen=True)
class Sample:
    measures: Sequence[str]
    groups: Sequence[str]
    """The reference comes first."""
    recorded: Floats
    """Recordings × measures, with NaN for what is missing."""
    visit: Indices
    """Of each recording. Visits are numbered person by person, in the order of time."""
    picture: Indices
    """Of each recording. Each language has pictures of its own."""
    person: Indices
    """Of each visit, as are the rest."""
    group: Indices
    """That of the person's first visit."""
    time: Floats
    """Since the first visit."""
    covariates: Floats
    """Visits × columns, as at the first visit."""
    scores: Mapping[str, Floats]
    time_unit: Literal["year", "visit"] = "visit"

    @cached_property
    def order(self) -> Indices:
        """Each visit's place among its person's, from 0."""
        return np.arange(len(self.person)) - np.searchsorted(self.person, self.person)

    def values(self, measure: int) -> Floats:
        """Each visit's mean over its recordings."""
        return self._by_visit(self.recorded[:, measure], measure)

    def picture_shares(self, measure: int) -> Floats:
        """Visits × pictures: the part that each has in `values`."""
        kinds = range(self.picture.max() + 1)
        return np.column_stack([self._by_visit(self.picture == x, measure) for x in kinds])

    def comparable(self, measure: int) -> Floats:
        """As `values`, as if all had described the same picture."""
        column = self.recorded[:, [measure]]
        means = np.array(
            [
                column_means(column, 1.0 * (self.picture == x))[0]
                for x in range(self.picture.max() + 1)
            ]
        )
        return self._by_visit(
            column[:, 0] - means[self.picture] + column_means(column, np.ones(len(column))), measure
        )

    def is_comparable(self, values: Floats) -> Mask:
        """The visits with a value, in groups that have enough people with a first one."""
        known = ~np.isnan(values)
        sizes = np.bincount(self.group[known & (self.order == 0)], minlength=len(self.groups))
        return np.asarray(known & (sizes >= FEWEST)[self.group])

    def _by_visit(self, column: Floats | Mask, measure: int) -> Floats:
        known, size = ~np.isnan(self.recorded[:, measure]), len(self.person)
        counts = np.bincount(self.visit[known], minlength=size)
        sums = np.bincount(self.visit[known], column[known], minlength=size)
        return np.asarray(sums / np.where(counts, counts, np.nan))
