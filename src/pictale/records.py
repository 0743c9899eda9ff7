"""The frozen values that every package speaks in. Times are seconds in the audio file."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from pathlib import Path
from typing import Literal, Self

from pictale.spans import Flag, Span, Spans, merged, total, untouched, widened, within, without
from pictale.text.words import ends_sentence, join

Speaker = Literal["participant", "interviewer"]
Kind = Literal["word", "filler", "fragment"]
_SPLICE = 0.03
"""Seconds of silence that stay on either side of a cut."""
CORRECTED = ".corrected.json"
"""How the name ends of a transcript that was corrected on the study page."""


@dataclass(frozen=True)
class Clip:
    """The part of an audio file from `start` to `end`."""

    path: Path
    start: float = 0.0
    end: float | None = None
    channel: int | None = None
    """The participant's own microphone, once it is known. Otherwise the channels are mixed."""


@dataclass(frozen=True, slots=True)
class Word:
    """One word as spoken, with its punctuation. A supplied transcript may lack its times."""

    text: str
    start: float | None
    end: float | None
    speaker: Speaker
    kind: Kind = "word"
    retraced: bool = False
    """Whether the speaker went back over it, to repeat or to revise it."""
    pauses: tuple[str, ...] = ()
    """Those that a transcriber marked before it, in CHAT's signs: `(..)`, or `(2.5)` in seconds."""
    final: bool = False
    """Whether it ends an utterance that no punctuation ends."""


@dataclass(frozen=True)
class Turn:
    """A stretch in which one person has the floor. One that was timed in parts is several."""

    start: float | None
    end: float | None
    speaker: Speaker
    words: tuple[Word, ...] = ()

    @property
    def utterances(self) -> list[tuple[Word, ...]]:
        """Its words, sentence by sentence."""
        words = self.words
        ends = (n for n, x in enumerate(words, start=1) if x.final or ends_sentence(x.text))
        return [words[start:end] for start, end in pairwise(sorted({0, *ends, len(words)}))]


@dataclass(frozen=True)
class Transcript:
    language: str | None
    turns: tuple[Turn, ...] = ()
    pauses: tuple[Span, ...] = ()
    """The participant's, as measured from the audio."""
    flags: tuple[Flag, ...] = ()
    source: str = field(default="automatic", compare=False)
    """`automatic`, `corrected`, or the kind of file that was supplied: `supplied (.cha)`."""
    left_out: tuple[str, ...] = field(default=(), compare=False)
    """What its reader did not take for speech. It may name the diagnosis, so it goes no further."""

    @property
    def words(self) -> tuple[Word, ...]:
        """Everyone's."""
        return tuple(word for turn in self.turns for word in turn.words)

    @property
    def utterances(self) -> list[tuple[Word, ...]]:
        """The participant's."""
        return [x for turn in self.turns if turn.speaker == "participant" for x in turn.utterances]

    @property
    def text(self) -> str:
        """The participant's."""
        return join(word.text for word in self.words if word.speaker == "participant")

    def with_words(self, words: Iterable[Word]) -> Self:
        """With each of its words, in order, replaced by one of these."""
        rest = iter(words)
        turns = (replace(turn, words=tuple(islice(rest, len(turn.words)))) for turn in self.turns)
        return replace(self, turns=tuple(turns))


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
    signal_to_noise: float | None = None
    """Decibels from the room's noise up to the speech."""
    bandwidth: float | None = None
    """The highest frequency that the speech reaches, in hertz."""
    channels: Mapping[int, Spans] = field(default_factory=dict)
    """Where two microphones each have their own speaker: the speech of each, by its channel."""


@dataclass(frozen=True)
class ContentUnit:
    """Something in a picture that a full description mentions."""

    name: str
    wordings: tuple[str, ...]
    place: tuple[float, float] | None = None
    """As shares of the picture's width and height, from its top left corner."""


@dataclass(frozen=True)
class ContentTable:
    path: Path = field(compare=False)
    units: tuple[ContentUnit, ...]
    is_draft: bool = False
    """Whether it came from a study's own words, and no one has made it their own."""


@dataclass(frozen=True)
class Recording:
    """One description of one picture: a row of a manifest, and what has been found in it."""

    name: str
    audio: Clip | None = None
    transcript_file: Path | None = None
    task: str | None = None
    """The part of a CHAT transcript to use, where one file holds several: its `@G` title."""
    transcript_speaker: str | None = None
    """What its transcript calls the participant."""
    speakers: Path | None = None
    examiner_sample: Path | None = None
    """Audio of its examiner's voice alone."""
    image: Path | None = None
    content: ContentTable | None = None
    """Its picture's content units."""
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
    score: float | None = None
    """The clinical score that a model is to estimate, once one is chosen."""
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

    @property
    def source(self) -> Clip | None:
        """The file, or the part of it, that all that is found of it comes from."""
        return self.audio or (Clip(self.transcript_file) if self.transcript_file else None)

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
        """What is cut from the audio before it is measured.

        A prompt goes with the silence on either side of it, which would join up to a long pause.
        """
        if not (self.sound and self.interviewer):
            return self.interviewer + (self.sound.dropouts if self.sound else ())
        own = widened(without(self.sound.speech, self.interviewer), _SPLICE)
        between = without([self.sound.span], own)
        silent = set(untouched(between, within(self.interviewer, self.sound.speech)))
        around = (span for span in between if span not in silent)
        return merged([*self.interviewer, *around]) + self.sound.dropouts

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
        return self.transcript.source if self.transcript else None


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
    unrecorded: tuple[Recording, ...] = ()
    """Rows with no file, as of a visit at which only the diagnosis was made. Not checked."""
    whole: tuple[Recording, ...] = ()
    """The study, where this is only a part of it. Its voices all show who the examiners are."""

    def places(self, recordings: Iterable[Recording]) -> list[Clip]:
        """What stands for recordings that may have no file, as beside a feature table."""
        return [Clip(self.source / each.name) for each in recordings]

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


def grouped[T](
    recordings: Iterable[Recording], key: Callable[[Recording], T]
) -> dict[T, list[Recording]]:
    groups = defaultdict(list)
    for recording in recordings:
        groups[key(recording)].append(recording)
    return dict(groups)
