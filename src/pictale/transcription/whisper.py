"""Whisper on CTranslate2: encode, name the language, decode and align."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pictale.audio import SAMPLE_RATE, Samples
from pictale.errors import InputError
from pictale.pretrained import Pretrained, load_once
from pictale.records import Span

Tokens = list[int]
Encoded = Any
"""The encoder's output for a batch of sounds, on the model's device."""

FULL = 30.0
"""The seconds that Whisper was trained to hear at once."""
_STEP = 0.02
"""The seconds that one of the encoder's frames covers."""


@dataclass(frozen=True)
class Engine:
    """Which Whisper, and where it runs. Only the first shapes the result."""

    model: Pretrained
    folder: Path = field(compare=False)
    device: str = field(default="cpu", compare=False)
    workers: int = field(default=1, compare=False)

    def load(self) -> "Whisper":
        return _load(self.folder, self.device, self.workers)


@dataclass(frozen=True)
class Piece:
    """A word as Whisper wrote it, with the space before it, and its time in the sound."""

    text: str
    span: Span


class Whisper:
    """A loaded model. Each call runs on one thread, and `workers` calls run at a time."""

    def __init__(self, folder: Path, device: str, workers: int) -> None:
        import ctranslate2
        from faster_whisper.feature_extractor import FeatureExtractor
        from tokenizers import Tokenizer

        self._model = ctranslate2.models.Whisper(
            str(folder), device, compute_type="int8", inter_threads=workers, intra_threads=1
        )
        self._vocabulary = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._spectrogram = FeatureExtractor(feature_size=self._model.n_mels)

    def encode(self, sounds: Sequence[Samples], seconds: float) -> Encoded:
        """Encode the sounds, each filled up with silence to `seconds`."""
        import ctranslate2

        length = round(min(seconds, FULL) / _STEP) * round(_STEP * SAMPLE_RATE)
        filled = (np.pad(sound, (0, length - len(sound))) for sound in sounds)
        features = np.stack([self._spectrogram(sound, padding=0) for sound in filled])
        return self._model.encode(ctranslate2.StorageView.from_array(features))

    def languages(self, encoded: Encoded) -> list[dict[str, float]]:
        """For each sound, the probability of each language."""
        if not self._model.is_multilingual:
            return [{"en": 1.0}] * encoded.shape[0]
        return [
            {token.strip("<|>"): probability for token, probability in ranking}
            for ranking in self._model.detect_language(encoded)
        ]

    def decode(self, encoded: Encoded, language: str, prompt: str, limit: int) -> list[Tokens]:
        """For each sound, its likeliest tokens, `limit` at most, as if they followed `prompt`."""
        tokenizer = self._tokenizer(language)
        before = [tokenizer.sot_prev, *tokenizer.encode(prompt)] if prompt else []
        start = [*before, *tokenizer.sot_sequence, tokenizer.no_timestamps]
        results = self._model.generate(
            encoded,
            [start] * encoded.shape[0],
            beam_size=1,
            max_length=min(2 * max(limit, len(start)), 448),
        )
        return [[t for t in result.sequences_ids[0] if t < tokenizer.eot] for result in results]

    def align(
        self, encoded: Encoded, language: str, texts: Sequence[Tokens], seconds: Sequence[float]
    ) -> list[list[Piece]]:
        """For each sound, the words of its text with their times."""
        tokenizer = self._tokenizer(language)
        frames = [max(round(2 * length / _STEP), 2) for length in seconds]
        results = self._model.align(encoded, tokenizer.sot_sequence, texts, frames)
        return [
            _timed(*tokenizer.split_to_word_tokens(text), result.alignments) if text else []
            for text, result in zip(texts, results, strict=True)
        ]

    def _tokenizer(self, language: str) -> Any:
        from faster_whisper.tokenizer import Tokenizer

        return Tokenizer(self._vocabulary, self._model.is_multilingual, "transcribe", language)


def _timed(words: list[str], tokens: list[Tokens], path: list[tuple[int, int]]) -> list[Piece]:
    """`path` pairs each token's index with the frames in which it is heard, in order."""
    indices, frames = np.array(path).T
    firsts = np.cumsum([0, *map(len, tokens)])
    times = (frames[np.searchsorted(indices, firsts).clip(max=len(path) - 1)] * _STEP).tolist()
    return [Piece(word, Span(*times[i : i + 2])) for i, word in enumerate(words)]


@load_once
def _load(folder: Path, device: str, workers: int) -> Whisper:
    import ctranslate2

    has_cuda = device != "cpu" and ctranslate2.get_cuda_device_count() > 0
    if device == "cuda" and not has_cuda:
        raise InputError("--device is cuda, but no CUDA device was found: give --device cpu")
    return Whisper(folder, "cuda", 1) if has_cuda else Whisper(folder, "cpu", workers)
