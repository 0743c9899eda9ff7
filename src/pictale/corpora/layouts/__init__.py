"""One small reader for each of the field's corpora.

Each takes a folder and gives rows with a manifest's columns, or none if the folder is not its own.
"""

from collections.abc import Callable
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
