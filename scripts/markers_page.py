"""Writes the tables of measures in the docs, from the measures' own descriptions."""

import re
from pathlib import Path

from pictale.extractors.registry import find_extractor

DOCS = Path(__file__).resolve().parents[1] / "docs"
PAGES = [DOCS / name for name in ("markers.md", "content-units.md", "discourse.md")]
HEADER = "| Column | Marker | Unit | Meaning |\n|---|---|---|---|\n"
TABLE = re.compile(re.escape(HEADER) + r"\| `(\w+)\..*\n(?:\|.*\n)*")


def with_tables(page: str) -> str:
    """The page, with today's rows in each table. Its first row says whose they are."""

    def table(match: re.Match[str]) -> str:
        markers = find_extractor(match[1]).markers
        return HEADER + "".join(
            f"| `{x.name}` | {x.title} | {x.unit} | {x.meaning} |\n" for x in markers
        )

    return TABLE.sub(table, page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(with_tables(path.read_text(encoding="utf-8")), encoding="utf-8")
