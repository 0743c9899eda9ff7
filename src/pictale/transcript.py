"""What was said in a recording. Times are seconds in the original audio file."""

from dataclasses import dataclass
from typing import Literal

from pictale.records import Span

Speaker = Literal["participant", "interviewer"]


@dataclass(frozen=True, slots=True)
class Word:
    """One word as spoken. A supplied transcript may lack its times."""

    text: str
    start: float | None
    end: float | None
    speaker: Speaker


@dataclass(frozen=True)
class Turn:
    """A stretch in which one person has the floor."""

    start: float | None
    end: float | None
    speaker: Speaker


@dataclass(frozen=True)
class Flag:
    """A passage that someone should listen to."""

    kind: str
    start: float
    end: float


@dataclass(frozen=True)
class Transcript:
    """`text` and `pauses` are the participant's alone."""

    language: str | None
    text: str
    words: tuple[Word, ...] = ()
    turns: tuple[Turn, ...] = ()
    pauses: tuple[Span, ...] = ()
    flags: tuple[Flag, ...] = ()
