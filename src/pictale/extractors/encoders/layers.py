"""A transformer's layers as functions of their weights.

With these the default encoders run without transformers, which takes longer to import than a
visit takes to analyse. They work just as well on its modules, whose parts have the same names.
"""

from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor, nn
from torch.nn import functional

_OLD_NAMES = {"gamma": "weight", "beta": "bias"}


def weights_under(folder: Path, prefix: str) -> Any:
    """Modules that hold a part of a model's weights, and have no `forward`."""
    root = nn.Module()
    for name, tensor in safetensors.torch.load_file(folder / "model.safetensors").items():
        if name.startswith(prefix):
            module, (*path, last) = root, name.removeprefix(prefix).split(".")
            for part in path:
                if not hasattr(module, part):
                    module.add_module(part, nn.Module())
                module = getattr(module, part)
            module.register_parameter(_OLD_NAMES.get(last, last), nn.Parameter(tensor.float()))
    return root


def dense(part: Any, x: Tensor) -> Tensor:
    return functional.linear(x, part.weight, getattr(part, "bias", None))


def normalised(part: Any, x: Tensor, epsilon: float = 1e-5) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:], part.weight, part.bias, epsilon)


def attention(query: Tensor, key: Tensor, value: Tensor, heads: int, mask: Tensor | None) -> Tensor:
    """Each is windows × frames × width. The mask says which keys count."""
    q, k, v = (x.view(*x.shape[:2], heads, -1).transpose(1, 2) for x in (query, key, value))
    mask = None if mask is None else mask[:, None, None]
    return functional.scaled_dot_product_attention(q, k, v, mask).transpose(1, 2).flatten(2)
