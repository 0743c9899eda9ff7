"""The spectrum where the voice starts and stops, and the formants while it sounds."""

import numpy as np
from scipy import fft

from pictale.arrays import Indices
from pictale.audio import SAMPLE_RATE
from pictale.audio.frames import mel_filterbank, runs
from pictale.extractors.acoustic.contour import (
    Contour,
    frames_between,
    summarise,
    summarise_with_changes,
)
from pictale.extractors.acoustic.formants import track_formants
from pictale.extractors.acoustic.pitch import Pitch
from pictale.extractors.acoustic.waveform import COARSE_STEP, Floats, Waveform

# Three windows, 20 ms apart, lie within 40 ms of each transition. Their widths are DisVoice's.
_REACH = 2 * COARSE_STEP
_WINDOW_STARTS = (-_REACH, -COARSE_STEP, 0)
_BARK_WIDTH = 256
_MFCC_WIDTH = 640
_BARK_BANDS = 22
_CEPSTRA = 12
_FFT_SIZE = 1024
_HERTZ = fft.rfftfreq(_FFT_SIZE, 1 / SAMPLE_RATE)
_MEL_BANDS = 32
# As in DisVoice. Half of a transition can be silence, and the floor keeps the room out of it.
_MEL_FLOOR = 1.0
_LIFTER = 22
_PRE_EMPHASIS = 0.97
# About what 16-bit rounding leaves in a bin; it stands in for digital silence.
_LEAST_MAGNITUDE = 1e-4


def _bark_weights() -> Floats:
    """Each row averages the bins of one critical band."""
    barks = 13 * np.arctan(0.00076 * _HERTZ) + 3.5 * np.arctan((_HERTZ / 7500) ** 2)
    members = np.floor(barks) == np.arange(_BARK_BANDS)[:, None]
    return np.asarray(members / members.sum(axis=1, keepdims=True), np.float32)


_BARK_WEIGHTS = _bark_weights()
_EMPHASIS = np.abs(1 - _PRE_EMPHASIS * np.exp(-2j * np.pi * _HERTZ / SAMPLE_RATE))
_MEL_WEIGHTS = (mel_filterbank(_FFT_SIZE, _MEL_BANDS, 0, SAMPLE_RATE / 2) * _EMPHASIS).astype(
    np.float32
)
_LIFTS = 1 + _LIFTER / 2 * np.sin(np.pi * np.arange(1, _CEPSTRA + 1) / _LIFTER)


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
    for number, band in enumerate(waveform.analyse(starts, _BARK_WIDTH, _bark_bands).T, start=1):
        found |= summarise(f"{kind}_bark{number}", band)
    for number, mfcc in enumerate(waveform.analyse(starts, _MFCC_WIDTH, _cepstra).T, start=1):
        found |= summarise_with_changes(f"{kind}_mfcc{number}", Contour(mfcc, transitions))
    return found


def _bark_bands(windows: Floats) -> Floats:
    """The natural logarithm of the mean magnitude in each band."""
    return np.log(np.maximum(_bands(windows, _BARK_WEIGHTS), _LEAST_MAGNITUDE))


def _cepstra(windows: Floats) -> Floats:
    """Coefficients 1 to 12. Coefficient 0 is only the level."""
    mels = np.log(np.maximum(_bands(windows, _MEL_WEIGHTS), _MEL_FLOOR))
    return np.asarray(_LIFTS * fft.dct(mels, norm="ortho")[:, 1 : _CEPSTRA + 1])


def _bands(windows: Floats, weights: Floats) -> Floats:
    taper = np.hamming(windows.shape[1]).astype(np.float32)
    magnitudes = np.abs(fft.rfft(windows * taper, _FFT_SIZE))
    # Unlike a matrix product, this starts no threads and rounds alike in every batch.
    return np.asarray(np.vecdot(magnitudes[:, None, :], weights))
