"""The spectrum where the voice starts and stops, and the formants while it sounds."""

import numpy as np

from pictale.features.acoustic import spectrum
from pictale.features.acoustic.contour import (
    Contour,
    frames_between,
    runs,
    summarise,
    summarise_with_changes,
)
from pictale.features.acoustic.formants import track_formants
from pictale.features.acoustic.waveform import STEP, Floats, Indices, Waveform

# Three half-overlapping windows cover the 40 ms on each side of a transition.
_WINDOW_STARTS = np.array([-2, -1, 0]) * spectrum.WIDTH // 2


def measure(waveform: Waveform, f0: Floats) -> dict[str, float]:
    onsets, offsets = runs(~np.isnan(f0))
    frames, segments = frames_between(onsets, offsets, every=2)
    f1, f2 = track_formants(waveform, frames).T
    return (
        _transitions("onset", waveform, onsets)
        | _transitions("offset", waveform, offsets)
        | summarise_with_changes("f1", Contour(f1, segments))
        | summarise_with_changes("f2", Contour(f2, segments))
    )


def _transitions(kind: str, waveform: Waveform, frames: Indices) -> dict[str, float]:
    # Where the recording cuts into the voice, the speaker has made no transition.
    edges = frames * STEP
    edges = edges[(edges >= spectrum.WIDTH) & (edges + spectrum.WIDTH <= len(waveform.samples))]
    starts = np.add.outer(edges, _WINDOW_STARTS).ravel()
    transitions = np.repeat(np.arange(len(edges)), len(_WINDOW_STARTS))
    columns = waveform.analyse(starts, spectrum.WIDTH, spectrum.bands_and_cepstra).T

    found: dict[str, float] = {}
    for number, band in enumerate(columns[: spectrum.BARK_BANDS], start=1):
        found |= summarise(f"{kind}_bark{number}", band)
    for number, cepstrum in enumerate(columns[spectrum.BARK_BANDS :], start=1):
        found |= summarise_with_changes(f"{kind}_mfcc{number}", Contour(cepstrum, transitions))
    return found
