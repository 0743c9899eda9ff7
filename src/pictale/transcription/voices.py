"""Resemblyzer's speaker encoder in NumPy, which spares each run the import of PyTorch."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pictale.audio import Samples
from pictale.cache import Arrays
from pictale.transcription.sound import mel_power
from pictale.transcription.voice_weights import weights, weights_file

Vectors = NDArray[np.float32]

_LAYERS = 3
_LEVEL = 10 ** (-30 / 20)
"""The encoder was trained on speech at -30 dBFS."""
_BATCH = 64


def embed(sounds: Sequence[Samples]) -> Vectors:
    """A unit vector for each sound of a second or two. Those of one voice lie close together."""
    model = weights(weights_file())
    longest_first = np.argsort([-len(sound) for sound in sounds], kind="stable")
    batches = np.split(longest_first, range(_BATCH, len(sounds), _BATCH))
    states = [_last_states(model, [mel_power(_levelled(sounds[i])) for i in b]) for b in batches]
    vectors = np.concatenate(states) @ model["linear.weight"].T + model["linear.bias"]
    return unit(np.maximum(vectors, 0))[np.argsort(longest_first)]


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)
    return scaled


def _levelled(sound: Samples) -> Samples:
    return sound * (_LEVEL / max(float(sound.std()), 1e-9))


def _last_states(model: Arrays, sequences: Sequence[Vectors]) -> Vectors:
    """The LSTM's state at the end of each sequence. The longest must come first."""
    layers = [
        (
            np.hstack([model[f"lstm.weight_ih_l{n}"], model[f"lstm.weight_hh_l{n}"]]),
            (model[f"lstm.bias_ih_l{n}"] + model[f"lstm.bias_hh_l{n}"])[:, None],
        )
        for n in range(_LAYERS)
    ]
    hidden, cell = np.zeros((2, _LAYERS, len(layers[0][1]) // 4, len(sequences)), np.float32)
    for step in range(len(sequences[0])):
        signal = np.stack([each[step] for each in sequences if step < len(each)], axis=1)
        live = signal.shape[1]
        for (weight, bias), h, c in zip(layers, hidden[..., :live], cell[..., :live], strict=True):
            enter, keep, news, leave = np.split(weight @ np.vstack([signal, h]) + bias, 4)
            c[:] = _sigmoid(keep) * c + _sigmoid(enter) * np.tanh(news)
            h[:] = signal = _sigmoid(leave) * np.tanh(c)
    last: Vectors = hidden[-1].T
    return last


def _sigmoid(values: Vectors) -> Vectors:
    squashed: Vectors = 0.5 + 0.5 * np.tanh(0.5 * values)
    return squashed
