"""The frozen values that every package speaks in. Times are seconds in the audio file."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

from pictale.spans import Flag, Span, Spans, total, within, without

T = TypeVar("T")
Speaker = Literal["participant", "interviewer"]
CORRECTED = ".corrected.json"
"""How the name ends of a transcript that was corrected on the study page."""


@dataclass(frozen=True)
class Clip:
    """The part of an audio file from `start` to `end`."""

    path: Path
    start: float = 0.0
    end: float | None = None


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
class Transcript:
    """`text` and `pauses` are the participant's alone."""

    language: str | None
    text: str
    words: tuple[Word, ...] = ()
    turns: tuple[Turn, ...] = ()
    pauses: tuple[Span, ...] = ()
    flags: tuple[Flag, ...] = ()


@dataclass(frozen=True)
class Sound:
    """What the audio of a clip was found to hold."""

    span: Span
    speech: Spans
    """Where anyone speaks."""
    dropouts: Spans
    """Where the recorder lost sound."""
    digest: str | None
    """The same for the same samples, in whatever file. None for digital silence."""
    clipped: float
    """The share of samples at full scale."""
    background: tuple[float, ...]
    """Decibels by frequency band while no one speaks. Empty if someone always does."""


@dataclass(frozen=True)
class Recording:
    """One description of one picture: a row of a manifest, and what has been found in it."""

    name: str
    audio: Clip | None = None
    transcript_file: Path | None = None
    task: str | None = None
    """The part of a CHAT transcript to use, where one file holds several: its `@G` title."""
    speakers: Path | None = None
    image: Path | None = None
    participant: str | None = None
    visit: str | None = None
    """As the study wrote it."""
    visit_order: float = 0.0
    """Smaller for a person's earlier visits."""
    label: str | None = None
    picture: str | None = None
    language: str | None = None
    """Whisper's code for it, such as `en` or `zh`."""
    sex: str | None = None
    """`F`, `M`, or what else the study wrote."""
    age: float | None = None
    education: float | None = None
    mmse: float | None = None
    details: Mapping[str, str] = field(default_factory=dict)
    """The filled cells of `site`, `device`, `examiner` and the study's own columns."""
    origin: str = ""
    """Where it was listed, such as `manifest.csv, row 3`, for messages."""
    row: int = 0
    """The number of that row."""
    table_row: tuple[float, ...] = ()
    """Its values in the study's feature table."""

    sound: Sound | None = None
    interviewer: Spans = ()
    """When the interviewer speaks."""
    transcript: Transcript | None = None
    """None until it is transcribed, and where words are not needed or there is nothing to read."""
    flags: tuple[Flag, ...] = ()
    """All that someone should listen to, with or without words."""

    @property
    def person(self) -> str:
        """Who speaks. A recording with no participant stands for a person of its own."""
        return self.participant or self.name

    def group(self, column: str) -> str | None:
        """What it has in a column that names groups, such as `language` or `site`."""
        own = {"language": self.language, "sex": self.sex, "picture": self.stimulus}
        return own[column] if column in own else self.details.get(column)

    @property
    def stimulus(self) -> str | None:
        """Which picture it shows. Picture 1 of one language is not picture 1 of another."""
        return None if self.picture is None else f"{self.language or ''}-{self.picture}".lstrip("-")

    @property
    def duration(self) -> float | None:
        """In seconds, with the interviewer."""
        return self.sound.span.duration if self.sound else None

    @property
    def omitted(self) -> Spans:
        """What is cut from the audio before it is measured."""
        return self.interviewer + (self.sound.dropouts if self.sound else ())

    @property
    def speaking_time(self) -> float | None:
        """The participant's, in seconds."""
        return total(without(self.sound.speech, self.omitted)) if self.sound else None

    @property
    def time_removed(self) -> float:
        """Seconds that were left out as the interviewer's."""
        return total(within(self.interviewer, [self.sound.span])) if self.sound else 0.0

    @property
    def transcript_source(self) -> str | None:
        if path := self.transcript_file:
            is_corrected = path.name.endswith(CORRECTED)
            return "corrected" if is_corrected else f"supplied ({path.suffix.lower()})"
        return "automatic" if self.transcript else None


@dataclass(frozen=True)
class Exclusion:
    """A recording that was left out, and why."""

    recording: str
    reason: str


@dataclass(frozen=True)
class Problem:
    """Something wrong with a study. One that does not stop it is a warning."""

    where: str
    """A file, with its row if it has one."""
    message: str
    stops: bool = True
    gist: str = ""
    """A warning without any name or path, for a report that may be sent on."""

    def __str__(self) -> str:
        return f"{self.where}: {self.message}"


@dataclass(frozen=True)
class Corpus:
    """The recordings that a reader found."""

    source: Path
    layout: str
    """`manifest`, `files`, or the name of a known corpus such as `TAUKADIAL`."""
    recordings: tuple[Recording, ...]
    excluded: tuple[Exclusion, ...] = ()
    """What the reader itself had to leave out."""
    problems: tuple[Problem, ...] = ()
    """What the reader found wrong."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """A manifest's columns, by the name that each was read as."""

    @property
    def title(self) -> str:
        if self.source.stem.lower() == "manifest":
            return self.source.parent.name
        is_part = self.source.name.lower() in ("train", "test")
        return f"{self.source.parent.name}/{self.source.name}" if is_part else self.source.name


@dataclass(frozen=True)
class FeatureTable:
    """Named measures, one row a recording. A value that is missing is NaN."""

    columns: tuple[str, ...]
    rows: Mapping[str, tuple[float, ...]]

    def __repr__(self) -> str:
        return f"<FeatureTable of {len(self.rows):,} recordings and {len(self.columns):,} columns>"


def grouped(
    recordings: Iterable[Recording], key: Callable[[Recording], T]
) -> dict[T, list[Recording]]:
    groups = defaultdict(list)
    for recording in recordings:
        groups[key(recording)].append(recording)
    return dict(groups)
