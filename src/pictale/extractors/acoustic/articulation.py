"""The spectrum where the voice starts and stops, and the formants while it sounds."""

import numpy as np

from pictale.arrays import Indices
from pictale.audio.frames import runs
from pictale.extractors.acoustic.contour import (
    Contour,
    frames_between,
    summarise,
    summarise_with_changes,
)
from pictale.extractors.acoustic.formants import track_formants
from pictale.extractors.acoustic.pitch import Pitch
from pictale.extractors.acoustic.spectrum import bark_bands, cepstra
from pictale.extractors.acoustic.waveform import COARSE_STEP, Waveform

# Three windows, 20 ms apart, lie within 40 ms of each transition. Their widths are DisVoice's.
_REACH = 2 * COARSE_STEP
_WINDOW_STARTS = (-_REACH, -COARSE_STEP, 0)
_BARK_WIDTH = 256
_MFCC_WIDTH = 640


def measure(waveform: Waveform, pitch: Pitch) -> dict[str, float]:
    onsets, offsets = runs(~np.isnan(pitch.coarse))
    frames, segments = frames_between(onsets, offsets)
    f1, f2 = track_formants(waveform, frames * COARSE_STEP).T
    return (
        _transitions("onset", waveform, onsets)
        | _transitions("offset", waveform, offsets)
        | summarise_with_changes("f1", Contour(f1, segments))
        | summarise_with_changes("f2", Contour(f2, segments))
    )


def _transitions(kind: str, waveform: Waveform, frames: Indices) -> dict[str, float]:
    # Where the recording cuts into the voice, the speaker has made no transition.
    edges = frames * COARSE_STEP
    edges = edges[(edges >= _REACH) & (edges + _REACH <= len(waveform.samples))]
    starts = np.add.outer(edges, _WINDOW_STARTS).ravel()
    transitions = np.repeat(np.arange(len(edges)), len(_WINDOW_STARTS))

    found: dict[str, float] = {}
    for number, band in enumerate(waveform.analyse(starts, _BARK_WIDTH, bark_bands).T, start=1):
        found |= summarise(f"{kind}_bark{number}", band)
    for number, mfcc in enumerate(waveform.analyse(starts, _MFCC_WIDTH, cepstra).T, start=1):
        found |= summarise_with_changes(f"{kind}_mfcc{number}", Contour(mfcc, transitions))
    return found
