"""How each group changes over its visits: a linear mixed model for each measure."""

import contextlib
import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from pictale.arrays import Floats, Indices
from pictale.comparison.models import LEVEL, Design, two_sided, varies
from pictale.comparison.sample import FEWEST, Sample


@dataclass(frozen=True)
class Slope:
    measure: str
    group: str
    reference: str
    people: int
    """Those who came back."""
    per: str
    change: float
    """In the measure's own unit, for each year or visit."""
    change_low: float
    change_high: float
    change_p: float
    difference: float
    """That change less the reference's. The rest are about this."""
    low: float
    high: float
    p: float
    q: float = math.nan


def changes(sample: Sample, measure: int) -> Iterator[Slope]:
    """Each group has its own level and slope, and each person their own departure from them."""
    values = sample.values(measure)
    rows = sample.is_comparable(values)
    values, person, time = values[rows], sample.person[rows], sample.time[rows]
    members = np.eye(len(sample.groups))[sample.group[rows]]
    returning = members[np.unique(person, return_index=True)[1]][
        np.unique(person, return_counts=True)[1] > 1
    ].sum(axis=0)
    if (returning < FEWEST).all():
        return
    fixed = Design.of(
        members * time[:, None],
        members,
        sample.picture_shares(measure)[rows],
        sample.covariates[rows],
    )
    within = (
        fixed.residuals(values)
        - (np.bincount(person, fixed.residuals(values)) / np.bincount(person).clip(1))[person]
    )
    if not varies(within, values):
        return
    size, scale, units = (
        len(values) ** 0.5,
        float(fixed.residuals(values).std()),
        np.eye(len(sample.groups)),
    )
    if (
        fit := _mixed_model((values - values.mean()) / scale, fixed.basis * size, person, time)
    ) is None:
        return
    freedom = returning.sum() - np.count_nonzero(returning)

    def estimate(weights: Floats) -> tuple[float, float, float, float]:
        contrast = fixed.contrast(weights)
        if contrast is None or not weights.any() or (returning[weights != 0] < FEWEST).any():
            return math.nan, math.nan, math.nan, math.nan
        covariance = fit.cov_params()[: len(contrast), : len(contrast)]
        value, error = float(contrast @ fit.fe_params), math.sqrt(contrast @ covariance @ contrast)
        low, high = stats.t.interval(1 - LEVEL, freedom, value, error)
        return (
            value * scale * size,
            float(low) * scale * size,
            float(high) * scale * size,
            two_sided(value / error, freedom),
        )

    for place in np.flatnonzero(returning >= FEWEST).tolist():
        names = sample.measures[measure], sample.groups[place], sample.groups[0]
        yield Slope(
            *names,
            int(returning[place]),
            sample.time_unit,
            *estimate(units[place]),
            *estimate(units[place] - units[0]),
        )


def _mixed_model(values: Floats, fixed: Floats, person: Indices, time: Floats) -> Any:
    """By REML. A person's own slope takes three visits to tell from noise."""
    from statsmodels.regression.mixed_linear_model import MixedLM

    random = np.column_stack([np.ones(len(time)), (time - time.mean()) / time.std()])
    for width in (2, 1) if (np.bincount(person) > 2).sum() >= FEWEST else (1,):
        with warnings.catch_warnings(), contextlib.suppress(np.linalg.LinAlgError):
            warnings.simplefilter("ignore")  # A variance of zero is no fault.
            fit = MixedLM(values, fixed, person, random[:, :width]).fit(method=["bfgs", "powell"])
            if fit.converged and (np.diag(fit.cov_params())[: fixed.shape[1]] > 0).all():
                return fit
    return None
