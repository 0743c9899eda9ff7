"""The speech, text and image experts' extractors: each is the embedding of a pretrained encoder."""

import functools
from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import Any

from pictale.extractors.encoders import EncoderSpec
from pictale.extractors.protocol import Description, Extractor, Feature
from pictale.recipe import Recipe
from pictale.runtime.pretrained import Pretrained, fetch


class Embedder(Extractor):
    libraries = ("torch", "transformers")

    def configure(self, recipe: Recipe, device: str, table_columns: Sequence[str]) -> None:
        self.recipe, self.device = recipe, device
        self._found: dict[str, Pretrained] = {}

    @abstractmethod
    def encoder(self, language: str | None) -> EncoderSpec: ...

    def column_names(self, width: int) -> Sequence[str]:
        return _numbered(self.name, width)

    def describe(self, models: Sequence[str]) -> str:
        state = "fine-tuned" if self.recipe.training.fine_tune else "frozen"
        return f"{self.name} embeddings ({', '.join([*models, state])})"

    def _embed(self, source: Any, language: str | None = None) -> Feature:
        encoder = self.encoder(language)
        if self.recipe.training.fine_tune:
            return Feature(encoder.prepare(source), encoder=encoder)
        return Feature(encoder.embed(source, self.device))

    def _fetch(self, name: str) -> Pretrained:
        """What was found on the user's machine goes with the extractor to a cluster's workers."""
        if name not in self._found:
            self._found[name] = fetch(name)
        return self._found[name]


class Speech(Embedder):
    name, needs, is_contrasted, version = "speech", ("audio",), True, 2

    def extract(self, description: Description) -> Feature:
        return self._embed(description.audio)

    def models(self, languages: Collection[str | None]) -> dict[str, str]:
        return {"speech": self.recipe.speech.encoder}

    def encoder(self, language: str | None) -> EncoderSpec:
        speech = self.recipe.speech
        return EncoderSpec(
            "speech",
            self._fetch(speech.encoder),
            speech.layer,
            speech.pad,
            speech.spread,
            speech.fixed_silence and not self.recipe.training.fine_tune,
        )


class Text(Embedder):
    name, needs, is_contrasted = "text", ("words",), True

    def extract(self, description: Description) -> Feature:
        transcript = description.transcript
        return self._embed(" ".join(transcript.text.split()), transcript.language)

    def models(self, languages: Collection[str | None]) -> dict[str, str]:
        text = self.recipe.text
        if isinstance(text.encoder, str):
            return {"text": text.encoder}
        return {f"text ({x or 'other'})": text.encoder_for(x) for x in sorted(languages, key=str)}

    def encoder(self, language: str | None) -> EncoderSpec:
        text = self.recipe.text
        return EncoderSpec("text", self._fetch(text.encoder_for(language)), text.layer)


class Image(Embedder):
    name, needs = "image", ("picture",)

    def extract(self, description: Description) -> Feature:
        return self._embed(description.picture)

    def models(self, languages: Collection[str | None]) -> dict[str, str]:
        return {"image": self.recipe.image.encoder}

    def encoder(self, language: str | None) -> EncoderSpec:
        return EncoderSpec("image", self._fetch(self.recipe.image.encoder))


@functools.cache
def _numbered(name: str, width: int) -> tuple[str, ...]:
    return tuple(f"{name}.{number}" for number in range(1, width + 1))
