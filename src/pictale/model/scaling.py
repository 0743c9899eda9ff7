"""Puts each measure on the scale of the training recordings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from pictale.arrays import Floats
from pictale.corpora.outliers import WILD, robust_distances

Languages = Sequence[str | None]
_FURTHEST = 4.0
"""In standard deviations. One wild measure must not decide a recording."""


@dataclass(frozen=True)
class Centres:
    """The mean of each column: in each language, and in common for any other."""

    common: tuple[float, ...]
    by_language: Mapping[str, tuple[float, ...]]

    @classmethod
    def fit(cls, matrix: Floats, weights: Floats, languages: Languages) -> Self:
        """`languages` holds None for each row that is to keep the common centre."""
        common = column_means(matrix, weights)
        own = {
            language: column_means(matrix, weights * (np.array(languages) == language), common)
            for language in sorted(set(filter(None, languages)))
        }
        return cls(tuple(common.tolist()), {name: tuple(x.tolist()) for name, x in own.items()})

    def of(self, language: str | None) -> tuple[float, ...]:
        return self.by_language.get(language or "", self.common)

    def subtracted(self, matrix: Floats, languages: Languages) -> Floats:
        centred = np.array(matrix, dtype=np.float64)
        for language in set(languages):
            is_own = np.array([each == language for each in languages])[:, None]
            np.subtract(centred, self.of(language), out=centred, where=is_own)
        return centred


@dataclass(frozen=True)
class Scaling:
    centres: Centres
    gain: tuple[float, ...]
    """One over the standard deviation, or zero for a measure that never varied."""

    @classmethod
    def fit(cls, matrix: Floats, languages: Languages, *, in_one_unit: bool) -> Self:
        """Measures `in_one_unit` share one gain, so that a rare one is not blown up."""
        matrix = matrix if in_one_unit else _tame(matrix, languages)
        weights = np.ones(len(matrix))
        centres = Centres.fit(matrix, weights, languages)
        variance = column_means(centres.subtracted(matrix, languages) ** 2, weights)
        spread = np.sqrt(np.full_like(variance, variance.mean()) if in_one_unit else variance)
        varies = spread > 1e-6 * np.abs(centres.common)
        return cls(
            centres, tuple(np.divide(1, spread, np.zeros_like(spread), where=varies).tolist())
        )

    def distances(self, matrix: Floats) -> Floats:
        """In standard deviations, from the centre of whichever language is nearest."""
        centres = (self.centres.common, *self.centres.by_language.values())
        return np.asarray(np.min([np.abs(matrix - each) for each in centres], axis=0) * self.gain)

    def apply(self, matrix: Floats, languages: Languages) -> Floats:
        """A missing measure becomes the training mean."""
        scaled = self.centres.subtracted(matrix, languages) * self.gain
        return np.asarray(np.nan_to_num(scaled).clip(-_FURTHEST, _FURTHEST))


def _tame(matrix: Floats, languages: Languages) -> Floats:
    """Without its wild values: two of them would squeeze all the others into one point."""
    tame = matrix.copy()
    for language in set(languages):
        rows = np.array([each == language for each in languages])
        own = matrix[rows]
        tame[rows] = np.where(robust_distances(own, own) > WILD, np.nan, own)
    return tame


def column_means(matrix: Floats, weights: Floats, otherwise: Floats | float = 0.0) -> Floats:
    """Weighted means that pass over NaN. A column with nothing in it gets `otherwise`."""
    known = ~np.isnan(matrix)
    totals, sums = weights @ known, weights @ np.where(known, matrix, 0)
    return np.where(totals > 0, sums / np.maximum(totals, 1e-12), otherwise)
