"""Writes the table of docs/markers.md from the markers' own descriptions."""

import re
from pathlib import Path

from pictale.extractors.markers.catalogue import CONTENT_MARKER, MARKERS

PAGE = Path(__file__).resolve().parents[1] / "docs" / "markers.md"
HEADER = "| Column | Marker | Unit | Meaning |\n|---|---|---|---|\n"


def with_table(page: str) -> str:
    """The page, with today's rows under the table's header."""
    rows = "".join(
        f"| `{marker.name}` | {marker.title} | {marker.unit} | {marker.meaning} |\n"
        for marker in (*MARKERS, CONTENT_MARKER)
    )
    before, after = re.split(re.escape(HEADER) + r"(?:\|.*\n)*", page)
    return before + HEADER + rows + after


if __name__ == "__main__":
    PAGE.write_text(with_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
