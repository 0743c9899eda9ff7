"""Keeps each take of each picture, and names one of them in the manifest."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pictale import audio
from pictale.corpora.editing import Cells, Draft, study_lock
from pictale.corpora.files import children, unfinished_mark
from pictale.errors import InputError
from pictale.io.cells import fold
from pictale.io.files import file_name
from pictale.languages import language_name
from pictale.records import Recording
from pictale.web.folder import StudyFolder
from pictale.web.pictures import kept_in, pictures_for
from pictale.web.protocol import WORDING, Protocol
from pictale.web.sittings import Sitting

_OF_ONE_TAKE = ("recording", "transcript", "earlier_transcript", "speakers", "start", "end")


@dataclass(frozen=True)
class Step:
    """One picture of a visit."""

    picture: str
    instruction: str
    takes: tuple[str, ...]
    """The files' names, oldest first."""
    chosen: str | None
    unfinished: tuple[str, ...]
    broken_off: str | None
    """The take that waits to be continued."""


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...]
    wording: Mapping[str, str]
    english: Mapping[str, str]
    least_seconds: float
    most_seconds: float


class _Name(NamedTuple):
    series: Path
    """The path of its first take, without the ending. It stays when an id is mended."""
    take: int


@dataclass(frozen=True)
class Slot:
    """Where the takes of one picture at one visit belong."""

    folder: StudyFolder
    sitting: Sitting
    picture: str

    def takes(self, recordings: Sequence[Recording]) -> list[Path]:
        """Oldest first. None is of someone who was once recorded under this code by mistake."""
        own, theirs = self._series(recordings)
        chosen = self.chosen(recordings)
        return [
            path
            for path, name in self._files(own).items()
            if path == chosen or (name.series not in theirs and path.stat().st_size)
        ]

    def take(self, name: str) -> Path:
        for each in self.takes(self.folder.corpus().recordings):
            if each.name == name:
                return self.folder.own(each)
        raise InputError(f"There is no take called {name}")

    def chosen(self, recordings: Sequence[Recording]) -> Path | None:
        row = self.row(recordings)
        return row.audio.path if row and row.audio else None

    def new_take(self, ending: str) -> Path:
        """An empty file under a name that no earlier take has."""
        with study_lock(self.folder.root):
            series, take = self._next_name()
            path = self.folder.own(Path(f"{series}{f'_take{take}' * (take > 1)}{ending}"))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(exist_ok=False)
        return path

    def row(self, recordings: Iterable[Recording]) -> Recording | None:
        own = self.sitting.among(recordings)
        row = next((x for x in own if fold(x.picture or "") == fold(self.picture)), None)
        if row and not (row.audio and self._name(row.audio.path)):
            raise InputError(
                f"This visit of {row.person} already holds picture {self.picture}, from elsewhere: "
                "give another participant or another visit"
            )
        if row and row.language and row.language != self.sitting.code:
            raise InputError(
                f"Picture {self.picture} of this visit was begun in {language_name(row.language)}: "
                "choose that language, or give another visit"
            )
        return row

    def choose(self, take: Path, device: str | None) -> None:
        """Have the manifest name this take. An earlier take keeps its files."""
        pictures = pictures_for(self.folder, self.sitting.language)
        if self.picture not in pictures:
            raise InputError(f"The study has no picture called {self.picture}")
        cells = {"image": self.folder.cell(kept_in(self.folder, pictures[self.picture]))}
        with self.folder.editing() as draft:
            self.enter(draft, take, cells if device is None else cells | {"device": device})

    def finish(self, take: Path) -> None:
        """Even one that was broken off. No other take then waits to be continued."""
        unfinished_mark(take).unlink(missing_ok=True)
        for mark in map(unfinished_mark, self.takes(self.folder.corpus().recordings)):
            if mark.exists():
                mark.write_bytes(b"")

    def enter(self, draft: Draft, take: Path, more: Cells) -> None:
        cells = {"path": self.folder.cell(take), "language": self.sitting.code, **more}
        row = self.row(draft.corpus.recordings)
        if row is None:
            self.sitting.add_to(draft, cells | {"picture": self.picture})
        elif row.audio and row.audio.path != take:
            correction = self.folder.corrected(Recording(take.stem))
            cells |= {"transcript": self.folder.cell(correction)} if correction.exists() else {}
            cells |= {"examiner": self.sitting.examiner} if self.sitting.examiner else {}
            draft.change(row.row, dict.fromkeys(_OF_ONE_TAKE, "") | cells)

    def _next_name(self) -> _Name:
        own, theirs = None, None
        with suppress(InputError):  # The sound must be saved even if the manifest cannot be read.
            own, theirs = self._series(self.folder.corpus().recordings)
        names = self._files(own).values()
        used = {each.series: each.take for each in names}
        latest = own or next(reversed(used), None)
        if latest and theirs is not None and latest not in theirs:
            return _Name(latest, used.get(latest, 0) + 1)
        again = (Path(f"{self._first}{f'_again{n}' * (n > 1)}") for n in itertools.count(1))
        return _Name(next(x for x in again if x not in {*used, *(theirs or ())}), 1)

    def _series(self, recordings: Sequence[Recording]) -> tuple[Path | None, set[Path]]:
        """The one that the manifest names for this slot, and those that it names for others."""
        row = self.row(recordings)
        names = [
            (x is row, name.series)
            for x in recordings
            if x.audio and (name := self._name(x.audio.path))
        ]
        own = next((series for is_own, series in names if is_own), None)
        return own, {series for is_own, series in names if not is_own}

    def _files(self, own: Path | None) -> dict[Path, _Name]:
        """Those of its `own` series, and those that are named after this slot."""
        named_so = re.compile(re.escape(str(self._first)) + r"(_again\d+)?")
        found = {
            path: name
            for place in {self._first.parent, (own or self._first).parent}
            for path in children(place)
            if (name := self._name(path))
            and (name.series == own or named_so.fullmatch(str(name.series)))
        }
        return dict(sorted(found.items(), key=lambda x: (len(x[1].series.name), x[1])))

    def _name(self, path: Path) -> _Name | None:
        """None unless this page made it, of this picture."""
        if (
            path.parent.parent != self.folder.root / "audio"
            or path.suffix.lower() not in audio.ENDINGS
        ):
            return None
        person, picture = map(re.escape, (path.parent.name, _plain(self.picture)))
        match = re.fullmatch(
            rf"({person}(?:_v.+)?_{picture}(?:_again\d+)?)(?:_take(\d+))?", path.stem
        )
        return _Name(path.with_name(match[1]), int(match[2] or 1)) if match else None

    @property
    def _first(self) -> Path:
        person, visit = self.sitting.participant, self.sitting.visit
        stem = "_".join(map(_plain, filter(None, (person, visit and f"v{visit}", self.picture))))
        return self.folder.root / "audio" / _plain(person) / stem


def plan(folder: StudyFolder, sitting: Sitting) -> Plan:
    """A visit's pictures and their takes. What could not be saved fails now, before any speech."""
    draft, protocol = Draft(folder.manifest), Protocol.of(folder.root)
    slots = [Slot(folder, sitting, picture) for picture in pictures_for(folder, sitting.language)]
    for number, slot in enumerate(slots):
        slot.enter(draft, folder.root / f"rehearsal {number}.wav", {})
    if not (sitting.participant and sitting.among(draft.checked().recordings)):
        raise InputError(
            f"A manifest cannot hold the participant '{sitting.participant}', which it would read "
            "as an empty cell or a row of totals: give another code"
        )
    language = protocol.language(sitting.language)
    if strange := sorted(language.instructions.keys() - {slot.picture for slot in slots}):
        raise InputError(
            f"The protocol has an instruction for '{strange[0]}', but its pictures are called "
            f"{', '.join(slot.picture for slot in slots)}"
        )
    steps = (
        _step(
            slot,
            language.instructions.get(slot.picture, language.wording["instruction"]),
            draft.corpus.recordings,
        )
        for slot in slots
    )
    return Plan(
        tuple(steps), language.wording, WORDING["en"], protocol.least_seconds, protocol.most_seconds
    )


def _step(slot: Slot, instruction: str, recordings: Sequence[Recording]) -> Step:
    takes, chosen = slot.takes(recordings), slot.chosen(recordings)
    unfinished = [take for take in takes if unfinished_mark(take).exists()]
    waiting = [x for x in unfinished if x == chosen or unfinished_mark(x).stat().st_size]
    return Step(
        slot.picture,
        instruction,
        tuple(take.name for take in takes),
        chosen.name if chosen else None,
        tuple(take.name for take in unfinished),
        waiting[-1].name if waiting else None,
    )


def _plain(text: str) -> str:
    return file_name(fold(text).replace("/", "-"))
