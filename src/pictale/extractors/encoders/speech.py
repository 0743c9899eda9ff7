"""Speech encoders: Whisper's, and the wav2vec 2.0 family, which includes HuBERT."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import gelu, pad

from pictale.audio import SAMPLE_RATE, Samples
from pictale.extractors.encoders import EncoderSpec
from pictale.extractors.encoders.base import Encoder, depth, evenly, load_transformer

_MEL_RATE = 100
_MEL_RANGE = 2.0
"""Whisper's spectrogram puts silence this far below its loudest point."""
_SPEECH_RMS = 0.05


def load(spec: EncoderSpec) -> Encoder:
    model = load_transformer(spec.model.folder)
    if model.config.model_type == "whisper":
        mels: Any = transformers.WhisperFeatureExtractor
        return WhisperEncoder(model.encoder, mels(feature_size=model.config.num_mel_bins), spec)
    if model.main_input_name != "input_values":
        raise ValueError("it is not a Whisper, HuBERT or wav2vec 2.0 model")
    return WaveformEncoder(model, spec)


class WhisperEncoder(Encoder):
    """Runs Whisper's layers itself, since their own `forward` takes nothing shorter than 30 s."""

    group_length = 30 * _MEL_RATE

    def __init__(self, model: Any, mels: Any, spec: EncoderSpec) -> None:
        super().__init__()
        model.layers = model.layers[: depth(spec.layer, len(model.layers))]
        self.model, self.mels, self.pad, self.spread = model, mels, spec.pad, spec.spread
        # Attention costs the square of a window's length, so unpadded ones are kept shorter.
        self.longest = 2 * model.config.max_source_positions // (1 if spec.pad else 2)
        self.frame_width = model.config.d_model
        # Four minutes with whisper-tiny, which is about 2 GB, and less with a larger model.
        self.kept_length = 240 * _MEL_RATE * (384 * 4) // (self.frame_width * len(model.layers))

    def prepare(self, source: Samples) -> NDArray[Any]:
        # How loud a file is tells of the microphone and its distance, which must not count.
        levelled = source * np.float32(_SPEECH_RMS / source.std(dtype=np.float64))
        blocks = np.array_split(levelled, -(-len(levelled) // (120 * SAMPLE_RATE)))
        options = {"sampling_rate": SAMPLE_RATE, "padding": "longest", "truncation": False}
        return np.concatenate(
            [self.mels(block, **options)["input_features"][0].T for block in blocks]
        )

    def windows(self, prepared: Tensor) -> Sequence[Tensor]:
        return evenly(prepared, self.longest)

    def encode(self, windows: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        if self.pad:
            return self._encode_padded(windows, real)
        frames = self._frames(windows, real)
        mask = None if real.all() else real[:, None, None, ::2]
        for layer in self.model.layers:
            frames = layer(frames, mask)
        return self.model.layer_norm(frames), real[:, ::2]

    def _encode_padded(self, windows: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        missing = self.longest - windows.shape[1]
        silence = windows.amax(dim=(1, 2), keepdim=True) - _MEL_RANGE
        windows = pad(windows, (0, 0, 0, missing)).where(
            pad(real, (0, missing))[..., None], silence
        )
        frames = self._frames(windows, real.new_ones(windows.shape[:2]))
        *earlier, last = self.model.layers
        for layer in earlier:
            frames = layer(frames, None)
        # The last layer must hear the silence, but what it makes of it would be thrown away.
        real = real[:, ::2]
        heard, count = last.self_attn_layer_norm(frames), real.shape[1]
        frames = frames[:, :count] + last.self_attn(heard[:, :count], key_value_states=heard)[0]
        frames = frames + last.fc2(last.activation_fn(last.fc1(last.final_layer_norm(frames))))
        return self.model.layer_norm(frames), real

    def _frames(self, windows: Tensor, heard: Tensor) -> Tensor:
        frames = gelu(self.model.conv1(windows.transpose(1, 2))) * heard[:, None]
        frames = gelu(self.model.conv2(frames)).transpose(1, 2)
        placed: Tensor = frames + self.model.embed_positions.weight[: frames.shape[1]]
        return placed


class WaveformEncoder(Encoder):
    group_length = 20 * SAMPLE_RATE
    kept_length = 60 * SAMPLE_RATE
    # The base models normalise over a whole window, so padding would change the real frames.
    padding_allowed = 0.0

    def __init__(self, model: Any, spec: EncoderSpec) -> None:
        super().__init__()
        model.encoder.layers = model.encoder.layers[: depth(spec.layer, len(model.encoder.layers))]
        # Its masking draws from NumPy's global generator, which the recipe's seed does not reach.
        model.config.apply_spec_augment = False
        self.model, self.spread = model, spec.spread
        self.frame_width = model.config.hidden_size

    def prepare(self, source: Samples) -> NDArray[Any]:
        return np.asarray((source - source.mean()) / source.std(), dtype=np.float32)

    def windows(self, prepared: Tensor) -> Sequence[Tensor]:
        return evenly(prepared, self.group_length)

    def encode(self, windows: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        frames = self.model(windows).last_hidden_state
        return frames, torch.ones(frames.shape[:2], dtype=torch.bool, device=frames.device)
