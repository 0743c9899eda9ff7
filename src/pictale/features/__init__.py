"""From a view of a recording to the numbers that an expert is given. Nothing here sees a label."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pictale.cache import Arrays, Cache
from pictale.features.encoders import EncoderSpec
from pictale.features.views import View
from pictale.recipe import ExpertName

VERSION = 1
"""Raise it whenever the same view would give other numbers. It is part of every cache key."""


@dataclass(frozen=True)
class Input:
    """What one expert is given of one recording."""

    values: NDArray[Any]
    encoder: EncoderSpec | None = None
    """The encoder that `values` has yet to pass through, when the model fine-tunes it."""


@dataclass(frozen=True)
class Features:
    """Each expert's inputs, in the order of the recordings. None is an abstention."""

    inputs: Mapping[ExpertName, tuple[Input | None, ...]]
    languages: tuple[str | None, ...]

    def __len__(self) -> int:
        return len(self.languages)

    def take(self, rows: Iterable[int]) -> "Features":
        rows = list(rows)
        return Features(
            {name: tuple(inputs[row] for row in rows) for name, inputs in self.inputs.items()},
            tuple(self.languages[row] for row in rows),
        )

    def present(self, expert: ExpertName) -> NDArray[np.bool_]:
        """For each recording, whether the expert has an input."""
        inputs = self.inputs.get(expert, (None,) * len(self))
        return np.array([each is not None for each in inputs], dtype=bool)


def extract(view: View, fine_tune: bool, cache: Cache, device: str) -> Input | None:
    """The input that `view` gives, or None if there is nothing in it."""
    pending = view.encoder if fine_tune else None

    def compute() -> Arrays:
        source = view.read()
        if source is None:
            return {}
        if view.encoder is None:
            return {"values": source} if np.isfinite(source).any() else {}
        if pending:
            return {"values": pending.prepare(source)}
        return {"values": view.encoder.embed(source, device)}

    stored = cache.arrays("features", (VERSION, type(view).__name__, view, bool(pending)), compute)
    return Input(stored["values"], pending) if stored else None
