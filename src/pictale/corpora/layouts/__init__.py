"""One small reader for each of the field's corpora.

Each takes a folder and gives rows with a manifest's columns, or none if the folder is not its own.
"""

from collections.abc import Callable, Collection
from pathlib import Path

from pictale.corpora.layouts import adress, dementiabank, ncmmsc, process, taukadial
from pictale.corpora.layouts.parts import Entries

LAYOUTS: dict[str, Callable[[Path], Entries]] = {
    "TAUKADIAL": taukadial.read,
    "ADReSS": adress.read_2020,
    "ADReSSo": adress.read_2021,
    "ADReSS-M": adress.read_2023,
    "PROCESS": process.read,
    "Pitt": dementiabank.read_pitt,
    "Delaware": dementiabank.read_delaware,
    "NCMMSC": ncmmsc.read,
}

_SAME_ENGLISH_SPEAKERS = ({"Pitt", "ADReSS", "ADReSSo", "ADReSS-M"}, {"Delaware", "TAUKADIAL"})
"""The challenges took their English recordings from DementiaBank, renamed and reprocessed."""


def share_people(one: str | None, other: str, languages: Collection[str | None]) -> bool:
    """Whether two corpora are known or thought to hold the same speakers of some `languages`."""
    are_related = one != other and any({one, other} <= each for each in _SAME_ENGLISH_SPEAKERS)
    return are_related and "en" in languages
