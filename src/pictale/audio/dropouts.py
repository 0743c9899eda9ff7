"""Finds where a recorder lost sound, which shows as a jump in the time stamps."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import av

from pictale.errors import RecordingError
from pictale.spans import Span

_JITTER_SECONDS = 0.04
"""Time stamps stray this far with nothing lost."""
_MOST_SHARE, _MOST_SECONDS = 0.1, 1.0
"""A recording that has lost more than both is damaged."""


@dataclass
class Dropouts:
    path: Path
    origin: float
    """The time stamp of the file's first sample."""
    seconds: float
    """How long the recording should be."""
    _found: list[Span] = field(default_factory=list)
    _lost: float = 0.0

    def filled(self, frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
        """The frames, with silence in each dropout."""
        due = None
        for frame in frames:
            due = frame.time if due is None else due
            if due is not None:
                if frame.time is not None and frame.time - due > _JITTER_SECONDS:
                    self._note(Span(due - self.origin, frame.time - self.origin))
                    yield _silence(frame, frame.time - due)
                    due = frame.time
                due += frame.samples / frame.rate
            yield frame

    def within(self, start: float, end: float) -> tuple[Span, ...]:
        parts = (
            Span(round(max(x.start, start), 3), round(min(x.end, end), 3)) for x in self._found
        )
        return tuple(part for part in parts if part.duration > 0)

    def _note(self, dropout: Span) -> None:
        self._found.append(dropout)
        self._lost += dropout.duration
        if self._lost > max(_MOST_SHARE * self.seconds, _MOST_SECONDS):
            raise RecordingError(
                f"is damaged: {self._lost:.1f} s of its sound are missing by {dropout.end:.1f} s",
                self.path,
            )


def _silence(like: av.AudioFrame, seconds: float) -> av.AudioFrame:
    frame = av.AudioFrame(like.format, like.layout, max(round(seconds * like.rate), 1))
    frame.rate, frame.time_base = like.rate, like.time_base
    for plane in frame.planes:
        plane.update((b"\x80" if like.format.bytes == 1 else b"\0") * plane.buffer_size)
    return frame
