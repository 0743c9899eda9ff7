"""Text encoders: BERT and its relatives."""

import threading
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import gelu

from pictale.extractors.encoders import EncoderSpec
from pictale.extractors.encoders.base import Encoder, depth, evenly, load_transformer
from pictale.extractors.encoders.layers import attention, dense, normalised, weights_under

_LONGEST_WINDOW = 512
_tokenizing = threading.Lock()


def load(spec: EncoderSpec) -> Encoder:
    model = load_transformer(spec.model.folder)
    if model.main_input_name != "input_ids" or model.config.is_encoder_decoder:
        raise ValueError("it is not an encoder of text")
    return AnyTextEncoder(model, spec.model.tokenizer(), spec.layer)


def load_default(spec: EncoderSpec) -> Encoder:
    return FrozenBert(spec)


class TextEncoder(Encoder):
    group_length = 1024
    kept_length = 1024

    def __init__(self, markers: Sequence[int], positions: int) -> None:
        super().__init__()
        self.opening, self.closing = markers[:1], markers[1:]
        self.longest = min(positions, _LONGEST_WINDOW) - len(markers)

    @abstractmethod
    def tokens(self, text: str) -> list[int]:
        """Without the markers. A text that spells one of them is just text."""

    def prepare(self, source: str) -> NDArray[Any]:
        with _tokenizing:  # A tokenizer refuses to be used by two threads at once.
            return np.array(self.tokens(source), dtype=np.int64)

    def windows(self, prepared: Tensor) -> Sequence[Tensor]:
        opening, closing = prepared.new_tensor(self.opening), prepared.new_tensor(self.closing)
        pieces = evenly(prepared, self.longest) if len(prepared) else [prepared]
        return [torch.cat([opening, piece, closing]) for piece in pieces]


class AnyTextEncoder(TextEncoder):
    def __init__(self, model: Any, tokenizer: Any, layer: int) -> None:
        positions = getattr(model.config, "max_position_embeddings", _LONGEST_WINDOW)
        super().__init__(tokenizer("")["input_ids"], min(tokenizer.model_max_length, positions))
        self.depth = depth(layer, model.config.num_hidden_layers)
        if hasattr(getattr(model, "encoder", None), "layer"):
            model.encoder.layer = model.encoder.layer[: self.depth]
            model.pooler = None
        self.model, self.tokenizer = model, tokenizer
        self.frame_width = model.config.hidden_size

    def tokens(self, text: str) -> list[int]:
        found = self.tokenizer(text, add_special_tokens=False, split_special_tokens=True)
        return list(found["input_ids"])

    def encode(self, windows: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        tokens = windows.masked_fill(~real, self.tokenizer.pad_token_id or 0)
        output = self.model(tokens, attention_mask=real.long(), output_hidden_states=True)
        return output.hidden_states[self.depth], real


class FrozenBert(TextEncoder):
    def __init__(self, spec: EncoderSpec) -> None:
        self.config, folder = spec.model.config(), spec.model.folder
        self.tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text(encoding="utf-8"))
        self.tokenizer.encode_special_tokens = True
        super().__init__(self.tokenizer.encode("").ids, self.config["max_position_embeddings"])
        self.model, self.frame_width = weights_under(folder, "bert."), self.config["hidden_size"]
        self.depth = depth(spec.layer, self.config["num_hidden_layers"])

    def tokens(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def encode(self, windows: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        table, epsilon = self.model.embeddings, self.config["layer_norm_eps"]
        x = table.word_embeddings.weight[windows] + table.token_type_embeddings.weight[0]
        x = normalised(table.LayerNorm, x + table.position_embeddings.weight[: x.shape[1]], epsilon)
        for number in range(self.depth):
            layer = self.model.encoder.layer.get_submodule(str(number))
            own, output = layer.attention.self, layer.attention.output
            query, key, value = (dense(part, x) for part in (own.query, own.key, own.value))
            heard = attention(query, key, value, self.config["num_attention_heads"], real)
            x = normalised(output.LayerNorm, x + dense(output.dense, heard), epsilon)
            inner = gelu(dense(layer.intermediate.dense, x))
            x = normalised(layer.output.LayerNorm, x + dense(layer.output.dense, inner), epsilon)
        return x, real
