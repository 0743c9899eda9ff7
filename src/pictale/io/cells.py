"""Makes sense of what people type into cells. A value that makes none is a `ValueError`."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

_PLAIN = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., '’])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?")
_CLOCK = re.compile(r"(?:(\d{1,3}):(?=[0-5]?\d:))?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")
_USUAL_LABELS = {label.lower(): label for label in ("MCI", "AD", "PD", "NC", "HC", "CN", "Control")}
YES_OR_NO = frozenset({"yes", "no", "y", "n", "true", "false", "0", "1", "是", "否"})
_SEXES = {
    **dict.fromkeys(["f", "female", "woman", "w", "女", "女性"], "F"),
    **dict.fromkeys(["m", "male", "man", "男", "男性"], "M"),
}
_WHOLE = re.compile(r"^(-?\d+)[.,]0{1,2}$")


@dataclass(frozen=True)
class Numbers:
    """How one table writes its numbers. `1,234` is read only if the others show what it means."""

    decimal_marks: frozenset[str]

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        marks: set[str] = set()
        for cell in map(_folded, cells):
            plain, grouped = _PLAIN.fullmatch(cell), _GROUPED.fullmatch(cell)
            if plain and not grouped:
                marks.update(mark for mark in ".," if mark in cell)
            elif grouped and grouped[2]:
                marks.add(grouped[2])
        return cls(frozenset(marks))

    def read(self, cell: str) -> float:
        text = _folded(cell)
        plain, grouped = _PLAIN.fullmatch(text), _GROUPED.fullmatch(text)
        if grouped and not (plain and self._is_decimal(grouped[1])):
            text = text.replace(grouped[1], "")
        if not (plain or grouped) or not math.isfinite(number := float(text.replace(",", "."))):
            raise ValueError("is not a number")
        return number

    def seconds(self, cell: str) -> float:
        """A time, in seconds or as `m:ss` or `h:mm:ss`."""
        if clock := _CLOCK.fullmatch(fold(cell)):
            hours, minutes, seconds = clock.groups("0")
            return int(hours) * 3600 + int(minutes) * 60 + float(seconds.replace(",", "."))
        if ":" in cell or cell.startswith("-"):
            raise ValueError("is not a time: give seconds or m:ss")
        return self.read(cell)

    def _is_decimal(self, mark: str) -> bool:
        if len(self.decimal_marks) == 1:
            return mark in self.decimal_marks
        if mark == "." and not self.decimal_marks:
            return True
        raise ValueError(
            "could have decimals or thousands: write every number with a decimal point, and "
            "with nothing between the thousands"
        )


def label(cell: str) -> str:
    return _USUAL_LABELS.get(fold(cell).rstrip("."), cell)


def is_usual_label(cell: str) -> bool:
    return label(cell) in _USUAL_LABELS.values()


def sex(cell: str) -> str:
    return _SEXES.get(fold(cell).rstrip("."), cell)


def one_spelling(values: Iterable[str]) -> dict[str, str]:
    """For each value, the commonest of those that differ only in case, spaces or a `.0`."""
    counts = Counter(values)
    chosen: dict[str, str] = {}
    for value in sorted(counts, key=lambda each: (-counts[each], each)):
        chosen.setdefault(fold_value(value), " ".join(value.split()))
    return {value: chosen[fold_value(value)] for value in counts}


def _folded(cell: str) -> str:
    return cell.lower() if cell.isascii() else fold(cell).replace("−", "-")


def fold(text: str) -> str:
    """What is the same in two spellings that differ only in case, width or spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def fold_value(text: str) -> str:
    """As `fold`, for a cell. Programs write a whole number as `1` or as `1.0`."""
    return _WHOLE.sub(r"\1", fold(text))


def words_in(name: str) -> str:
    """A column's name as plain words: `Age (years)` and `age_years` are both `age years`."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", fold(name)))
