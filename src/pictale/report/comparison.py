"""The files of a comparison."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pictale.comparison.reliability import second_less_first
from pictale.comparison.study import Comparison
from pictale.io.results import Cell, rows_to_csv, to_csv
from pictale.report.comparison_figures import figures
from pictale.report.comparison_tables import tables
from pictale.report.comparison_text import adjusted_for, methods, summary
from pictale.report.pages import render
from pictale.report.paper import paper_files
from pictale.report.privacy import named_files, public_notes


def comparison_files(comparison: Comparison) -> dict[str, str | bytes]:
    """By name. The report comes last."""
    all_tables, all_figures, made = tables(comparison), figures(comparison), comparison.provenance
    results: dict[str, Sequence[Any]] = {
        "correlations": comparison.correlations,
        "change": comparison.changes,
        "retest": comparison.retest,
        "pictures": comparison.pictures,
    }
    page = render(
        "comparison.html",
        comparison=comparison,
        provenance=made,
        summary=summary(comparison),
        notes=public_notes(made),
        methods=methods(comparison),
        adjusted_for=adjusted_for(comparison),
        tables=all_tables,
        figures=all_figures,
    )
    return {
        "groups.csv": to_csv(comparison.header, (row.values() for row in comparison.table_rows())),
        **{f"{name}.csv": rows_to_csv(map(vars, rows)) for name, rows in results.items() if rows},
        "visits.csv": rows_to_csv(_visits(comparison)),
        **(
            {"reliable_change.csv": rows_to_csv(_reliable_changes(comparison))}
            if comparison.retest
            else {}
        ),
        **named_files(made, comparison.excluded),
        **paper_files(all_tables, made.is_synthetic),
        **{f"figures/{name}.svg": figure for name, figure in all_figures.items()},
        "report.html": page,
    }


def _visits(comparison: Comparison) -> Iterator[dict[str, Cell]]:
    sample = comparison.sample
    matrix = np.column_stack(list(map(sample.values, range(len(sample.measures)))))
    for each, time, values in zip(
        comparison.visits, sample.time.tolist(), matrix.tolist(), strict=True
    ):
        who = {"participant": each.person, "visit": each.visit, "group": each.label}
        yield {
            **who,
            f"{sample.time_unit}s": time,
            **dict(zip(sample.measures, values, strict=True)),
        }


def _reliable_changes(comparison: Comparison) -> Iterator[dict[str, Cell]]:
    sample = comparison.sample
    indices = {
        x.measure: x.index(second_less_first(sample, sample.measures.index(x.measure))).tolist()
        for x in comparison.retest
    }
    for visit in np.flatnonzero(sample.order == 1):
        each, person = comparison.visits[visit], sample.person[visit]
        yield {
            "participant": each.person,
            "group": each.label,
            **{name: own[person] for name, own in indices.items()},
        }
