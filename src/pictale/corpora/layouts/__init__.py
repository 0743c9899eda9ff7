"""One small reader for each of the field's corpora.

Each takes a folder and gives rows with a manifest's columns, or none if the folder is not its own.
"""

from collections.abc import Callable
from pathlib import Path

from pictale.corpora.layouts import taukadial
from pictale.corpora.sheets import Row

LAYOUTS: dict[str, Callable[[Path], list[Row]]] = {
    "TAUKADIAL": taukadial.read,
}
