"""Values over time that come in separate segments, and the statistics that sum them up."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pictale.arrays import Indices
from pictale.extractors.acoustic.waveform import Floats

MOMENTS = ("mean", "sd", "skewness", "kurtosis")
MOMENTS_AND_RANGE = (*MOMENTS, "min", "max")

# A spread this small beside the mean is rounding error, and has no shape.
_LEAST_SPREAD = 1e-6


@dataclass(frozen=True)
class Contour:
    """`segments` says which segment each value lies in. It never falls."""

    values: Floats
    segments: Indices

    def differences(self) -> Self:
        """The change from each value to the next, never across the gap between two segments."""
        joined = self.segments[1:] == self.segments[:-1]
        return type(self)(np.diff(self.values)[joined], self.segments[1:][joined])

    def without_segments_under(self, count: int) -> Self:
        kept = np.bincount(self.segments)[self.segments] >= count
        return type(self)(self.values[kept], self.segments[kept])

    def first_segment(self) -> Floats:
        return np.asarray(self.values[self.segments == self.segments[:1]])

    def last_segment(self) -> Floats:
        return np.asarray(self.values[self.segments == self.segments[-1:]])

    def moments(self) -> dict[str, Floats]:
        """The four moments of each segment. Kurtosis is 0 for a normal distribution."""
        counts = self._counts()
        mean = _means(self.values, counts)
        deviations = self.values - np.repeat(mean, counts)
        squares = deviations * deviations
        sd = np.sqrt(_means(squares, counts))
        scale = np.where(sd > _LEAST_SPREAD * np.abs(mean), sd, np.nan)
        return {
            "mean": mean,
            "sd": np.where(counts > 1, sd, np.nan),
            "skewness": _means(squares * deviations, counts) / scale**3,
            "kurtosis": _means(squares * squares, counts) / scale**4 - 3,
        }

    def lines(self, step: float) -> tuple[Floats, Floats]:
        """The slope and mean squared error of a line through each segment of two values or more."""
        fitted = self.without_segments_under(2)
        counts = fitted._counts()
        times = _deviations(np.arange(len(fitted.values)) * step, counts)
        values = _deviations(fitted.values, counts)
        slopes = _means(times * values, counts) / _means(times * times, counts)
        return slopes, _means((values - np.repeat(slopes, counts) * times) ** 2, counts)

    def _counts(self) -> Indices:
        counts = np.bincount(self.segments)
        return counts[counts > 0]


def _means(values: Floats, counts: Indices) -> Floats:
    return np.add.reduceat(values, np.cumsum(counts) - counts, dtype=np.float64) / counts


def _deviations(values: Floats, counts: Indices) -> Floats:
    return values - np.repeat(_means(values, counts), counts)


def frames_between(starts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """The frames of all the segments, and the segment that each lies in."""
    counts = np.maximum(stops - starts, 0)
    segments = np.repeat(np.arange(len(counts)), counts)
    places = np.arange(len(segments)) - (np.cumsum(counts) - counts)[segments]
    return starts[segments] + places, segments


def summarise(name: str, values: Floats, statistics: tuple[str, ...] = MOMENTS) -> dict[str, float]:
    """`name.mean` and so on, over the values that exist; NaN where they are too few."""
    values = values[~np.isnan(values)]
    if not values.size:
        return {f"{name}.{statistic}": np.nan for statistic in statistics}
    moments = Contour(values, np.zeros(len(values), np.intp)).moments()
    found = {key: value[0] for key, value in moments.items()}
    found |= {"min": values.min(), "max": values.max()}
    return {f"{name}.{statistic}": float(found[statistic]) for statistic in statistics}


def summarise_with_changes(name: str, contour: Contour) -> dict[str, float]:
    """The moments of a contour, and those of its first and second differences."""
    delta = contour.differences()
    return (
        summarise(name, contour.values)
        | summarise(f"{name}_delta", delta.values)
        | summarise(f"{name}_delta2", delta.differences().values)
    )
