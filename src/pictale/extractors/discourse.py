"""The discourse expert's extractor: coherence, and surprisal under a masked language model."""

import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

from pictale.arrays import Floats
from pictale.extractors.encoders import serving
from pictale.extractors.markers import Markers
from pictale.extractors.markers.repairs import sentences
from pictale.extractors.markers.wording import mean
from pictale.extractors.protocol import Description, Extractor, Marker
from pictale.recipe import Recipe
from pictale.runtime.pretrained import LoadedOnce, Pretrained, fetch

if TYPE_CHECKING:
    from pictale.extractors.encoders.masked import MaskedModel

MARKERS = (
    Marker(
        "discourse.local_coherence",
        "Local coherence",
        "cosine",
        "How like the one before it an utterance is in meaning, on average.",
    ),
    Marker(
        "discourse.global_coherence",
        "Global coherence",
        "cosine",
        "How like all the rest of the description an utterance is, on average.",
    ),
    Marker(
        "discourse.surprisal",
        "Surprisal",
        "bits a token",
        "How hard a language model finds it to guess a hidden word from the rest of its utterance.",
    ),
)


class Discourse(Extractor):
    name, needs, markers = "discourse", ("words",), MARKERS
    columns = tuple(each.name for each in MARKERS)
    libraries = (*Markers.libraries, "torch", "transformers")

    def configure(self, recipe: Recipe, device: str, table_columns: Sequence[str]) -> None:
        self._name, self._device = recipe.discourse.model, device
        self._found: Pretrained | None = None

    def extract(self, description: Description) -> list[float] | None:
        if not (said := sentences(description.transcript)):
            return None
        reading = _loaded(self._model(), self._device).read(said)
        return [*coherence(reading.meanings), mean(reading.surprisal.tolist())]

    def models(self, languages: Collection[str | None]) -> dict[str, str]:
        return {"discourse": self._name}

    def describe(self, models: Sequence[str]) -> str:
        return f"coherence and surprisal ({', '.join(models)})"

    def identity(self) -> object:
        return super().identity(), self._model()

    def _model(self) -> Pretrained:
        """What was found on the user's machine goes with the extractor to a cluster's workers."""
        self._found = self._found or fetch(self._name)
        return self._found


def coherence(meanings: Floats) -> tuple[float, float]:
    """Local and global, from utterances × width. It takes two utterances."""
    units = _unit(meanings[meanings.any(axis=1)])
    if len(units) < 2:
        return math.nan, math.nan
    neighbours, rest = units[1:] * units[:-1], units * _unit(units.sum(axis=0) - units)
    return float(neighbours.sum(axis=1).mean()), float(rest.sum(axis=1).mean())


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


@LoadedOnce
def _loaded(model: Pretrained, device: str) -> "MaskedModel":
    from pictale.extractors.encoders.masked import MaskedModel
    from pictale.runtime.devices import torch_device

    with serving(model, "a masked language model"):
        return MaskedModel(model, torch_device(device))
