"""Speaker times as ADReSSo gives them: `speaker`, `begin` and `end` in milliseconds."""

from pathlib import Path

from pictale.errors import InputError
from pictale.io.cells import Numbers
from pictale.io.sheets import read_sheet
from pictale.spans import Span

_COLUMNS = ("speaker", "begin", "end")


def interviewer_spans(path: Path) -> tuple[Span, ...]:
    """When someone other than `PAR` speaks."""
    rows = read_sheet(path, _COLUMNS).rows
    if not any(row.cells.get("speaker", "").upper() == "PAR" for row in rows):
        raise InputError("has no row whose speaker is PAR", path)
    numbers = Numbers(frozenset("."))
    spans, latest = [], 0.0
    for row in rows:
        is_participant = row.cells.get("speaker", "").upper() == "PAR"
        try:
            begin, end = (numbers.read(row.cells.get(key, "")) / 1000 for key in ("begin", "end"))
        except ValueError:
            raise InputError(f"{row.origin}: begin and end must be milliseconds") from None
        latest = max(latest, end)
        if begin < end and not is_participant:
            spans.append(Span(begin, end))
    if latest < 1:
        raise InputError("ends within a second: its times must be milliseconds", path)
    return tuple(sorted(spans, key=lambda span: span.start))
