"""When two things that people typed are the same."""

import re
import unicodedata

_WHOLE = re.compile(r"^(-?\d+)[.,]0{1,2}$")


def fold(text: str) -> str:
    """What is the same in two spellings that differ only in case, width or spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def fold_value(text: str) -> str:
    """As `fold`, for a cell. Programs write a whole number as `1` or as `1.0`."""
    return _WHOLE.sub(r"\1", fold(text))


def words_in(name: str) -> str:
    """A column's name as plain words: `Age (years)` and `age_years` are both `age years`."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", fold(name)))
