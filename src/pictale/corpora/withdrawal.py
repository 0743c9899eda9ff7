"""Finds all that a study's folder holds of one participant."""

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pictale import audio
from pictale.corpora.files import Locator, children, files_under, unfinished_mark
from pictale.corpora.headers import KNOWN
from pictale.errors import InputError, some
from pictale.io import transcripts
from pictale.io.cells import fold_value
from pictale.io.files import file_name
from pictale.io.sheets import read_sheet
from pictale.records import Corpus, Recording

_TAKE = r"(?:_take\d+)?"
_ENDINGS = {*audio.ENDINGS, *transcripts.ENDINGS, ".rttm"}
_TABLES = (".csv", ".tsv", ".xlsx")


@dataclass(frozen=True)
class Withdrawal:
    corpus: Corpus
    person: str
    rows: Sequence[Recording]

    @staticmethod
    def of(corpus: Corpus, participant: str, gone: Sequence[Recording] = ()) -> Withdrawal:
        """If the study has lost them already, they are known by what is `gone` from it."""
        everyone = (*corpus.recordings, *corpus.unrecorded)
        own = [
            x
            for x in everyone
            if x.participant and fold_value(x.participant) == fold_value(participant)
        ] or gone
        if not own:
            people = sorted({each.participant for each in everyone if each.participant})
            raise InputError(
                f"has no participant {participant}. It has {some(people) or 'none'}", corpus.source
            )
        return Withdrawal(corpus, own[0].person, own)

    @property
    def folder(self) -> Path:
        return self.corpus.source if self.corpus.source.is_dir() else self.corpus.source.parent

    @cached_property
    def names(self) -> set[str]:
        """Of their recordings."""
        return {each.name for each in self.rows if each.name}

    @cached_property
    def shared(self) -> list[Path]:
        """Their files that hold someone else too."""
        return sorted(self._named(self.rows) & self._of_others)

    @cached_property
    def files(self) -> list[Path]:
        """Those that the study names, with their other takes and their transcripts."""
        named, found = self._named(self.rows) - self._of_others, set[Path]()
        made = [self.folder / "transcripts" / file_name(name) for name in self.names]
        bases = [*((x.parent, x.stem) for x in named), *((x.parent, x.name) for x in made)]
        others = {(x.parent, x.stem) for x in self._of_others} | {
            (self.folder / "transcripts", x.stem) for x in self._of_others
        }
        for folder, stem in bases:
            kin = re.compile(re.escape(re.sub(_TAKE + "$", "", stem)) + _TAKE + r"(\.corrected)?")
            found |= {
                x
                for x in children(folder)
                if kin.fullmatch(x.stem)
                and (folder, x.stem) not in others
                and x.suffix.lower() in _ENDINGS
            }
        found = (named | found) - self._of_others
        return sorted(x for x in (*found, *map(unfinished_mark, found)) if x.is_file())

    def traces(self, handled: Container[Path]) -> Iterator[Path]:
        """The study's other files that bear their id, or are tables that hold it."""
        word = re.compile(rf"(?<![^\W_]){re.escape(self.person)}(?![^\W_])", re.IGNORECASE)
        wanted = set(map(fold_value, (self.person, *self.names)))
        for path in files_under(self.folder):
            if path in handled or path in self._of_others:
                continue
            cells: set[str] = set()
            with suppress(InputError):
                rows = read_sheet(path, KNOWN).rows if path.suffix.lower() in _TABLES else ()
                cells = {fold_value(cell) for row in rows for cell in row.cells.values()}
            if word.search(path.relative_to(self.folder).as_posix()) or cells & wanted:
                yield path

    @cached_property
    def _of_others(self) -> set[Path]:
        everyone = self.corpus.recordings
        kept = {x for each in everyone for x in (each.image, each.examiner_sample) if x}
        return self._named([each for each in everyone if each.participant != self.person]) | kept

    def _named(self, rows: Sequence[Recording]) -> set[Path]:
        earlier = map(
            Locator(self.folder).find,
            filter(None, (x.details.get("earlier_transcript") for x in rows)),
        )
        listed = (
            x
            for each in rows
            for x in (each.audio.path if each.audio else None, each.transcript_file, each.speakers)
        )
        return {*filter(None, listed), *earlier}
