"""Image encoders: ResNets, in transformers' format or in timm's."""

import json
import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from transformers import ResNetConfig, ResNetModel

from pictale.extractors.encoders import EncoderSpec
from pictale.extractors.encoders.base import Encoder, load_transformer

_SIDE = 224
_IMAGENET_MEAN, _IMAGENET_SD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_TIMM_DEPTHS = {"resnet18": [2, 2, 2, 2], "resnet34": [3, 4, 6, 3]}


def load(spec: EncoderSpec) -> Encoder:
    folder = spec.model.folder
    config = json.loads((folder / "config.json").read_bytes())
    if config.get("model_type") == "resnet":
        return ImageEncoder(load_transformer(folder))
    if config.get("architecture") not in _TIMM_DEPTHS:
        raise ValueError("it is neither timm's ResNet-18 or -34, nor a transformers ResNet")
    depths, widths = _TIMM_DEPTHS[config["architecture"]], [64, 128, 256, 512]
    with torch.device("meta"):
        model = ResNetModel(ResNetConfig(layer_type="basic", depths=depths, hidden_sizes=widths))
    weights = safetensors.torch.load_file(folder / "model.safetensors")
    renamed = {_renamed(name): value for name, value in weights.items() if name[:3] != "fc."}
    model.load_state_dict(renamed, assign=True)
    return ImageEncoder(model)


def _renamed(name: str) -> str:
    """Transformers' name for the weight that timm calls `name`."""
    parts = {"conv": "convolution", "bn": "normalization"}
    name = name.replace("downsample.0", "shortcut.convolution")
    name = name.replace("downsample.1", "shortcut.normalization")
    name = re.sub(r"^(conv|bn)1", lambda m: f"embedder.embedder.{parts[m[1]]}", name)
    name = re.sub(r"(conv|bn)(\d)", lambda m: f"layer.{int(m[2]) - 1}.{parts[m[1]]}", name)
    return re.sub(r"^layer(\d)", lambda m: f"encoder.stages.{int(m[1]) - 1}.layers", name)


class ImageEncoder(Encoder):
    group_length = 8 * _SIDE
    kept_length = 16 * _SIDE

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.frame_width = model.config.hidden_sizes[-1]

    def train(self, mode: bool = True) -> Self:
        # A handful of pictures cannot estimate batch statistics, so ImageNet's stay in use.
        return super().train(False)

    def prepare(self, source: Image.Image) -> NDArray[Any]:
        # Squeezed, not cropped: what happens at a picture's edges gets described too.
        pixels = np.asarray(source.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC)) / 255
        return np.asarray((pixels - _IMAGENET_MEAN) / _IMAGENET_SD, dtype=np.float32)

    def windows(self, prepared: Tensor) -> Sequence[Tensor]:
        return [prepared]

    def encode(self, windows: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        pooled = self.model(windows.permute(0, 3, 1, 2)).pooler_output
        return pooled.flatten(1)[:, None], real[:, :1]
