"""What the study's own columns hold: groups or numbers, or else nothing that could be audited."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import PurePath
from statistics import median
from typing import Literal

from pictale import audio
from pictale.corpora.visits import days
from pictale.io import cells, transcripts
from pictale.io.cells import fold_value, words_in
from pictale.records import Recording

Kind = Literal[
    "groups",
    "numbers",
    "dates",
    "a clinical score",
    "the label in other words",
    "file names",
    "identifiers or free text",
]

ALWAYS_GROUPS = ("site", "device", "examiner")
_INSTRUMENT = re.compile(
    r"\b(mmse|mo ?ca|adas|updrs|ravlt|cvlt|hvlt|rbans|cerad|slums|cdr)"
    r"|\b(ace|acer|faq|gds|npi|bnt|tmt|wms|wais|phq|hads|bdi|i?adl|fab|tics|casi|drs|mini cog)\b"
)
_OTHER_SCORE = re.compile(r"(?!.*(audio|sound|noise|quality|hearing|recording)).*\bscore\b.*")
_CODE = re.compile(r"(.* )?(id|no|number|code|mrn|uid|guid|index|row)")
_DIAGNOSIS = re.compile(r"\b(diagnosis|diagnoses|dx|label)\b|诊断|診斷")
_LIKE_A_LABEL = re.compile(
    r"\b(group|class|level|grade|stage|status|category|condition|severity|subtype|onset|outcome"
    r"|target|y|case|patient|control|healthy|normal|impaired|impairment|dementia)\b"
)
_FILE_ENDINGS = {*audio.ENDINGS, *transcripts.ENDINGS, ".png", ".jpg", ".pdf", ".docx", ".rttm"}
_OUT_OF = re.compile(r"(?<=\d) ?/ ?(30|100)$")
_MOSTLY = 0.8
_FEWEST_SERIALS, _CROWDED = 8, 20


def column_kinds(recordings: Sequence[Recording]) -> dict[str, Kind]:
    """Of `site`, `device`, `examiner` and the study's own columns."""
    names = sorted({name for each in recordings for name in each.details})
    return {name: _kind(name, recordings) for name in names}


def numbers_in(recordings: Sequence[Recording], name: str) -> list[float | None]:
    """A column of numbers, or of dates as days. A cell that is neither counts as missing."""
    column = [each.details.get(name, "") for each in recordings]
    filled = set(filter(None, column))
    values = _numbers(filled) or days(filled)
    return [values.get(cell) for cell in column]


def names_an_instrument(name: str) -> bool:
    """Whether a column is named after a clinical test or scale."""
    return _INSTRUMENT.search(words_in(name)) is not None


def are_serial_numbers(values: Collection[float]) -> bool:
    """Whole numbers that crowd together and yet never repeat, as no measurement does."""
    if len(values) < _FEWEST_SERIALS or len({int(each) for each in values}) < len(values):
        return False
    step = median(after - before for before, after in pairwise(sorted(values)))
    is_crowded = step == 1 or len(values) >= _CROWDED * step
    return is_crowded and all(each % 1 == 0 for each in values)


def _kind(name: str, recordings: Sequence[Recording]) -> Kind:
    owned = {(each.person, each.details[name]) for each in recordings if name in each.details}
    filled = {cell for _, cell in owned}
    if name in ALWAYS_GROUPS:
        return "groups"
    if names_an_instrument(name) or _OTHER_SCORE.fullmatch(words_in(name)):
        return "a clinical score"
    if _restates_label(name, recordings):
        return "the label in other words"
    if sum(PurePath(cell).suffix.lower() in _FILE_ENDINGS for cell in filled) > len(filled) / 2:
        return "file names"
    if len(filled) <= 2:
        return "groups"
    numbers = _numbers(filled)
    if numbers and not _CODE.fullmatch(words_in(name)):
        are_serial = are_serial_numbers([numbers[cell] for _, cell in owned if cell in numbers])
        return "identifiers or free text" if are_serial else "numbers"
    if not numbers and days(filled):
        return "dates"
    return "identifiers or free text" if len(filled) > len(owned) / 2 else "groups"


def _numbers(filled: Collection[str]) -> dict[str, float]:
    """The cells that are numbers, if most are."""
    style, values = cells.Numbers.of(filled), {}
    for cell in filled:
        with suppress(ValueError):
            values[cell] = style.read(_OUT_OF.sub("", cell))
    return values if len(values) >= _MOSTLY * len(filled) else {}


def _restates_label(name: str, recordings: Sequence[Recording]) -> bool:
    """A perfect confound follows the label too, so the name or the cells must speak of it."""
    pairs = {(fold_value(r.details.get(name, "")), fold_value(r.label or "")) for r in recordings}
    pairs = {(cell, label) for cell, label in pairs if label}
    filled, labels = {cell for cell, _ in pairs}, {label for _, label in pairs}
    words = words_in(name)
    follows = min(len(filled), len(labels)) > 1 and len(pairs) in (len(filled), len(labels))
    is_diagnosis, holds_labels = _DIAGNOSIS.search(words), any(map(cells.is_usual_label, filled))
    speaks_of_it = (
        is_diagnosis
        or holds_labels
        or _LIKE_A_LABEL.search(words)
        or any(label.isalpha() and label in words.split() for label in labels)
        or any(map(_LIKE_A_LABEL.fullmatch, filled))
        or all(cell and (cell in label or label in cell) for cell, label in pairs)
    )
    return bool((is_diagnosis and holds_labels) or (follows and speaks_of_it))
