"""Resemblyzer's speaker encoder (Apache-2.0) in NumPy, which spares each run the import of PyTorch.

Its package is not a dependency, since installing it takes a C compiler and stale libraries that
pictale has no use for. Its wheel is downloaded on first use, like a model, and never installed.
"""

import hashlib
import importlib.util
import io
import subprocess
import sys
import tempfile
import zipfile
from bisect import bisect_right
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from platformdirs import user_cache_path

from pictale.arrays import Arrays
from pictale.errors import ModelUnavailableError
from pictale.io.files import replacing
from pictale.runtime.pretrained import LoadedOnce

Vectors = NDArray[np.float32]

_LAYERS = 3
_POWER = 0.386
"""A frame's mean mel power in speech at -30 dBFS, on which the encoder was trained."""
_BATCH = 64
REQUIREMENT = "Resemblyzer==0.1.4"
_SHA256 = "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e"
ENCODER_NAME = f"Resemblyzer@{_SHA256[:16]}"
_WAYS_OUT = (
    f"Install it with `pip install --no-deps {REQUIREMENT}`, or leave the interviewer in, with "
    "`remove_interviewer = false` under `[transcription]` in a recipe."
)


def embed(spectrograms: Sequence[Vectors], marks: Sequence[int]) -> Vectors:
    """Marks × sounds × 256: each mel spectrogram's unit vector after so many of its frames.

    Those of one voice lie close together. A mark past a sound's end gives the vector at its end.
    """
    model = weights(weights_file())
    longest_first = np.argsort([-len(each) for each in spectrograms], kind="stable")
    batches = batched(longest_first.tolist(), _BATCH, strict=False)
    states = [_states(model, [_levelled(spectrograms[i]) for i in b], marks) for b in batches]
    vectors = np.concatenate(states, axis=1) @ model["linear.weight"].T + model["linear.bias"]
    return unit(np.maximum(vectors, 0))[:, np.argsort(longest_first)]


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)
    return scaled


def _levelled(power: Vectors) -> Vectors:
    return power * np.float32(_POWER / max(float(power.sum(axis=1).mean()), 1e-12))


def _states(model: Arrays, sequences: Sequence[Vectors], marks: Sequence[int]) -> Vectors:
    """The LSTM's state at each mark. The longest sequence must come first."""
    width = model["lstm.weight_hh_l0"].shape[1]
    # A sigmoid is a tanh of half its input, so one pass serves all four gates.
    halved = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), width)[:, None]
    layers = [
        (
            halved * np.hstack([model[f"lstm.weight_ih_l{n}"], model[f"lstm.weight_hh_l{n}"]]),
            halved * (model[f"lstm.bias_ih_l{n}"] + model[f"lstm.bias_hh_l{n}"])[:, None],
        )
        for n in range(_LAYERS)
    ]
    hidden, cell = np.zeros((2, _LAYERS, width, len(sequences)), np.float32)
    states = np.empty((len(marks), *hidden[-1].T.shape), np.float32)
    for step in range(len(sequences[0])):
        signal = np.stack([each[step] for each in sequences if step < len(each)], axis=1)
        live = signal.shape[1]
        for (weight, bias), h, c in zip(layers, hidden[..., :live], cell[..., :live], strict=True):
            gates = weight @ np.concatenate([signal, h])
            gates += bias
            into, forget, new, out = np.tanh(gates, out=gates).reshape(4, width, live)
            c[:] = 0.5 * ((1 + forget) * c + (1 + into) * new)
            h[:] = signal = 0.5 * (1 + out) * np.tanh(c)
        states[bisect_right(marks, step) :][:1] = hidden[-1].T
    states[bisect_right(marks, len(sequences[0]) - 1) :] = hidden[-1].T
    return states


def weights_file() -> Path:
    """Where the weights are kept once they are here."""
    return user_cache_path("pictale") / "voices" / f"{_SHA256[:16]}.safetensors"


@LoadedOnce
def weights(file: Path) -> Arrays:
    """The encoder's weights, which are fetched into `file` if it is not there yet."""
    if not file.exists():
        content = safetensors.numpy.save(_unpack(_installed() or _downloaded()))
        with replacing(file) as part:
            part.write_bytes(content)
    return safetensors.numpy.load_file(file)


def _installed() -> bytes | None:
    package = importlib.util.find_spec("resemblyzer")
    if package is None or package.origin is None:
        return None
    return Path(package.origin).with_name("pretrained.pt").read_bytes()


def _downloaded() -> bytes:
    # pip knows the user's index, proxy and certificates. A wheel's download runs none of its code.
    # It is a dependency, since the environments that uv makes come without it.
    pip = [sys.executable, "-I", "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    with tempfile.TemporaryDirectory() as folder:
        command = [*pip, "--no-input", "--disable-pip-version-check", "-d", folder, REQUIREMENT]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2]
            raise ModelUnavailableError(
                f"could not be downloaded ({cause}). {_WAYS_OUT}", "the speaker encoder"
            )
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            return wheel.read("resemblyzer/pretrained.pt")


def _unpack(checkpoint: bytes) -> Arrays:
    if hashlib.sha256(checkpoint).hexdigest() != _SHA256:
        raise ModelUnavailableError(f"is not the one expected. {_WAYS_OUT}", "the speaker encoder")
    import torch

    # New PyTorch reads so old a format only by full unpickling. The digest shows that this is the
    # one file, which holds tensors and plain values alone.
    state = torch.load(io.BytesIO(checkpoint), "cpu", weights_only=False)["model_state"]
    return {name: tensor.numpy() for name, tensor in state.items()}
