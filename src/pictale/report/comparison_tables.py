"""The tables of a comparison. Each shows its surest rows, and a CSV file has them all."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pictale.arrays import Floats
from pictale.comparison.models import LEVEL
from pictale.comparison.reliability import RELIABLE, second_less_first
from pictale.comparison.sample import FEWEST
from pictale.comparison.study import Comparison
from pictale.evaluation.intervals import Score
from pictale.report.comparison_text import title_of
from pictale.report.table import Entry, ReportTable
from pictale.report.tables import flow_table, population_table
from pictale.report.wording import UNKNOWN, capitalised, column_name, p_value, percent, significant

MOST_ROWS, _FEWEST_ROWS = 60, 10


def tables(comparison: Comparison) -> dict[str, ReportTable]:
    """By file name. A table with nothing to show is left out."""
    every = {
        "population": population_table(comparison.population),
        "flow": flow_table(comparison.flow),
        "groups": _groups(comparison),
        "correlations": _correlations(comparison),
        "change": _changes(comparison),
        "retest": _retest(comparison),
        "pictures": _pictures(comparison),
    }
    return {name: table for name, table in every.items() if table}


def surest[T](rows: Iterable[T], fewest: int = _FEWEST_ROWS, most: int = MOST_ROWS) -> list[T]:
    """The clear findings, and then the nearest to being one, up to `fewest`."""
    tests: Iterable[Any] = rows
    ranked = sorted((each for each in tests if not np.isnan(each.p)), key=lambda each: each.p)
    return ranked[: min(max(sum(each.q < LEVEL for each in ranked), fewest), most)]


def _of_tests(
    header: Sequence[str], tests: Sequence[Any], rows: Iterable[Sequence[Entry]]
) -> ReportTable:
    unclear = frozenset(row for row, each in enumerate(tests) if not each.q < LEVEL)
    whole = [(*row, p_value(x.p), p_value(x.q)) for row, x in zip(rows, tests, strict=True)]
    return ReportTable((*header, "p", "q"), whole, quiet=unclear)


def _groups(comparison: Comparison) -> ReportTable:
    shown = sorted(surest(comparison.groups), key=lambda x: comparison.sample.groups.index(x.group))
    rows = (
        (
            title_of(comparison, x.measure),
            x.group,
            f"{significant(x.mean)} ({significant(x.sd)})",
            f"{significant(x.reference_mean)} ({significant(x.reference_sd)})",
            Score(x.effect, x.low, x.high),
        )
        for x in shown
    )
    return _of_tests(
        ("Measure", "Group", "Mean (SD)", f"{comparison.sample.groups[0]}: mean (SD)", "Effect"),
        shown,
        rows,
    )


def _correlations(comparison: Comparison) -> ReportTable:
    shown = surest(comparison.correlations)
    rows = (
        (
            title_of(comparison, x.measure),
            capitalised(column_name(x.score)),
            x.people,
            Score(x.r, x.low, x.high),
        )
        for x in shown
    )
    return _of_tests(("Measure", "Score", "People", "r"), shown, rows)


def _changes(comparison: Comparison) -> ReportTable:
    def bracketed(value: float, low: float, high: float) -> str:
        return (
            UNKNOWN
            if np.isnan(value)
            else f"{significant(value)} ({significant(low)} to {significant(high)})"
        )

    reference, unit = comparison.sample.groups[0], comparison.sample.time_unit
    shown = (
        surest(comparison.changes)
        or sorted(comparison.changes, key=lambda x: x.change_p)[:MOST_ROWS]
    )
    rows = (
        (
            title_of(comparison, x.measure),
            x.group,
            bracketed(x.change, x.change_low, x.change_high),
            bracketed(x.difference, x.low, x.high),
        )
        for x in shown
    )
    return _of_tests(
        ("Measure", "Group", f"Change a {unit}", f"Less that of {reference}"), shown, rows
    )


def _retest(comparison: Comparison) -> ReportTable:
    sample = comparison.sample
    groups = sample.group[sample.order == 0]

    def beyond(indices: Floats) -> str:
        known = indices[~np.isnan(indices)]
        shares = (float(np.mean(sign * known > RELIABLE)) for sign in (-1, 1))
        return " / ".join(map(percent, shares)) if len(known) >= FEWEST else UNKNOWN

    rows: list[tuple[Entry, ...]] = [
        (
            title_of(comparison, x.measure),
            Score(x.icc, x.low, x.high),
            f"{significant(x.usual_change)} ± {significant(x.reliable_change)}",
            *(beyond(indices[groups == n]) for n in range(len(sample.groups))),
        )
        for x in sorted(comparison.retest, key=lambda each: -each.icc)[:MOST_ROWS]
        for indices in [x.index(second_less_first(sample, sample.measures.index(x.measure)))]
    ]
    return ReportTable(
        ("Measure", "ICC", "Usual change", *(f"{x}: fell / rose" for x in sample.groups)), rows
    )


def _pictures(comparison: Comparison) -> ReportTable:
    shown = sorted(comparison.pictures, key=lambda each: -each.icc)[:MOST_ROWS]
    return ReportTable(
        ("Measure", "People", "ICC"),
        [(title_of(comparison, x.measure), x.people, Score(x.icc, x.low, x.high)) for x in shown],
    )
