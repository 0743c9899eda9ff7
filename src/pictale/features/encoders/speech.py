"""Speech encoders: Whisper's, and the wav2vec 2.0 family, which includes HuBERT."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import gelu

from pictale.audio import SAMPLE_RATE, Samples
from pictale.features.encoders.base import Encoder, depth, evenly, load_transformer

_MEL_RATE = 100
_SPEECH_RMS = 0.05


def load(folder: Path, layer: int) -> Encoder:
    model = load_transformer(folder)
    if model.config.model_type == "whisper":
        mels = transformers.WhisperFeatureExtractor(feature_size=model.config.num_mel_bins)
        return WhisperEncoder(model.encoder, mels, layer)
    if model.main_input_name != "input_values":
        raise ValueError("it is not a Whisper, HuBERT or wav2vec 2.0 model")
    return WaveformEncoder(model, layer)


class WhisperEncoder(Encoder):
    """Runs Whisper's layers on a window's real length. Its own `forward` pads all to 30 s."""

    group_length = 30 * _MEL_RATE

    def __init__(self, model: Any, mels: Any, layer: int) -> None:
        super().__init__()
        model.layers = model.layers[: depth(layer, len(model.layers))]
        self.model, self.mels = model, mels
        self.width = model.config.d_model
        # Ten minutes with whisper-tiny, which is about 3 GB, and less with a larger model.
        self.kept_length = 600 * _MEL_RATE * (384 * 4) // (self.width * len(model.layers))

    def prepare(self, source: Samples) -> NDArray[Any]:
        # How loud a file is tells of the microphone and its distance, which must not count.
        levelled = source * np.float32(_SPEECH_RMS / source.std(dtype=np.float64))
        blocks = np.array_split(levelled, -(-len(levelled) // (120 * SAMPLE_RATE)))
        options = {"sampling_rate": SAMPLE_RATE, "padding": "longest", "truncation": False}
        return np.concatenate(
            [self.mels(block, **options)["input_features"][0].T for block in blocks]
        )

    def windows(self, prepared: Tensor) -> Sequence[Tensor]:
        return evenly(prepared, 2 * self.model.config.max_source_positions)

    def encode(self, windows: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        frames = gelu(self.model.conv1(windows.transpose(1, 2))) * real[:, None]
        frames = gelu(self.model.conv2(frames)).transpose(1, 2)
        frames = frames + self.model.embed_positions.weight[: frames.shape[1]]
        real = real[:, ::2]
        mask = None if real.all() else real[:, None, None]
        for layer in self.model.layers:
            frames = layer(frames, mask)
        return self.model.layer_norm(frames), real


class WaveformEncoder(Encoder):
    group_length = 20 * SAMPLE_RATE
    kept_length = 60 * SAMPLE_RATE
    # The base models normalise over a whole window, so padding would change the real frames.
    padding_allowed = 0.0

    def __init__(self, model: Any, layer: int) -> None:
        super().__init__()
        model.encoder.layers = model.encoder.layers[: depth(layer, len(model.encoder.layers))]
        # Its masking draws from NumPy's global generator, which the recipe's seed does not reach.
        model.config.apply_spec_augment = False
        self.model = model
        self.width = model.config.hidden_size

    def prepare(self, source: Samples) -> NDArray[Any]:
        return np.asarray((source - source.mean()) / source.std(), dtype=np.float32)

    def windows(self, prepared: Tensor) -> Sequence[Tensor]:
        return evenly(prepared, self.group_length)

    def encode(self, windows: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        frames = self.model(windows).last_hidden_state
        return frames, torch.ones(frames.shape[:2], dtype=torch.bool, device=frames.device)
