"""The frozen values that describe a study."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of time, in seconds from the start of the audio file."""

    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Clip:
    """The part of an audio file from `start` to `end`, less the spans in `omit`."""

    path: Path
    start: float = 0.0
    end: float | None = None
    omit: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Recording:
    """One description of one picture: a row of a manifest."""

    name: str
    audio: Clip | None = None
    transcript: Path | None = None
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


@dataclass(frozen=True)
class FeatureTable:
    """Named measures, one row a recording. A value that is missing is NaN."""

    columns: tuple[str, ...]
    rows: Mapping[str, tuple[float, ...]]
    origins: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """Where each row stands in a user's file, such as `row 3`."""
