"""Whisper on CTranslate2: encode, name the language, decode and align."""

import ctypes
import functools
import platform
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pictale.audio import SAMPLE_RATE, Samples
from pictale.errors import InputError, RecordingError
from pictale.runtime.pretrained import LoadedOnce, Pretrained
from pictale.spans import Span
from pictale.transcription import cuda

Tokens = list[int]
Encoded = NDArray[np.floating[Any]]
"""The encoder's output for one sound. Those that are decoded together must be equally long."""

FULL = 30.0
"""The seconds that Whisper was trained to hear at once."""
MOST_TOKENS = 224
_COMPUTE_TYPES = {"cpu": ("int8", "float32"), "cuda": ("float16", "int8", "float32")}
"""By device, in order of preference. Some cards have no int8, and old ones no float16."""
_STEP = 0.02
"""The seconds that one of the encoder's frames covers."""


@dataclass(frozen=True)
class Engine:
    """Which Whisper, and where it runs. Only the first shapes the result."""

    model: Pretrained
    folder: Path = field(compare=False)
    device: str = field(default="cpu", compare=False)
    workers: int = field(default=1, compare=False)

    def load(self) -> Whisper:
        return _load(self.folder, self.device, self.workers)

    def unload(self) -> None:
        """Give its memory back, once whoever is using it has finished."""
        if _load.forget():
            import ctranslate2

            ctranslate2.clear_cpu_allocator_cache()
            trim_memory()


@dataclass(frozen=True)
class TimedWord:
    """A word as Whisper wrote it, with the space before it, and its time in the sound."""

    text: str
    span: Span


class Whisper:
    """A loaded model. Each call runs on one thread, and `workers` calls run at a time."""

    def __init__(self, folder: Path, device: str, workers: int) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        supported = ctranslate2.get_supported_compute_types(device)
        kind = next(each for each in _COMPUTE_TYPES[device] if each in supported)
        self._model = ctranslate2.models.Whisper(
            str(folder), device, compute_type=kind, inter_threads=workers, intra_threads=1
        )
        self.is_multilingual: bool = self._model.is_multilingual
        self._workers = workers
        self.threads = ThreadPoolExecutor(workers)
        """For the parts of long recordings. All share it, which bounds their memory."""
        self._vocabulary = Tokenizer.from_file(str(folder / "tokenizer.json"))

    def encode(self, sounds: Sequence[Samples], seconds: float) -> list[Encoded]:
        """Encode the sounds, each filled up with silence to `seconds`."""
        length = round(min(seconds, FULL) / _STEP) * round(_STEP * SAMPLE_RATE)

        def encode_one(sound: Samples) -> Encoded:
            features = spectrogram(np.pad(sound, (0, length - len(sound))), self._model.n_mels)
            encoded: Encoded = np.array(self._model.encode(_stacked([features]), to_cpu=True))[0]
            return encoded

        # One by one is no slower than a batch, and lets a lone recording use several cores.
        with ThreadPoolExecutor(self._workers) as pool:
            return list(pool.map(encode_one, sounds))

    def languages(self, encoded: Encoded) -> dict[str, float]:
        """The probability of each language."""
        (ranking,) = (
            self._model.detect_language(_stacked([encoded])) if self.is_multilingual else ([],)
        )
        if not ranking:
            raise InputError(
                "this Whisper model knows only English, or lists no languages, so it cannot tell "
                "which is spoken: give --language en, or a language column, or another model"
            )
        return {token.strip("<|>"): probability for token, probability in ranking}

    def decode(
        self, encoded: Sequence[Encoded], language: str, prompt: str, limit: int
    ) -> list[Tokens]:
        """For each sound, its likeliest tokens, `limit` at most, as if they followed `prompt`."""
        tokenizer = self._tokenizer(language)
        start = [*_opening(tokenizer, prompt), tokenizer.no_timestamps]
        results = self._model.generate(
            _stacked(encoded),
            [start] * len(encoded),
            beam_size=1,
            max_length=2 * max(limit, len(start)),  # CTranslate2 keeps half for the prompt.
        )
        return [[t for t in result.sequences_ids[0] if t < tokenizer.eot] for result in results]

    def align(
        self, encoded: Encoded, language: str, prompt: str, text: Tokens, seconds: float
    ) -> list[TimedWord]:
        """The words of a text, with their times in the first `seconds` of the sound."""
        if not text:
            return []
        words, tokens = self._tokenizer(language).split_to_word_tokens(text)
        times = self.onsets(encoded, language, prompt, tokens, seconds)
        return _punctuated([TimedWord(x, Span(*times[i : i + 2])) for i, x in enumerate(words)])

    def onsets(
        self, encoded: Encoded, language: str, prompt: str, parts: Sequence[Tokens], seconds: float
    ) -> list[float]:
        """When each part of a text begins, and the last ends: DTW on the cross-attention."""
        opening, text = _opening(self._tokenizer(language), prompt), list(chain(*parts))
        mel_frames = max(round(2 * seconds / _STEP), 2)
        (result,) = self._model.align(_stacked([encoded]), opening, [text], mel_frames)
        indices, frames = np.array(result.alignments).T
        firsts = np.searchsorted(indices, np.cumsum([0, *map(len, parts)]))
        times: list[float] = (frames[firsts.clip(max=len(frames) - 1)] * _STEP).tolist()
        return times

    def tokens(self, text: str) -> Tokens:
        tokens: Tokens = self._vocabulary.encode(text, add_special_tokens=False).ids
        return tokens

    def text(self, tokens: Tokens) -> str:
        return str(self._vocabulary.decode(tokens))

    def _tokenizer(self, language: str) -> Any:
        from faster_whisper.tokenizer import Tokenizer

        known = self._vocabulary.token_to_id(f"<|{language}|>") is not None
        if not (known if self._model.is_multilingual else language == "en"):
            raise RecordingError(f"this Whisper model does not know the language '{language}'")
        return Tokenizer(self._vocabulary, self._model.is_multilingual, "transcribe", language)


def spectrogram(sound: Samples, bands: int) -> Samples:
    """Whisper's, as bands × frames."""
    features: Samples = _mel_filters(bands)(sound, padding=0)
    return features


@functools.cache
def _mel_filters(bands: int) -> Any:
    from faster_whisper.feature_extractor import FeatureExtractor

    return FeatureExtractor(feature_size=bands)


def _opening(tokenizer: Any, prompt: str) -> Tokens:
    before = [tokenizer.sot_prev, *tokenizer.encode(prompt)] if prompt else []
    return [*before, *tokenizer.sot_sequence]


def _stacked(arrays: Sequence[NDArray[Any]]) -> Any:
    import ctranslate2

    return ctranslate2.StorageView.from_array(np.stack(arrays))


def _punctuated(parts: Sequence[TimedWord]) -> list[TimedWord]:
    """Words alone. Punctuation joins the word before it, and takes no time."""
    words: list[TimedWord] = []
    for part in parts:
        text = part.text.replace("\N{REPLACEMENT CHARACTER}", "")
        if any(map(str.isalnum, text)):
            words.append(TimedWord(text, part.span))
        elif words and not words[-1].text.endswith(text):
            words[-1] = TimedWord(words[-1].text + text, words[-1].span)
    return words


@LoadedOnce
def _load(folder: Path, device: str, workers: int) -> Whisper:
    if cuda.is_chosen(device):
        return Whisper(folder, "cuda", 1)
    return Whisper(folder, "cpu", workers)


def trim_memory() -> None:
    """Hand freed memory back. glibc would keep gigabytes, in pieces too small for long audio."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
