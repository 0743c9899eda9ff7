"""What the linear models share: a design of full rank, and control of the false discovery rate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import stats

from pictale.arrays import Floats

LEVEL = 0.05
_TINY = 1e-8


@dataclass(frozen=True)
class Design:
    """An orthonormal basis of some columns, which may overlap, as language and picture do."""

    basis: Floats
    _right: Floats
    _singular: Floats

    @classmethod
    def of(cls, *columns: Floats) -> Self:
        """With an intercept. Only the first columns can be asked about."""
        matrix = np.column_stack([*columns, np.ones(len(columns[0]))])
        left, singular, right = np.linalg.svd(matrix, full_matrices=False)
        kept = singular > _TINY * singular[0]
        return cls(left[:, kept], right[kept], singular[kept])

    @property
    def leverage(self) -> Floats:
        return np.asarray(np.square(self.basis).sum(axis=1))

    @property
    def spare(self) -> int:
        """The residual degrees of freedom."""
        return int(np.subtract(*self.basis.shape))

    def residuals(self, values: Floats) -> Floats:
        return np.asarray(values - self.basis @ (self.basis.T @ values))

    def contrast(self, weights: Floats) -> Floats | None:
        """A weighted sum of the first columns' coefficients, as one of the basis's.

        None if the data cannot tell it, as when each group had an examiner of its own.
        """
        projected = self._right[:, : len(weights)] @ weights
        is_estimable = abs(projected @ projected - weights @ weights) < _TINY
        return projected / self._singular if is_estimable else None


def varies(residuals: Floats, values: Floats) -> bool:
    """Whether more than rounding is left."""
    return bool(np.abs(residuals).max(initial=0) > _TINY * np.abs(values).max(initial=0))


def two_sided(t: float, freedom: float) -> float:
    return float(2 * stats.t.sf(abs(t), freedom))


def with_q[T](rows: Sequence[T]) -> tuple[T, ...]:
    """Each with its `p` adjusted over all that have one (Benjamini and Hochberg)."""
    tests: Sequence[Any] = rows
    p = np.array([each.p for each in tests])
    q, known = np.full(len(p), np.nan), ~np.isnan(p)
    q[known] = stats.false_discovery_control(p[known]) if known.any() else ()
    return tuple(replace(each, q=x) for each, x in zip(tests, q.tolist(), strict=True))
