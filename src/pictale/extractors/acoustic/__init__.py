"""The acoustic measures of a recording: one named value each, NaN where there is none."""

import numpy as np
from numpy.typing import NDArray

from pictale.extractors.acoustic import phonological, voice

__all__ = ["NAMES", "VERSION", "measure"]

_PARTS = (voice, phonological)

NAMES: tuple[str, ...] = tuple(name for part in _PARTS for name in part.NAMES)

# Part of the cache key: raise it whenever a value changes for the same audio.
VERSION: int = 1


def measure(samples: NDArray[np.float32]) -> NDArray[np.float64]:
    """One value for each of `NAMES`, from 16 kHz mono audio."""
    return np.concatenate([part.measure(samples) for part in _PARTS])
