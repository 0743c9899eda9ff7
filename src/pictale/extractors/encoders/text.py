"""Text encoders: BERT and its relatives."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pictale.extractors.encoders import EncoderSpec
from pictale.extractors.encoders.base import Encoder, depth, evenly, load_transformer

_LONGEST_WINDOW = 512
_tokenizing = threading.Lock()


def load(spec: EncoderSpec) -> Encoder:
    model = load_transformer(spec.model.folder)
    if model.main_input_name != "input_ids" or model.config.is_encoder_decoder:
        raise ValueError("it is not an encoder of text")
    return TextEncoder(model, spec.model.tokenizer(), spec.layer)


class TextEncoder(Encoder):
    group_length = 1024
    kept_length = 1024

    def __init__(self, model: Any, tokenizer: Any, layer: int) -> None:
        super().__init__()
        self.depth = depth(layer, model.config.num_hidden_layers)
        if hasattr(getattr(model, "encoder", None), "layer"):
            model.encoder.layer = model.encoder.layer[: self.depth]
            model.pooler = None
        self.model, self.tokenizer = model, tokenizer
        self.frame_width = model.config.hidden_size
        markers = tokenizer("")["input_ids"]
        self.opening, self.closing = markers[:1], markers[1:]
        positions = getattr(model.config, "max_position_embeddings", _LONGEST_WINDOW)
        self.longest = min(tokenizer.model_max_length, positions, _LONGEST_WINDOW) - len(markers)

    def prepare(self, source: str) -> NDArray[Any]:
        with _tokenizing:  # A tokenizer refuses to be used by two threads at once.
            tokens = self.tokenizer(source, add_special_tokens=False, split_special_tokens=True)
        return np.array(tokens["input_ids"], dtype=np.int64)

    def windows(self, prepared: Tensor) -> Sequence[Tensor]:
        opening, closing = prepared.new_tensor(self.opening), prepared.new_tensor(self.closing)
        pieces = evenly(prepared, self.longest) if len(prepared) else [prepared]
        return [torch.cat([opening, piece, closing]) for piece in pieces]

    def encode(self, windows: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        tokens = windows.masked_fill(~real, self.tokenizer.pad_token_id or 0)
        output = self.model(tokens, attention_mask=real.long(), output_hidden_states=True)
        return output.hidden_states[self.depth], real
