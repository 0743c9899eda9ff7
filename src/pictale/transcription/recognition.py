"""Turns the speech of one recording into timed words."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pictale.audio import SAMPLE_RATE, Samples
from pictale.records import Span
from pictale.transcription.spans import Spans, widened, within
from pictale.transcription.whisper import FULL, Encoded, Engine, Piece, Whisper
from pictale.transcription.windows import Window, pack

_MARGIN = 0.2
_TAIL = 2.0
_BATCH = 4


@dataclass(frozen=True)
class Recognised:
    language: str
    pieces: tuple[Piece, ...]


def recognise(engine: Engine, samples: Samples, speech: Spans, language: str | None) -> Recognised:
    """The words in `speech`. With no `language`, it is detected on the way."""
    whisper = engine.load()
    windows = _windows(samples, speech)
    pieces: list[Piece] = []
    for first in range(0, len(windows), _BATCH):
        batch = windows[first : first + _BATCH]
        encoded = _encode(whisper, samples, batch)
        language = language or _likeliest(whisper, encoded)
        for window, heard in zip(batch, _read(whisper, encoded, batch, language), strict=True):
            if _loops(heard) or len(heard) < window.duration / 2:
                again = whisper.encode([window.sound(samples)], FULL)
                (heard,) = _read(whisper, again, [window], language)
            pieces += [Piece(piece.text, _place(piece.span, window, speech)) for piece in heard]
    return Recognised(language or "", tuple(pieces))


def detect_language(engine: Engine, samples: Samples, speech: Spans) -> str:
    """The language that `recognise` would find."""
    whisper = engine.load()
    return _likeliest(whisper, _encode(whisper, samples, _windows(samples, speech)[:_BATCH]))


def _windows(samples: Samples, speech: Spans) -> list[Window]:
    return pack(within(widened(speech, _MARGIN), [Span(0, len(samples) / SAMPLE_RATE)]), samples)


def _encode(whisper: Whisper, samples: Samples, batch: Sequence[Window]) -> Encoded:
    seconds = max(10.0, max(window.duration for window in batch) + _TAIL)
    return whisper.encode([window.sound(samples) for window in batch], seconds)


def _likeliest(whisper: Whisper, encoded: Encoded) -> str:
    rankings = whisper.languages(encoded)
    return max(rankings[0], key=lambda code: sum(ranking[code] for ranking in rankings))


def _read(
    whisper: Whisper, encoded: Encoded, batch: Sequence[Window], language: str
) -> list[list[Piece]]:
    seconds = [window.duration for window in batch]
    texts = whisper.decode(encoded, language, "", math.ceil(12 * max(seconds)) + 10)
    return whisper.align(encoded, language, texts, seconds)


def _loops(pieces: Sequence[Piece]) -> bool:
    texts = [piece.text for piece in pieces]
    return max(Counter(zip(texts, texts[1:], texts[2:], strict=False)).values(), default=0) > 2


def _place(played: Span, window: Window, speech: Spans) -> Span:
    start = min(played.start, window.duration - 0.02)
    parts = window.locate(Span(start, max(played.end, start + 0.02)))
    return max(within(parts, speech) or parts, key=lambda part: part.duration)
