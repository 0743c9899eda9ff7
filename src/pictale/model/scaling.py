"""Puts each measure on the scale of the training recordings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from pictale.model.targets import Floats

_FURTHEST = 4.0
"""In standard deviations. One wild measure must not decide a recording."""


@dataclass(frozen=True)
class Scaling:
    centre: tuple[float, ...]
    centre_by_language: Mapping[str, tuple[float, ...]]
    gain: tuple[float, ...]
    """One over the standard deviation, or zero for a measure that never varied."""

    @classmethod
    def fit(
        cls, matrix: Floats, weights: Floats, languages: Sequence[str | None], *, in_one_unit: bool
    ) -> Self:
        """`languages` holds None for each row that is to keep the common centre.

        Measures `in_one_unit` share one gain, so that a rare one is not blown up.
        """
        own = {
            language: _mean(matrix, weights * (np.array(languages) == language))
            for language in sorted(set(filter(None, languages)))
        }
        common = _mean(matrix, weights)
        centres = np.array([own.get(language or "", common) for language in languages])
        variance = _mean((matrix - centres) ** 2, weights)
        spread = np.sqrt(np.full_like(variance, variance.mean()) if in_one_unit else variance)
        varies = spread > 1e-6 * np.abs(common)
        gain = np.divide(1, spread, out=np.zeros_like(spread), where=varies)
        by_language = {language: tuple(centre.tolist()) for language, centre in own.items()}
        return cls(tuple(common.tolist()), by_language, tuple(gain.tolist()))

    def apply(self, matrix: Floats, languages: Sequence[str | None]) -> Floats:
        """A missing measure becomes the training mean."""
        centres = {name: np.array(centre) for name, centre in self.centre_by_language.items()}
        common = np.array(self.centre)
        centred = matrix - [centres.get(language or "", common) for language in languages]
        return np.asarray(np.nan_to_num(centred * self.gain).clip(-_FURTHEST, _FURTHEST))


def _mean(matrix: Floats, weights: Floats) -> Floats:
    totals = np.maximum(weights @ ~np.isnan(matrix), 1e-12)
    return np.asarray(weights @ np.nan_to_num(matrix) / totals)
