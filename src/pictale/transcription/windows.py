"""Packs stretches of speech into the windows that Whisper hears, with the silence left out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from pictale.audio import Samples
from pictale.audio.frames import excerpt, extent
from pictale.spans import Span, Spans, total, widened, within

MARGIN = 0.1
"""Seconds kept on either side of speech."""


@dataclass(frozen=True)
class Window:
    """Pieces of a recording, played one after the other."""

    pieces: Spans

    @property
    def duration(self) -> float:
        return total(self.pieces)

    def sound(self, samples: Samples) -> Samples:
        return np.concatenate([excerpt(samples, piece) for piece in self.pieces])

    def play(self, spans: Spans) -> Spans:
        """Where in the window some stretches of the recording are heard."""
        offsets = accumulate((piece.duration for piece in self.pieces), initial=0.0)
        return tuple(
            Span(offset + part.start - piece.start, offset + part.end - piece.start)
            for piece, offset in zip(self.pieces, offsets, strict=False)
            for part in within([piece], spans)
        )

    def time(self, played: float) -> float:
        """When in the recording a moment of the window is."""
        heard = self.locate(Span(0.0, played))
        return heard[-1].end if heard else self.pieces[0].start

    def locate(self, played: Span) -> Spans:
        """Where in the recording a stretch of the window lies: a span for each piece it touches."""
        offsets = accumulate((piece.duration for piece in self.pieces), initial=0.0)
        parts = (
            Span(
                piece.start + max(played.start - offset, 0),
                piece.start + min(played.end - offset, piece.duration),
            )
            for piece, offset in zip(self.pieces, offsets, strict=False)
        )
        return tuple(part for part in parts if part.duration > 0)


def speech_windows(speech: Spans, samples: Samples, longest: float) -> list[Window]:
    """Windows that hold some speech, with its softest edges."""
    return pack(within(widened(speech, MARGIN), [extent(samples)]), samples, longest)


def pack(pieces: Sequence[Span], samples: Samples, longest: float) -> list[Window]:
    """The fewest windows that hold the pieces, filled as evenly as the pieces allow."""
    short = [part for piece in pieces for part in _split(piece, samples, longest)]
    windows = _fill(short, longest)
    for limit in np.arange(total(short) / max(len(windows), 1), longest, 0.25).tolist():
        if len(even := _fill(short, limit)) == len(windows):
            return even
    return windows


def _fill(pieces: Sequence[Span], limit: float) -> list[Window]:
    windows: list[Window] = []
    for piece in pieces:
        if windows and windows[-1].duration + piece.duration <= limit:
            windows[-1] = Window((*windows[-1].pieces, piece))
        else:
            windows.append(Window((piece,)))
    return windows


def _split(piece: Span, samples: Samples, longest: float) -> list[Span]:
    """Cut a piece that no window can hold, at quiet moments."""
    parts = []
    while piece.duration > longest:
        even = piece.start + piece.duration / math.ceil(piece.duration / longest)
        cut = _quietest(samples, Span(even - longest / 5, even))
        parts.append(Span(piece.start, cut))
        piece = Span(cut, piece.end)
    return [*parts, piece]


def _quietest(samples: Samples, span: Span, width: float = 0.08) -> float:
    starts: list[float] = np.arange(span.start, span.end - width, width / 4).tolist()
    energies = [np.square(excerpt(samples, Span(start, start + width))).sum() for start in starts]
    return starts[np.argmin(energies)] + width / 2
