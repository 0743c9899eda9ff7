"""A recording as a row of 10 ms frames, read through windows a block at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pictale.arrays import Indices
from pictale.audio import SAMPLE_RATE

STEP = 160
COARSE_STEP = 2 * STEP
STEP_SECONDS = STEP / SAMPLE_RATE

# Windows analysed together: enough to hide Python's overhead, few enough to stay in the CPU cache.
_BLOCK = 256
# The power of 16-bit rounding noise, which stands in for digital silence.
_LEAST_POWER = 1e-10

Floats = NDArray[np.floating]


@dataclass(frozen=True)
class Waveform:
    """Audio seen with no offset and a peak of 1, so that the microphone's gain changes nothing."""

    samples: NDArray[np.float32]
    offset: float
    peak: float

    @classmethod
    def normalised(cls, samples: NDArray[np.float32]) -> Self:
        """Samples that are constant, or not all finite, hold nothing to measure: no frames."""
        low, high = (float(samples.min()), float(samples.max())) if samples.size else (0.0, 0.0)
        if not 0 < high - low < np.inf:
            return cls(samples[:0], offset=0.0, peak=1.0)
        offset = float(samples.mean(dtype=np.float64))
        return cls(samples, offset, peak=max(high - offset, offset - low))

    @property
    def frame_count(self) -> int:
        return len(self.samples) // STEP

    def analyse(self, starts: Indices, width: int, analysis: Callable[[Floats], Floats]) -> Floats:
        """A row of `analysis` for each window of `width` samples. Outside the audio is silence."""
        return blockwise(lambda block: analysis(self._windows(block, width)), starts, _BLOCK)

    def _windows(self, starts: Indices, width: int) -> Floats:
        inside = (starts >= 0) & (starts + width <= len(self.samples))
        windows = np.full((len(starts), width), self.offset, np.float32)
        if inside.any():
            windows[inside] = sliding_window_view(self.samples, width)[starts[inside]]
        for row in np.flatnonzero(~inside):
            lead = max(-starts[row], 0)
            part = self.samples[starts[row] + lead : max(starts[row] + width, 0)]
            windows[row, lead : lead + len(part)] = part
        windows -= self.offset
        windows /= self.peak
        return windows


def blockwise(function: Callable[[Indices], Floats], indices: Indices, size: int) -> Floats:
    """What `function` gives for all the indices, with working memory for only `size` of them."""
    blocks = np.split(indices, range(size, len(indices), size))
    return np.concatenate([function(block) for block in blocks])


def decibels(windows: Floats) -> Floats:
    """The mean power of each window, against that of the recording's peak."""
    power = np.vecdot(windows, windows) / windows.shape[1]
    return np.asarray(10 * np.log10(np.maximum(power, _LEAST_POWER)))
