"""Keeps each take of each picture, and names one of them in the manifest."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, StringConstraints

from pictale import audio
from pictale.corpora.editing import Cells, Draft, study_lock
from pictale.corpora.files import children, unfinished_mark
from pictale.errors import InputError, PictaleError, RecordingError
from pictale.io.cells import fold
from pictale.io.files import file_name
from pictale.languages import language_name
from pictale.records import Recording
from pictale.web import wav
from pictale.web.folder import ConflictError, StudyFolder
from pictale.web.overview import visit_of
from pictale.web.pictures import kept_in, pictures_for

_OF_THE_VISIT = ("label", "sex", "age", "education", "mmse", "site")
_OF_ONE_TAKE = ("recording", "transcript", "earlier_transcript", "speakers", "start", "end")
_LARGEST_WAV = 2**31
_Short = Annotated[str, StringConstraints(strip_whitespace=True, max_length=40)]


class Sitting(BaseModel):
    """Who is recorded, when, and in which language. No one is without having consented."""

    model_config = ConfigDict(frozen=True)
    participant: _Short
    visit: _Short = ""
    language: Literal["en", "zh"]
    consent: Literal["yes"]

    def among(self, recordings: Iterable[Recording]) -> list[Recording]:
        return visit_of(recordings, self.participant, self.visit)


@dataclass(frozen=True)
class Step:
    """One picture of a visit."""

    picture: str
    takes: tuple[str, ...]
    """The files' names, oldest first."""
    chosen: str | None
    unfinished: tuple[str, ...]


class _Number(NamedTuple):
    """Which of a slot's takes a file is. Both are 0 for any other file."""

    series: int
    take: int


@dataclass(frozen=True)
class Slot:
    """Where the takes of one picture at one visit belong."""

    folder: StudyFolder
    sitting: Sitting
    picture: str

    def takes(self, recordings: Sequence[Recording]) -> list[Path]:
        """Oldest first. None is of someone who was once recorded under this code by mistake."""
        own, theirs = self.row(recordings), self._series_of_others(recordings)
        chosen = own.audio.path if own and own.audio else None
        return [x for x in self._files() if x == chosen or self._number(x).series not in theirs]

    def take(self, name: str) -> Path:
        for each in self.takes(self.folder.corpus().recordings):
            if each.name == name:
                return self.folder.own(each)
        raise InputError(f"There is no take called {name}")

    def new_take(self, ending: str) -> Path:
        """An empty file under a name that no earlier take has."""
        place = self.folder.own(self._place)
        place.mkdir(parents=True, exist_ok=True)
        with study_lock(self.folder.root):
            series, take = max(map(self._number, self._files()), default=_Number(1, 0))
            if take and not self._may_extend(series):
                series, take = series + 1, 0
            take += 1
            stem = self._stem + f"_again{series}" * (series > 1) + f"_take{take}" * (take > 1)
            path = place / (stem + ending)
            path.touch(exist_ok=False)
        return path

    def row(self, recordings: Iterable[Recording]) -> Recording | None:
        own = self.sitting.among(recordings)
        row = next((x for x in own if fold(x.picture or "") == fold(self.picture)), None)
        if row and not (row.audio and self._number(row.audio.path).take):
            raise InputError(
                f"{row.origin} already holds picture {self.picture} of {row.person} at this visit, "
                "from elsewhere: give another participant or another visit"
            )
        if row and row.language and row.language != self.sitting.language:
            raise InputError(
                f"This visit of {row.person} was begun in {language_name(row.language)}: choose "
                "that language, or give another visit"
            )
        return row

    def choose(self, take: Path) -> None:
        """Have the manifest name this take. An earlier take keeps its files."""
        pictures = pictures_for(self.folder, self.sitting.language)
        if self.picture not in pictures:
            raise InputError(f"The study has no picture called {self.picture}")
        image = kept_in(self.folder, pictures[self.picture])
        with self.folder.editing() as draft:
            self.enter(draft, take, {"image": self.folder.cell(image)})

    def accept(self, take: Path) -> None:
        """Choose a take as finished, even one that was broken off."""
        self.choose(take)
        unfinished_mark(take).unlink(missing_ok=True)

    def enter(self, draft: Draft, take: Path, more: Cells) -> None:
        cells = {"path": self.folder.cell(take), "language": self.sitting.language, **more}
        row = self.row(draft.corpus.recordings)
        if row is None:
            others = [draft.cells(x.row) for x in self.sitting.among(draft.corpus.recordings)]
            known = {name: x[name] for x in others for name in _OF_THE_VISIT if name in x}
            draft.add(known | self.sitting.model_dump() | {"picture": self.picture} | cells)
        elif row.audio and row.audio.path != take:
            correction = self.folder.corrected(Recording(take.stem))
            own = {"transcript": self.folder.cell(correction)} if correction.exists() else {}
            draft.change(row.row, dict.fromkeys(_OF_ONE_TAKE, "") | own | cells)

    def _series_of_others(self, recordings: Sequence[Recording]) -> set[int]:
        """When an id is mended, its takes keep their names, so its real owner's begin anew."""
        own = self.row(recordings)
        return {self._number(x.audio.path).series for x in recordings if x.audio and x is not own}

    def _may_extend(self, series: int) -> bool:
        try:
            return series not in self._series_of_others(self.folder.corpus().recordings)
        except InputError:  # The sound must be saved even while the manifest cannot be read.
            return False

    def _files(self) -> list[Path]:
        return sorted((x for x in children(self._place) if self._number(x).take), key=self._number)

    def _number(self, path: Path) -> _Number:
        is_here = path.parent == self._place and path.suffix.lower() in audio.ENDINGS
        name = rf"{re.escape(self._stem)}(?:_again(\d+))?(?:_take(\d+))?"
        match = re.fullmatch(name, path.stem) if is_here else None
        return _Number(*map(int, match.groups("1"))) if match else _Number(0, 0)

    @property
    def _place(self) -> Path:
        return self.folder.root / "audio" / _plain(self.sitting.participant)

    @property
    def _stem(self) -> str:
        parts = (self.sitting.participant, self.sitting.visit and f"v{self.sitting.visit}")
        return "_".join(_plain(part) for part in (*parts, self.picture) if part)


def plan(folder: StudyFolder, sitting: Sitting) -> list[Step]:
    """A visit's pictures and their takes. What could not be saved fails now, before any speech."""
    draft = Draft(folder.manifest)
    pictures = pictures_for(folder, sitting.language)
    slots = [Slot(folder, sitting, picture) for picture in pictures]
    for number, slot in enumerate(slots):
        slot.enter(draft, folder.root / f"rehearsal {number}.wav", {})
    if not (sitting.participant and sitting.among(draft.checked().recordings)):
        raise InputError(
            f"A manifest cannot hold the participant '{sitting.participant}', which it would read "
            "as an empty cell or a row of totals: give another code"
        )
    return [_step(slot, draft.corpus.recordings) for slot in slots]


def _step(slot: Slot, recordings: Sequence[Recording]) -> Step:
    row, takes = slot.row(recordings), slot.takes(recordings)
    return Step(
        slot.picture,
        tuple(take.name for take in takes),
        row.audio.path.name if row and row.audio else None,
        tuple(take.name for take in takes if unfinished_mark(take).exists()),
    )


@dataclass(frozen=True)
class Recorder:
    """Writes takes while they are being spoken."""

    _takes: dict[str, Path] = field(default_factory=dict)

    def write(self, token: str, slot: Slot, rate: int, offset: int, samples: bytes) -> Path:
        """Add to the take that the browser calls `token`. The same piece may come twice."""
        is_new = token not in self._takes
        if offset > (0 if is_new else wav.held(self._takes[token])):
            raise ConflictError("A piece of this take is missing: record it again")
        if not samples or (offset | len(samples)) % wav.SAMPLE_BYTES:
            raise InputError("A piece of a take must hold whole samples")
        if offset + len(samples) > min(audio.MAX_SECONDS * rate * wav.SAMPLE_BYTES, _LARGEST_WAV):
            raise InputError("This take has reached the longest that pictale reads")
        if is_new:
            self._takes[token] = slot.new_take(".wav")
            unfinished_mark(self._takes[token]).touch()
        take = self._takes[token]
        wav.write_at(take, rate, offset, samples)
        # A first take is listed at once, and a retake only when it is finished. If the manifest
        # cannot be written now, the sound is still saved, and the end of the take will say why.
        with suppress(PictaleError, OSError):
            if is_new and not slot.row(slot.folder.corpus().recordings):
                slot.choose(take)
        return take


def adopt(slot: Slot, upload: Path, name: str) -> Path:
    """Make a file from elsewhere a take, unchanged, if all of it can be heard."""
    try:
        audio.decode(upload)
    except RecordingError as error:
        raise InputError(error.cause, name) from None
    return upload.replace(slot.new_take(upload.suffix))


def _plain(text: str) -> str:
    return file_name(fold(text).replace("/", "-"))
