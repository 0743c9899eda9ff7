"""All-pole models of many windows at once. Each row of an array is one window's."""

import numpy as np

from pictale.extractors.acoustic.waveform import Floats


def autocorrelation(windows: Floats, order: int) -> Floats:
    width = windows.shape[1]
    lags = [np.vecdot(windows[:, lag:], windows[:, : width - lag]) for lag in range(order + 1)]
    return np.stack(lags, axis=1, dtype=np.float64)


def inverse_filters(correlations: Floats) -> Floats:
    """Coefficients 1, a1, a2... of the filter that leaves least of each window (Levinson)."""
    filters = np.zeros_like(correlations)
    filters[:, 0] = 1
    error = correlations[:, 0].copy()
    for order in range(1, correlations.shape[1]):
        reflection = -np.vecdot(filters[:, :order], correlations[:, order:0:-1]) / error
        filters[:, 1 : order + 1] += reflection[:, None] * filters[:, order - 1 :: -1]
        error *= 1 - reflection**2
    return filters


def residual_energy(filters: Floats, correlations: Floats) -> Floats:
    """What each filter leaves of a window with the given autocorrelation."""
    products = autocorrelation(filters, filters.shape[1] - 1) * correlations
    return np.asarray(2 * products.sum(axis=1) - products[:, 0])
