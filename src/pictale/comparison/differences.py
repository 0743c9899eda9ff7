"""Each group against the reference, and each measure against each score, at first visits."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special, stats

from pictale.arrays import Floats, Indices, Mask
from pictale.comparison.models import LEVEL, Design, two_sided, varies
from pictale.comparison.sample import FEWEST, Sample

_HUGE_T = 30
"""Past this, the noncentral t cannot be inverted, and is as good as normal."""


@dataclass(frozen=True)
class Difference:
    measure: str
    group: str
    reference: str
    effect: float = math.nan
    """In the two groups' pooled standard deviations, above zero where the group is higher."""
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    q: float = math.nan
    difference: float = math.nan
    """The same in the measure's own unit."""
    people: int = 0
    mean: float = math.nan
    sd: float = math.nan
    reference_people: int = 0
    reference_mean: float = math.nan
    reference_sd: float = math.nan


@dataclass(frozen=True)
class Correlation:
    measure: str
    score: str
    people: int
    r: float
    """Spearman's, with the covariates and the picture held constant."""
    low: float
    high: float
    p: float
    q: float = math.nan


def differences(sample: Sample, measure: int) -> Iterator[Difference]:
    """Least squares with a row a person. The groups may differ in their variance."""
    values = sample.values(measure)
    rows = sample.is_comparable(values) & (sample.order == 0)
    values, group = values[rows], sample.group[rows]
    members = np.eye(len(sample.groups))[group][:, 1:]
    shares = sample.picture_shares(measure)[rows]
    for place, name in enumerate(sample.groups[1:], start=1):
        row = Difference(
            sample.measures[measure],
            name,
            sample.groups[0],
            **_described(values[group == place], ""),
            **_described(values[group == 0], "reference_"),
        )
        if row.people and row.reference_people:
            design = Design.of(members, shares, sample.covariates[rows])
            spread = _pooled_sd(Design.of(members, shares), values, np.isin(group, [0, place]))
            row = _tested(row, design, np.eye(members.shape[1])[place - 1], values, group, spread)
        yield row


def correlations(sample: Sample, measure: int) -> Iterator[Correlation]:
    """Over all groups together. The interval is Fisher's, with Bonett and Wright's variance."""
    values = sample.values(measure)
    for name, score in sample.scores.items():
        rows = ~np.isnan(values + score) & (sample.order == 0)
        if rows.sum() < FEWEST:
            continue
        design = Design.of(sample.picture_shares(measure)[rows], sample.covariates[rows])
        ranks = [stats.rankdata(each[rows]) for each in (values, score)]
        left = list(map(design.residuals, ranks))
        if design.spare < 3 or not all(map(varies, left, ranks, strict=True)):
            continue
        r = float(np.clip(stats.pearsonr(*left).statistic, -1 + 1e-12, 1 - 1e-12))
        margin = stats.norm.isf(LEVEL / 2) * math.sqrt((1 + r * r / 2) / (design.spare - 2))
        p = two_sided(r * math.sqrt((design.spare - 1) / (1 - r * r)), design.spare - 1)
        low, high = (math.tanh(math.atanh(r) + sign * margin) for sign in (-1, 1))
        yield Correlation(sample.measures[measure], name, int(rows.sum()), r, low, high, p)


def _described(values: Floats, prefix: str) -> dict[str, Any]:
    found = (
        {"people": len(values), "mean": float(values.mean()), "sd": float(values.std(ddof=1))}
        if len(values)
        else {}
    )
    return {prefix + name: value for name, value in found.items()}


def _pooled_sd(design: Design, values: Floats, rows: Mask) -> float:
    """Within the two groups and their pictures. A covariate does not shrink it."""
    residuals, freedom = design.residuals(values)[rows], (1 - design.leverage[rows]).sum()
    return math.sqrt(residuals @ residuals / freedom) if varies(residuals, values) else math.nan


def _tested(
    row: Difference, design: Design, weights: Floats, values: Floats, group: Indices, sd: float
) -> Difference:
    """Welch's test, adjusted: HC2 standard errors, and Satterthwaite's degrees of freedom."""
    from statsmodels.regression.linear_model import OLS

    contrast = design.contrast(weights)
    if contrast is None or math.isnan(sd) or not varies(design.residuals(values), values):
        return row
    # Someone who alone had a picture is fitted exactly, and tells nothing of the variance.
    room = np.where(design.leverage < 1 - 1e-8, 1 - design.leverage, np.inf)
    fit, influence = OLS(values, design.basis).fit(), np.square(design.basis @ contrast) / room
    difference, error = float(contrast @ fit.params), math.sqrt(influence @ fit.resid**2)
    squares, counts = (np.bincount(group, x)[group] for x in (fit.resid**2, 1 - design.leverage))
    # A small, skewed group often shows too little variance, which would add to the freedom.
    variances = (squares / np.maximum(counts, 1e-8), np.ones(len(values)))
    t, freedom = difference / error, min(_freedom(design, influence, x) for x in variances)
    if abs(t) < _HUGE_T:
        ends = special.nctdtrinc(freedom, [1 - LEVEL / 2, LEVEL / 2], t)
    else:
        ends = stats.norm.interval(1 - LEVEL, t, math.sqrt(1 + t * t / 2 / freedom))
    low, high = (float(end) * error / sd for end in ends)
    return replace(
        row,
        effect=difference / sd,
        low=low,
        high=high,
        p=two_sided(t, freedom),
        difference=difference,
    )


def _freedom(design: Design, influence: Floats, variances: Floats) -> float:
    """Of `influence @ residuals²`, if people have these `variances`.

    The residuals' covariance is `diag(variances) + left @ right.T`, so no people × people matrix
    is needed.
    """
    basis, scaled = design.basis, design.basis * variances[:, None]
    left, right = (
        np.hstack([basis, scaled]),
        np.hstack([basis @ (basis.T @ scaled) - scaled, -basis]),
    )
    own, shared = influence * variances, influence * (left * right).sum(axis=1)
    across = right.T * influence @ left
    return float((own + shared).sum() ** 2 / (own @ (own + 2 * shared) + (across * across.T).sum()))
