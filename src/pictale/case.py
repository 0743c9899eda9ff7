"""A recording together with what was found in it."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from pictale.records import Recording
from pictale.transcript import Flag, Transcript

CORRECTED = ".corrected.json"
"""How the name ends of a transcript that was corrected on the study page."""
_TELLING_BYTES, _TELLING_DIGITS = 100, 12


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
    time_removed: float = 0.0
    """Seconds that were left out as the interviewer's."""
    row: tuple[float, ...] = ()
    """Its values in the study's feature table."""

    @property
    def digests(self) -> set[str]:
        """Of its audio, its words and its table row: a copy shares one, however it was saved.

        Words and rows have none where two people could have that much in common by chance.
        """
        text = self.transcript.text if self.transcript else ""
        letters = "".join(filter(str.isalnum, text.casefold()))
        contents: list[object] = [text, letters] if len(text.encode()) >= _TELLING_BYTES else []
        if sum(map(_significant_digits, set(filter(math.isfinite, self.row)))) >= _TELLING_DIGITS:
            contents.append(self.row)
        digests = {hashlib.sha256(repr(each).encode()).hexdigest()[:16] for each in contents}
        return digests | {self.sound.digest} if self.sound and self.sound.digest else digests

    @property
    def transcript_source(self) -> str | None:
        if path := self.recording.transcript:
            is_corrected = path.name.endswith(CORRECTED)
            return "corrected" if is_corrected else f"supplied ({path.suffix.lower()})"
        return "automatic" if self.transcript else None

    @property
    def interviewer_share(self) -> float | None:
        """Of the time or, where a transcript has no times for the interviewer, of the words."""
        if self.duration and self.time_removed:
            return self.time_removed / self.duration
        if self.transcript is None or not self.transcript.words:
            return 0.0 if self.duration else None
        turns = self.transcript.turns
        timed = [(x.speaker, x.end - x.start) for x in turns if x.start is not None and x.end]
        if len(timed) < len(turns) or not any(seconds for _, seconds in timed):
            timed = [(word.speaker, 1.0) for word in self.transcript.words]
        return sum(x for who, x in timed if who == "interviewer") / sum(x for _, x in timed)


def _significant_digits(value: float) -> int:
    return len(f"{abs(value):.6e}"[:8].replace(".", "").rstrip("0"))


def owners(cases: Iterable[Case]) -> dict[str, dict[str, Case]]:
    """For each digest, the people who have it, each with a case that does."""
    found: dict[str, dict[str, Case]] = defaultdict(dict)
    for case in cases:
        for digest in case.digests:
            found[digest].setdefault(case.recording.person, case)
    return found


def telling_digests(cases: Iterable[Case]) -> tuple[str, ...]:
    """Those that are one person's alone. Words that several people share were read aloud."""
    return tuple(sorted(digest for digest, people in owners(cases).items() if len(people) == 1))
