"""Who is recorded at which visit, and which visit comes next."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints

from pictale.corpora.editing import Cells, Draft
from pictale.corpora.visits import days, visit_order
from pictale.errors import InputError
from pictale.io.cells import fold_value
from pictale.languages import language_code, language_name
from pictale.records import Recording, grouped

_OF_THE_PERSON = ("sex", "education")
_OF_THE_VISIT = (*_OF_THE_PERSON, "visit", "label", "age", "mmse", "site")
_Short = Annotated[str, StringConstraints(strip_whitespace=True, max_length=40)]


class Sitting(BaseModel):
    """Who is recorded, when, and in which language. No one is without having consented."""

    model_config = ConfigDict(frozen=True)
    participant: _Short
    visit: _Short = ""
    language: _Short
    """Its tag in the protocol."""
    consent: Literal["yes"]
    examiner: _Short = ""
    earlier: _Short = ""
    """What to call the participant's earlier visit, if it has no number or date yet."""
    bilingual: bool = False
    """Whether staff have said that this visit has a second language."""

    @property
    def code(self) -> str:
        return language_code(self.language)

    def among(self, recordings: Iterable[Recording]) -> list[Recording]:
        return visit_of(recordings, self.participant, self.visit)

    def add_to(self, draft: Draft, cells: Cells) -> None:
        """A row of this visit, with what other rows say of the person and the visit."""
        theirs = _of_person(draft.corpus.recordings, self.participant)
        own = self.among(theirs)
        self._require_language(own)
        for each in [] if own else self._unnumbered(theirs):
            draft.change(each.row, {"visit": self.earlier})
        known = {
            name: value
            for rows, names in ((theirs, _OF_THE_PERSON), (own, _OF_THE_VISIT))
            for each in rows
            for name, value in draft.cells(each.row).items()
            if name in names
        }
        given = self.model_dump(include={"participant", "visit", "consent", "examiner"})
        draft.add(given | known | dict(cells))

    def _require_language(self, own: Sequence[Recording]) -> None:
        begun = [each.language for each in own if each.language]
        if begun and self.code not in begun and not self.bilingual:
            raise InputError(
                f"This visit of {own[0].person} was begun in {language_name(begun[0])}: choose "
                "that language, or give another visit"
            )

    def _unnumbered(self, theirs: Sequence[Recording]) -> list[Recording]:
        if theirs and not self.visit:
            raise InputError(f"{theirs[0].person} has been here before: fill in Visit")
        rows = [each for each in theirs if not each.visit]
        if rows and (not self.earlier or _is_same(self.earlier, self.visit)):
            raise InputError(
                f"The earlier visit of {rows[0].person} needs a number or a date of its own. To "
                "go on with that visit, leave Visit empty"
            )
        return rows


@dataclass(frozen=True)
class PastVisit:
    visit: str
    languages: tuple[str, ...]
    recordings: int
    is_asked: bool
    """Whether it is the one that staff have typed."""


@dataclass(frozen=True)
class History:
    """It holds no diagnosis, since the participant may be looking on."""

    visits: tuple[PastVisit, ...]
    next: str


def history(recordings: Sequence[Recording], person: str, visit: str) -> History:
    theirs = sorted(_of_person(recordings, person), key=lambda each: each.visit_order)
    return History(
        tuple(
            PastVisit(
                name,
                tuple(dict.fromkeys(each.language for each in own if each.language)),
                len(own),
                _is_same(name, visit),
            )
            for name, own in grouped(theirs, lambda each: each.visit or "").items()
        ),
        _next_visit(recordings, theirs[-1] if theirs else None),
    )


def visit_of(recordings: Iterable[Recording], person: str, visit: str | None) -> list[Recording]:
    """The recordings of one visit, in whatever spelling it was typed."""
    return [x for x in _of_person(recordings, person) if _is_same(x.visit or "", visit or "")]


def _of_person(recordings: Iterable[Recording], person: str) -> list[Recording]:
    return [each for each in recordings if fold_value(each.person) == fold_value(person)]


def _is_same(visit: str, other: str) -> bool:
    """As the manifest's reader sees it, to which `01` and `1` are one."""
    with suppress(ValueError):
        return len(set(visit_order([{visit, other}]).values())) == 1
    return fold_value(visit) == fold_value(other)


def _next_visit(recordings: Sequence[Recording], last: Recording | None) -> str:
    """Today, where visits are dates. Otherwise the one that follows for others, or one more."""
    named = {each.visit: each.visit_order for each in recordings if each.visit}
    if named and days(named):
        return datetime.date.today().isoformat()
    planned = sorted(named, key=named.__getitem__)
    if last is None:
        people = grouped(recordings, lambda each: each.person).values()
        firsts = Counter(min(own, key=lambda x: x.visit_order).visit or "" for own in people)
        return max(firsts, key=lambda x: (firsts[x], -named.get(x, 0)), default="")
    order = last.visit_order if last.visit else named[planned[0]] if planned else 1
    latest = last.visit or next(iter(planned), "1")
    counted = re.sub(r"\d+", lambda n: f"{int(n[0]) + 1:0{len(n[0])}}", latest, count=1)
    is_a_count = re.fullmatch(r"(?i)(v|t|visit|wave|session)?[ _]?\d+", latest)
    return next((x for x in planned if named[x] > order), counted if is_a_count else "")
