"""Finds wild values, by a median and a spread that they cannot move."""

import numpy as np

from pictale.arrays import Floats, Mask

WILD = 10.0
"""How far out a wild value lies, in standard deviations of the others."""
_SD_OF_MAD = 1.4826


def robust_distances(matrix: Floats, usual: Floats) -> Floats:
    """How far each cell is from its column in `usual`, in deviations from the MAD. NaN stays."""
    centre = _medians(usual)
    distance = np.abs(usual - centre)
    # Ties with the median are passed over, or a count that is mostly zero would have no spread.
    spread = _SD_OF_MAD * _medians(np.where(distance > 0, distance, np.nan))
    return np.asarray(np.abs(matrix - centre) / spread)


def wildness(matrix: Floats) -> Floats:
    """Each cell's distance from those of its column that cannot be a code."""
    return robust_distances(matrix, np.where(np.isin(matrix, MISSING_CODES), np.nan, matrix))


def are_codes(matrix: Floats, distances: Floats) -> Mask:
    return np.asarray((distances > WILD) & np.isin(matrix, MISSING_CODES))


def _medians(matrix: Floats) -> Floats:
    """As `np.nanmedian` of each column, which is slow for many columns, and warns of empty ones."""
    known = np.count_nonzero(~np.isnan(matrix), axis=0)
    middle = np.stack([(known - 1) // 2, known // 2])
    return np.asarray(np.take_along_axis(np.sort(matrix, axis=0), middle, axis=0).mean(axis=0))


MISSING_CODES = [
    *(-1, -9, -99.9, 99.9, -999.9, 999.9, -999.99, 999.99),
    *(s * code for s in (1, -1) for code in (77, 88, 99, 777, 888, 997, 998, 999, 9998)),
    *(s * code for s in (1, -1) for code in (7777, 8888, 9999, 99999, 999999)),
]
"""What people write for a missing value. It counts as one only far from its column's others."""
