"""Phonation, articulation and prosody, which share one analysis of the pitch."""

import numpy as np
from numpy.typing import NDArray

from pictale.extractors.acoustic import articulation, phonation, prosody
from pictale.extractors.acoustic.pitch import track_pitch
from pictale.extractors.acoustic.waveform import Waveform

_GROUPS = {"phonation": phonation, "articulation": articulation, "prosody": prosody}


def _named_values(samples: NDArray[np.float32]) -> dict[str, float]:
    waveform = Waveform.normalised(samples)
    pitch = track_pitch(waveform)
    return {
        f"{prefix}.{name}": value
        for prefix, group in _GROUPS.items()
        for name, value in group.measure(waveform, pitch).items()
    }


# Every recording has the same columns, so an empty one can list them.
NAMES = tuple(_named_values(np.empty(0, np.float32)))


def measure(samples: NDArray[np.float32]) -> NDArray[np.float64]:
    """One value for each of `NAMES`."""
    return np.array(list(_named_values(samples).values()))
