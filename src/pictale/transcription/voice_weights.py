"""Gets the weights of Resemblyzer's speaker encoder (Apache-2.0) from its makers' package.

The package is not a dependency, since installing it takes a C compiler and stale libraries that
pictale has no use for. Its wheel is downloaded on first use, like a model, and never installed.
"""

import hashlib
import importlib.util
import io
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import safetensors.numpy
from platformdirs import user_cache_path

from pictale.cache import Arrays
from pictale.errors import ModelUnavailableError
from pictale.pretrained import LoadedOnce
from pictale.replacing import replacing

REQUIREMENT = "Resemblyzer==0.1.4"
_SHA256 = "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e"
_WAYS_OUT = (
    f"Install it with `pip install --no-deps {REQUIREMENT}`, or leave the interviewer in, with "
    "`remove_interviewer = false` under `[transcription]` in a recipe."
)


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
                f"the speaker encoder could not be downloaded ({cause}). {_WAYS_OUT}", REQUIREMENT
            )
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            return wheel.read("resemblyzer/pretrained.pt")


def _unpack(checkpoint: bytes) -> Arrays:
    if hashlib.sha256(checkpoint).hexdigest() != _SHA256:
        raise ModelUnavailableError(
            f"the speaker encoder is not the one expected. {_WAYS_OUT}", REQUIREMENT
        )
    import torch

    # New PyTorch reads so old a format only by full unpickling. The digest shows that this is the
    # one file, which holds tensors and plain values alone.
    state = torch.load(io.BytesIO(checkpoint), "cpu", weights_only=False)["model_state"]
    return {name: tensor.numpy() for name, tensor in state.items()}
