"""How numbers and names are written, the same everywhere."""

import math
from collections.abc import Iterable

from pictale.evaluation.intervals import Score
from pictale.languages import language_name

UNKNOWN = "–"
NOT_A_DIAGNOSIS = "pictale is for research. Nothing here is a diagnosis."
SYNTHETIC = (
    "The data is synthetic: invented people with machine-made voices. "
    "The score says nothing about MCI."
)
WARNINGS_FILE = "tables/warnings.csv gives the rows that these warnings are about."

DIAGNOSES = {
    "MCI": "mild cognitive impairment",
    "AD": "Alzheimer's disease",
    "PD": "Parkinson's disease",
    **dict.fromkeys(["NC", "CN"], "normal cognition"),
    "HC": "a healthy control",
}

_SEXES = {"F": "Female", "M": "Male"}
_NAMES = {
    "mmse": "MMSE",
    "moca": "MoCA",
    **{name: name.upper() for name in ("bmi", "cdr", "gds", "faq", "npi", "ace", "apoe", "iq")},
    "background": "background sound",
    "duration": "recording length",
    "signal_to_noise": "the signal-to-noise ratio",
    "bandwidth": "the sound's bandwidth",
    "clipping": "clipping",
    "interviewer_share": "the interviewer's share of the talk",
}


def number(value: float | None, form: str = ".2f") -> str:
    return UNKNOWN if value is None or math.isnan(value) else f"{value:z{form}}".replace("-", "−")


def percent(value: float) -> str:
    """Rounded as `number` rounds it, so that 0.93 is not 92% beside it."""
    return number(round(value, 2), ".0%")


def signed(value: float, digits: int = 2) -> str:
    return f"{'+' if round(value, digits) >= 0 else ''}{number(value, f'.{digits}f')}"


def probability(value: float | None) -> str:
    """Never 0% or 100%, since no model is that sure."""
    if value is not None and not 0.005 <= value <= 0.995:
        return "under 1%" if value < 0.5 else "over 99%"
    return number(value, ".0%")


def measure(value: float) -> str:
    """With as many decimals as its size calls for."""
    return number(value, ".0f" if abs(value) >= 20 else ".1f" if abs(value) >= 5 else ".2f")


def significant(value: float) -> str:
    """To three digits, whatever its size."""
    return number(value, ".0f" if 999.5 <= abs(value) < 1e7 else "#.3g").rstrip(".")


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else number(value, ".3f" if value < 0.1 else ".2f")


def interval(score: Score, form: str = ".2f") -> str:
    """Such as `0.62 to 0.79`, or nothing where there is no interval."""
    return (
        "" if math.isnan(score.low) else f"{number(score.low, form)} to {number(score.high, form)}"
    )


def scored(score: Score, form: str = ".2f", *, explained: bool = False) -> str:
    """Such as `0.71 (0.62 to 0.79)`."""
    ends = interval(score, form)
    bracket = f" ({'95% interval ' if explained else ''}{ends})" if ends else ""
    return number(score.value, form) + bracket


def listed(items: Iterable[str]) -> str:
    *most, last = [*items] or [""]
    return f"{', '.join(most)} and {last}" if most else last


def column_name(column: str) -> str:
    return _NAMES.get(column, " ".join(column.replace("_", " ").split()))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def group_name(column: str, value: str | None) -> str:
    """What a value of a column is called, such as `Mandarin` for the language `zh`."""
    if value is None:
        return "not known"
    if column == "language":
        return language_name(value)
    return _SEXES.get(value, value) if column == "sex" else value


def clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{int(seconds % 60):02}"
