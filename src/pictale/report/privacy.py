"""Keeps names and paths off the pages that people send on, and in files of their own."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from pictale.io.cells import YES_OR_NO, fold_value, words_in
from pictale.io.results import to_csv
from pictale.model.provenance import Provenance
from pictale.records import Exclusion
from pictale.report.wording import capitalised, clock, group_name
from pictale.spans import Flag

_OF_THINGS = re.compile(
    r"(.* )?(language|sex|picture|site|centre|center|clinic|hospital|country|region"
    r"|room|set|arm|batch|cohort|dialect|handedness|apoe|genotype)"
)
"""The columns whose values name no person. Any other may: a nurse, a rater, someone's phone."""


def public_values(column: str, values: Collection[str]) -> list[str]:
    """What a page calls each group of a column."""
    are_plain = all(fold_value(each) in YES_OR_NO for each in values)
    if are_plain or _OF_THINGS.fullmatch(words_in(column)):
        return [group_name(column, each) for each in values]
    return [f"no. {number}" for number in range(1, len(values) + 1)]


def public_notes(provenance: Provenance) -> list[str]:
    """The notes, and the gist of the warnings."""
    gists = Counter(each.gist or "a file has a fault" for each in provenance.warnings)
    lines = [capitalised(x) + (f" ({n:,} times)." if n > 1 else ".") for x, n in gists.items()]
    return [*provenance.notes, *lines]


def named_files(
    provenance: Provenance,
    excluded: Sequence[Exclusion],
    flags: Mapping[str, Sequence[Flag]] | None = None,
) -> dict[str, str]:
    """The tables that name recordings, by file name. One with no row is left out."""
    tables: dict[str, tuple[Sequence[str], Sequence[Sequence[str]]]] = {
        "excluded": (("Recording", "Reason"), [(x.recording, x.reason) for x in excluded]),
        "warnings": (("Where", "Warning"), [(x.where, x.message) for x in provenance.warnings]),
        "flags": (
            ("Recording", "Flag", "Time"),
            [
                (name, flag.kind.replace("_", " "), f"{clock(flag.start)} to {clock(flag.end)}")
                for name, own in (flags or {}).items()
                for flag in own
            ],
        ),
    }
    return {f"tables/{name}.csv": to_csv(*each) for name, each in tables.items() if each[1]}
