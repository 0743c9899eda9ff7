"""How likely each of 18 classes of speech sound is in each frame, and 108 measures of that.

The classes are Phonet's and the measures DisVoice's. The network is our own: it is made by
`scripts/train_phonological.py`, from synthesised speech.
"""

from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from scipy import fft, special

from pictale.audio.frames import mel_filterbank
from pictale.extractors.acoustic.contour import MOMENTS_AND_RANGE, summarise
from pictale.extractors.acoustic.waveform import STEP, Floats, Waveform

CLASSES = (
    *("vocalic", "consonantal", "back", "anterior", "open", "close"),
    *("nasal", "stop", "continuant", "lateral", "flap", "trill"),
    *("voice", "strident", "labial", "dental", "velar", "pause"),
)
NAMES: tuple[str, ...] = tuple(
    f"phonological.{name}.{statistic}" for name in CLASSES for statistic in MOMENTS_AND_RANGE
)

WEIGHTS = Path(__file__).with_name("phonological.onnx")
BANDS = 40
# How many frames the network hears on each side of the one that it judges.
CONTEXT = 17

_WIDTH = 400
_FFT_SIZE = 512
_TAPER = np.hanning(_WIDTH).astype(np.float32)
# The level of the speech: neither a few bangs nor long silences move this percentile far.
_LEVEL_PERCENTILE = 98
# Against that level. It makes a very quiet room and digital silence sound the same.
_LEAST_POWER = 1e-7
_BLOCK = 1000
# From 60 Hz, above hum and rumble, to 7.6 kHz, below where resamplers differ.
_TRIANGLES = mel_filterbank(_FFT_SIZE, BANDS, 60, 7600).astype(np.float32)


def measure(samples: NDArray[np.float32]) -> NDArray[np.float64]:
    """One value for each of `NAMES`, from 16 kHz mono audio. All are NaN if it has no sound.

    As in DisVoice, they describe each class's log10 odds, less the mean over the frame's classes.
    """
    ratios = _log_odds(samples) / np.log(np.float32(10))
    ratios -= ratios.mean(axis=1, keepdims=True)
    found: dict[str, float] = {}
    for name, column in zip(CLASSES, ratios.T, strict=True):
        found |= summarise(f"phonological.{name}", column, MOMENTS_AND_RANGE)
    return np.array([found[name] for name in NAMES])


def posteriors(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """The probability of each of `CLASSES`, a row for each whole 10 ms. No sound gives no rows."""
    return np.asarray(special.expit(_log_odds(samples)))


def log_mel(samples: NDArray[np.float32]) -> Floats:
    """What the network hears: a row a frame, of log10 band powers against the speech's level."""
    waveform = Waveform.normalised(samples)
    starts = np.arange(waveform.frame_count) * STEP + (STEP - _WIDTH) // 2
    powers = waveform.analyse(starts, _WIDTH, _band_powers)
    totals = powers.sum(axis=1)
    if not totals.any():
        return powers[:0]
    heard = totals[totals > _LEAST_POWER * totals.max()]
    powers /= np.percentile(heard, _LEVEL_PERCENTILE)
    powers += _LEAST_POWER
    return np.log10(powers, out=powers)


def _log_odds(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    frames = log_mel(samples)
    odds = np.empty((len(frames), len(CLASSES)), np.float32)
    for start in range(0, len(frames), _BLOCK):
        stop = min(start + _BLOCK, len(frames))
        # Past either end of the recording, its outermost frame is repeated.
        block = frames.take(np.arange(start - CONTEXT, stop + CONTEXT), axis=0, mode="clip")
        odds[start:stop] = _network().run(None, {"log_mel": block[None]})[0][0]
    return odds


@cache
def _network() -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Recordings are measured side by side, and one thread always adds in the same order.
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(WEIGHTS, options, providers=["CPUExecutionProvider"])


def _band_powers(windows: Floats) -> Floats:
    spectra = fft.rfft(windows * _TAPER, _FFT_SIZE)
    return np.asarray(np.vecdot((spectra.real**2 + spectra.imag**2)[:, None, :], _TRIANGLES))
