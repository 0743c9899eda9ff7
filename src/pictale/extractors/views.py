"""Each expert's view of a recording.

A view holds just what its features depend on, so it is its own cache key, and it holds no label.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from pictale import audio
from pictale.errors import RecordingError
from pictale.extractors import markers
from pictale.extractors.encoders import EncoderSpec
from pictale.extractors.inputs import Input
from pictale.records import Clip, Span
from pictale.transcript import Transcript

_SHORTEST_SECONDS = 0.1


class View(Protocol):
    @property
    def encoder(self) -> EncoderSpec | None:
        """The pretrained model that reads this view, if it needs one."""

    def read(self) -> Any | None:
        """What the encoder is given, or else the `Input` itself. None is an abstention."""


@dataclass(frozen=True)
class SpeechView:
    clip: Clip
    denoise: bool
    encoder: EncoderSpec

    def read(self) -> audio.Samples | None:
        return _sound(self.clip, self.denoise)


@dataclass(frozen=True)
class AcousticView:
    clip: Clip
    denoise: bool
    encoder: None = None

    def read(self) -> Input | None:
        from pictale.extractors import acoustic

        samples = _sound(self.clip, self.denoise)
        return None if samples is None else Input(acoustic.measure(samples))


@dataclass(frozen=True)
class TextView:
    text: str
    encoder: EncoderSpec

    def read(self) -> str:
        return " ".join(self.text.split())


@dataclass(frozen=True)
class ImageView:
    path: Path
    encoder: EncoderSpec

    def read(self) -> Any:
        from PIL import Image, ImageOps

        try:
            with Image.open(self.path) as file:
                picture = ImageOps.exif_transpose(file).convert("RGBA")
        except (OSError, Image.DecompressionBombError) as error:
            raise RecordingError(f"{self.path} cannot be read as a picture: {error}") from None
        # A line drawing on a transparent ground was seen on white.
        paper = Image.new("RGBA", picture.size, "white")
        return Image.alpha_composite(paper, picture).convert("RGB")


@dataclass(frozen=True)
class MarkersView:
    transcript: Transcript
    window: Span | None
    encoder: None = None

    def read(self) -> Input:
        text, language = self.transcript.text, self.transcript.language
        values = markers.measure(self.transcript, self.window)
        return Input(values, markers.content_words(text, language))


@dataclass(frozen=True)
class WordsView:
    text: str
    language: str | None
    letters: int = 5
    encoder: None = None

    def read(self) -> Input:
        # Cutting words short pools their inflections, in any language and with no dictionary.
        stems = (word[: self.letters] for word in markers.tokens(self.text, self.language))
        return Input(np.empty(0), tuple(stems))


def _sound(clip: Clip, denoise: bool) -> audio.Samples | None:
    samples = audio.load(clip)
    if len(samples) < _SHORTEST_SECONDS * audio.SAMPLE_RATE or np.ptp(samples) == 0:
        return None
    if denoise:
        from pictale.denoise import denoise as without_noise

        return without_noise(samples)
    return samples
