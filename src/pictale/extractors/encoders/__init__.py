"""The pretrained encoders. Naming one is light: PyTorch is imported only to run it."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator
from safetensors import SafetensorError

from pictale.errors import ModelUnavailableError, first_line
from pictale.recipe import DEFAULT
from pictale.runtime.pretrained import LoadedOnce, Pretrained, fetch

if TYPE_CHECKING:
    from pictale.extractors.encoders.base import Encoder


_DAMAGE = (OSError, ValueError, KeyError, AttributeError, RuntimeError, SafetensorError)


@dataclass(frozen=True)
class EncoderSpec:
    """One layer of one pretrained model."""

    kind: Literal["speech", "text", "image"]
    model: Annotated[Pretrained, PlainValidator(fetch), PlainSerializer(lambda x: x.pinned)]
    """A saved model names it, and holds no path."""
    layer: int = -1
    pad: bool = False
    """Whether Whisper hears silence up to the 30 s that it was trained on."""
    spread: bool = False
    """Whether the frames' standard deviation follows their mean."""
    fixed_silence: bool = False
    """Whether that silence is encoded once for all sounds, which only frozen weights allow."""

    def prepare(self, source: Any) -> NDArray[Any]:
        """Samples, text or a picture as the array that the encoder reads."""
        return _shared(self, "cpu").prepare(source)

    def embed(self, source: Any, device: str) -> NDArray[Any]:
        """The embedding of samples, text or a picture under the pretrained weights."""
        return _shared(self, device).embed(source)

    def build(self, *, frozen: bool = False) -> "Encoder":
        """A new encoder with the pretrained weights, which the caller may train unless `frozen`."""
        module = importlib.import_module(f"{__name__}.{self.kind}")
        is_default = self.model.name == getattr(DEFAULT, self.kind).encoder
        load = (
            getattr(module, "load_default", module.load) if frozen and is_default else module.load
        )
        with serving(self.model, f"the {self.kind} encoder"):
            encoder: Encoder = load(self)
        return encoder


@contextmanager
def serving(model: Pretrained, role: str) -> Iterator[None]:
    """Explains why a model cannot be loaded."""
    try:
        yield
    except _DAMAGE as error:
        cause = f"cannot serve as {role}: {first_line(error)}"
        raise ModelUnavailableError(cause, model.name) from error


@LoadedOnce
def _shared(spec: EncoderSpec, device: str) -> "Encoder":
    from pictale.runtime.devices import torch_device

    return spec.build(frozen=True).to(torch_device(device)).eval()
