"""The usual headers of a clinic's spreadsheet, and the manifest's columns that they stand for."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from pictale.corpora.files import Locator
from pictale.corpora.rows import COLUMNS
from pictale.corpora.visits import is_visit
from pictale.errors import InputError
from pictale.io import cells
from pictale.io.cells import fold, fold_value, words_in
from pictale.io.sheets import Sheet
from pictale.languages import language_code
from pictale.records import Corpus

_ID, _YEARS = " ?(id|no|number|code)", "( ?(in )?(years?|yrs?|y|岁|歲|年))?"
_ROW_ID = "(record ?)?id"
# For each column, its headers as plain words, from the surest to the least sure.
_USUAL = {
    "path": ["(audio|sound|wav|file) ?(file)? ?(name|path)?|recording (file|path)"],
    "transcript": ["transcript(ion)? ?(file)? ?(name|path)?"],
    "transcript_speaker": ["transcript speaker|participant speaker"],
    "examiner_sample": ["(examiner|interviewer)( s)?( voice)? sample|examiner voice"],
    "examiner": [f"(examiner|interviewer)({_ID}| name)?|主[试試]"],
    "participant": [
        f"participant{_ID}",
        f"(subject|subj|patient|person|speaker)({_ID})?|pid|ptid|study ?id|受[试試]者(编号|編號)?",
        _ROW_ID,
    ],
    "label": ["(clinical )?diagnosis|dx|diagnostic group|诊断|診斷", "group|class|组别|組別"],
    "visit": [f"visit{_ID}|(redcap )?event name", "time ?point|wave"],
    "picture": [f"picture{_ID}"],
    "language": ["lang|语言|語言"],
    "sex": ["(sex|gender)( at birth| [mf] [mf])?|性别|性別"],
    "age": [f"(age|年龄|年齡)( ?at ?(visit|recording|test|testing|assessment))?{_YEARS}"],
    "education": [f"((years?|yrs?) (of )?)?(education|educ?|schooling|受?教育年限){_YEARS}"],
    "mmse": ["(total )?mmse ?(total)? ?(score)?( 0)?( 30)?"],
}


class _Known:
    """Every header that names a manifest's column, in whatever words."""

    def __contains__(self, header: object) -> bool:
        return header in COLUMNS or any(usual_for(str(header)))


KNOWN = _Known()


def usual_for(header: str) -> Iterator[str]:
    """The manifest's columns that a header may stand for."""
    return (name for name, usual in _USUAL.items() if any(_fits(each, header) for each in usual))


def under_usual_names(sheet: Sheet, taken: Collection[str] = ()) -> Sheet:
    """The sheet with `Gender` as `sex`, and so on, unless the name or the header is `taken`.

    A header stands for a column only if it has no rival, and if its cells suit that column.
    """
    names: dict[str, str] = {}
    for name, usual in _USUAL.items():
        for pattern in () if name in sheet.columns or name in taken else usual:
            keys = [key for key in sheet.columns if key not in taken and _fits(pattern, key)]
            if found := [key for key in keys if _suits(name, key, sheet)]:
                names |= {} if found[1:] else {found[0]: name}
                break
    if not names:
        return sheet
    rows = (replace(r, cells={names.get(k, k): v for k, v in r.cells.items()}) for r in sheet.rows)
    columns = {names.get(key, key): header for key, header in sheet.columns.items()}
    return replace(sheet, columns=columns, rows=tuple(rows))


def _fits(pattern: str, header: str) -> bool:
    return re.fullmatch(pattern, words_in(header)) is not None


def _suits(name: str, key: str, sheet: Sheet) -> bool:
    filled = [row.cells[key] for row in sheet.rows if key in row.cells]
    match name:
        case "path" | "transcript":
            files = Locator(sheet.path.parent)
            return any(files.holds(cell) for cell in filled[:20])
        case "participant" if _fits(_ROW_ID, key):
            # It may number the rows, and one person's rows would then pass for several people.
            has_events = any("event name" in words_in(each) for each in sheet.columns)
            return has_events or len(set(filled)) < len(filled)
        case "participant":
            return not filled or not all(fold_value(cell) in cells.YES_OR_NO for cell in filled)
        case "label" if _fits(_USUAL["label"][1], key):
            return any(map(cells.is_usual_label, filled))
        case "visit":
            return _mostly(is_visit, filled)
        case "language":
            return _mostly(_is_language, filled)
        case "age" | "education" | "mmse":
            return _mostly(lambda cell: re.fullmatch(r"[\d.,/]+", cell) is not None, filled)
    return True


def _mostly(suits: Callable[[str], bool], filled: Sequence[str]) -> bool:
    return 2 * sum(map(suits, filled)) >= len(filled)


def _is_language(cell: str) -> bool:
    with suppress(InputError):
        return bool(language_code(cell))
    return False


def column_named(corpus: Corpus, header: str) -> str:
    """What a column was read as, whether the user calls it so or by its own header."""
    return next(
        (name for name, x in corpus.headers.items() if fold(x) == fold(header)), fold(header)
    )
