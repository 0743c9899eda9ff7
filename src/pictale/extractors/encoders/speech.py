"""Speech encoders: Whisper's, and the wav2vec 2.0 family, which includes HuBERT."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import conv1d, gelu, pad

from pictale.audio import SAMPLE_RATE, Samples
from pictale.extractors.encoders import EncoderSpec
from pictale.extractors.encoders.base import Encoder, depth, evenly, load_transformer
from pictale.extractors.encoders.layers import attention, dense, normalised, weights_under
from pictale.transcription.whisper import spectrogram

_MEL_RATE = 100
_MEL_RANGE = 2.0
"""Whisper's spectrogram puts silence this far below its loudest point."""
_SPEECH_RMS = 0.05
_USUAL_SILENCE = -0.7
_OWN_SILENCE = 100
"""Frames after a sound that are encoded with it, even where the rest is fixed."""


def load(spec: EncoderSpec) -> Encoder:
    model = load_transformer(spec.model.folder)
    if model.config.model_type == "whisper":
        model.encoder.layers = model.encoder.layers[: depth(spec.layer, len(model.encoder.layers))]
        return WhisperEncoder(
            model.encoder, len(model.encoder.layers), model.config.encoder_attention_heads, spec
        )
    if model.main_input_name != "input_values":
        raise ValueError("it is not a Whisper, HuBERT or wav2vec 2.0 model")
    return WaveformEncoder(model, spec)


def load_default(spec: EncoderSpec) -> Encoder:
    config, weights = spec.model.config(), weights_under(spec.model.folder, "model.encoder.")
    layers = depth(spec.layer, config["encoder_layers"])
    return WhisperEncoder(weights, layers, config["encoder_attention_heads"], spec)


class WhisperEncoder(Encoder):
    """Runs Whisper's layers itself, since their own `forward` takes nothing shorter than 30 s."""

    group_length = 30 * _MEL_RATE

    def __init__(self, model: Any, layers: int, heads: int, spec: EncoderSpec) -> None:
        super().__init__()
        self.model, self.depth, self.heads = model, layers, heads
        self.pad, self.spread = spec.pad, spec.spread
        positions, self.frame_width = model.embed_positions.weight.shape
        # Attention costs the square of a window's length, so unpadded ones are kept shorter.
        self.longest = 2 * positions // (1 if spec.pad else 2)
        # Four minutes with whisper-tiny, which is about 2 GB, and less with a larger model.
        self.kept_length = 240 * _MEL_RATE * (384 * 4) // (self.frame_width * layers)
        self.silence = self._silence() if spec.pad and spec.fixed_silence else None

    def prepare(self, source: Samples) -> NDArray[Any]:
        # How loud a file is tells of the microphone and its distance, which must not count.
        levelled = source * np.float32(_SPEECH_RMS / source.std(dtype=np.float64))
        blocks = np.array_split(levelled, -(-len(levelled) // (120 * SAMPLE_RATE)))
        bands = self.model.conv1.weight.shape[1]
        return np.concatenate([spectrogram(block, bands).T for block in blocks])

    def windows(self, prepared: Tensor) -> Sequence[Tensor]:
        return evenly(prepared, self.longest)

    def encode(self, windows: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        frames = self._with_silence(windows, real) if self.pad else self._frames(windows, real)
        real = real[:, ::2]
        mask = None if self.pad or real.all() else real
        for number, layer in enumerate(self._layers()):
            query, key, value = self._projected(layer, frames)
            if self.silence:
                rest = self.silence[number].to(frames)[:, :, frames.shape[1] :]
                key, value = torch.cat(
                    [torch.stack([key, value]), rest.expand(-1, len(key), -1, -1)], 2
                )
            # The last layer must hear the silence, but what it makes of it would be thrown away.
            kept = real.shape[1] if number + 1 == self.depth else None
            frames = self._updated(
                layer, frames[:, :kept], attention(query[:, :kept], key, value, self.heads, mask)
            )
        return normalised(self.model.layer_norm, frames), real

    @torch.no_grad()
    def _silence(self) -> list[Tensor]:
        """Each layer's keys and values in an empty window. A sound changes them very little."""
        empty = torch.full((1, self.longest, self.model.conv1.weight.shape[1]), _USUAL_SILENCE)
        frames, found = self._frames(empty, torch.ones(empty.shape[:2])), []
        for layer in self._layers():
            query, key, value = self._projected(layer, frames)
            found.append(torch.stack([key, value]))
            if len(found) < self.depth:
                frames = self._updated(
                    layer, frames, attention(query, key, value, self.heads, None)
                )
        return found

    def _with_silence(self, windows: Tensor, real: Tensor) -> Tensor:
        missing = min(
            self.longest - windows.shape[1], _OWN_SILENCE if self.silence else self.longest
        )
        silence = windows.amax(dim=(1, 2), keepdim=True) - _MEL_RANGE
        windows = pad(windows, (0, 0, 0, missing)).where(
            pad(real, (0, missing))[..., None], silence
        )
        frames = self._frames(windows, real.new_ones(windows.shape[:2]))
        # The last frames would tell the model that the window ends there.
        return frames if windows.shape[1] == self.longest else frames[:, :-2]

    def _frames(self, windows: Tensor, heard: Tensor) -> Tensor:
        first, second = self.model.conv1, self.model.conv2
        frames = gelu(conv1d(windows.transpose(1, 2), first.weight, first.bias, padding=1))
        frames = gelu(conv1d(frames * heard[:, None], second.weight, second.bias, 2, padding=1))
        placed: Tensor = (
            frames.transpose(1, 2) + self.model.embed_positions.weight[: frames.shape[2]]
        )
        return placed

    def _layers(self) -> list[Any]:
        return [self.model.layers.get_submodule(str(number)) for number in range(self.depth)]

    def _projected(self, layer: Any, frames: Tensor) -> list[Tensor]:
        heard, own = normalised(layer.self_attn_layer_norm, frames), layer.self_attn
        return [dense(part, heard) for part in (own.q_proj, own.k_proj, own.v_proj)]

    def _updated(self, layer: Any, frames: Tensor, attended: Tensor) -> Tensor:
        frames = frames + dense(layer.self_attn.out_proj, attended)
        inner = gelu(dense(layer.fc1, normalised(layer.final_layer_norm, frames)))
        return frames + dense(layer.fc2, inner)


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
