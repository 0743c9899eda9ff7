"""What staff fill in after a visit, or mend."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from pictale.errors import InputError
from pictale.io.cells import fold_value, is_usual_label
from pictale.records import Recording, grouped
from pictale.web.folder import ConflictError, StudyFolder, key_of
from pictale.web.sittings import visit_of

Detail = Literal[
    "participant", "visit", "label", "sex", "age", "education", "mmse", "examiner", "device"
]
_CHANGED = "Nothing was saved, since this visit was changed elsewhere in the meantime"


@dataclass(frozen=True)
class Change:
    was: str
    now: str
    is_new: bool = False
    """Whether staff have said that it is a diagnosis that the study does not have yet."""


Undo = dict[str, dict[Detail, Change]]
"""By recording, the changes that take an edit back."""


def details_of(recordings: Sequence[Recording]) -> dict[Detail, str]:
    def first(name: Detail) -> str:
        values = (getattr(each, name, each.details.get(name)) for each in recordings)
        value = next((each for each in values if each is not None), "")
        return value if isinstance(value, str) else f"{value:g}"

    return {name: first(name) for name in get_args(Detail)}


def change(folder: StudyFolder, key: str, changes: Mapping[Detail, Change]) -> Undo:
    """Fill in every row of the visit that a recording belongs to."""
    with folder.editing() as draft:
        one = folder.recording(key)
        own = visit_of(draft.corpus.recordings, one.person, one.visit)
        details = details_of(own)
        if any(details[name] != each.was for name, each in changes.items()):
            raise ConflictError(f"{_CHANGED}. Close this form and open it again")
        _require_sense(changes, {each.label for each in draft.corpus.recordings if each.label})
        for each in own:
            draft.change(each.row, {name: x.now.strip() for name, x in changes.items()})
        rows, after = {each.row for each in own}, draft.checked().recordings
        if any(each.row in rows and not each.participant for each in after):
            raise InputError(
                "Nothing was saved, since that participant would be read as an empty cell"
            )
        if one.participant:  # Files that are no one's yet are put into visits in just this way.
            _require_one_visit(rows, after)
        return {
            key_of(each): {
                name: Change(details_of([each])[name], draft.cells(each.row).get(name, ""))
                for name in changes
            }
            for each in after
            if each.row in rows
        }


def undo(folder: StudyFolder, changes: Undo) -> None:
    with folder.editing() as draft:
        for key, own in changes.items():
            recording = folder.recording(key)
            if any(details_of([recording])[name] != each.was for name, each in own.items()):
                raise ConflictError(_CHANGED)
            draft.change(recording.row, {name: each.now for name, each in own.items()})


def _require_sense(changes: Mapping[Detail, Change], labels: set[str]) -> None:
    mmse = fold_value(changes["mmse"].now) if "mmse" in changes else ""
    if mmse and not mmse.removesuffix("/30").isdecimal():
        raise InputError(f"Nothing was saved, since the MMSE '{mmse}' is no whole number")
    label = changes.get("label", Change("", ""))
    text, known = fold_value(label.now), set(map(fold_value, labels))
    if not text or text in known or is_usual_label(text):
        return
    if not any(map(str.isalpha, text)) and any(any(map(str.isalpha, x)) for x in known):
        raise InputError(f"Nothing was saved, since '{label.now}' is a number, and no diagnosis")
    if not label.is_new:
        raise InputError(f"Nothing was saved, since the study has no diagnosis '{label.now}'")


def _require_one_visit(rows: Container[int], after: Sequence[Recording]) -> None:
    """The rows must stay a visit of their own, or they could not be told from others again."""
    for first, *others in grouped(after, lambda each: (each.person, each.visit)).values():
        if any((each.row in rows) != (first.row in rows) for each in others):
            which = f"a visit {first.visit}" if first.visit else "a visit"
            raise InputError(
                f"Nothing was saved, since {first.person} already has {which}, and the two would "
                "become one. Give another participant or another visit, or change that one first"
            )
