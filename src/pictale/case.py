"""A recording together with what was found in it."""

import hashlib
from dataclasses import dataclass

from pictale.records import Recording
from pictale.transcript import Flag, Transcript

CORRECTED = ".corrected.json"
"""How the name ends of a transcript that was corrected on the study page."""
_TELLING_BYTES, _TELLING_VALUES = 100, 8


@dataclass(frozen=True)
class Sound:
    digest: str | None
    """The same for the same samples, in whatever file. None for digital silence."""
    clipped: float
    """The share of samples at full scale."""
    background: tuple[float, ...]
    """Decibels by frequency band while no one speaks. Empty if someone always does."""


@dataclass(frozen=True)
class Case:
    recording: Recording
    transcript: Transcript | None = None
    flags: tuple[Flag, ...] = ()
    sound: Sound | None = None
    duration: float | None = None
    """In seconds, with the interviewer."""
    speaking_time: float | None = None
    """The participant's, in seconds."""
    row: tuple[float, ...] = ()
    """Its values in the study's feature table."""

    @property
    def digest(self) -> str | None:
        """The same for the same audio or, failing that, the same words or table row.

        None where two people could have that much in common by chance.
        """
        if self.sound:
            return self.sound.digest
        text = self.transcript.text if self.transcript else ""
        if len(text.encode()) < _TELLING_BYTES and len(set(self.row)) < _TELLING_VALUES:
            return None
        return hashlib.sha256(repr(text or self.row).encode()).hexdigest()[:16]

    @property
    def transcript_source(self) -> str | None:
        if path := self.recording.transcript:
            is_corrected = path.name.endswith(CORRECTED)
            return "corrected" if is_corrected else f"supplied ({path.suffix.lower()})"
        return "automatic" if self.transcript else None

    @property
    def time_removed(self) -> float:
        """Seconds that were left out as the interviewer's."""
        clip = self.recording.audio
        if clip is None or self.duration is None:
            return 0.0
        end = clip.start + self.duration
        return sum(max(min(span.end, end) - max(span.start, clip.start), 0) for span in clip.omit)
