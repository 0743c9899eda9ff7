"""The files of an ablation: its page, its CSV, and its tables and figures for a paper."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import partial
from typing import Any

from matplotlib.axes import Axes

from pictale.errors import counted
from pictale.evaluation.ablation import EVERYONE, UNITS, Ablation, AblationRow, Embedding, Unit
from pictale.evaluation.intervals import Score
from pictale.evaluation.paper import TABLES, TableName
from pictale.io.results import rows_to_csv
from pictale.report.drawing import ACCENT, MUTED, svg
from pictale.report.methods import protocol
from pictale.report.pages import render
from pictale.report.paper import latex, paper_files
from pictale.report.privacy import named_files, public_notes
from pictale.report.table import Entry, ReportTable
from pictale.report.wording import UNKNOWN, group_name, listed, number, scored, signed

_METRICS = {"uar": "UAR", "f1": "F1"}
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_MARKERS = "os^Dv"
_IDEAS = {
    "CL": "The contrastive loss on pictures (CL)",
    "IE": "The picture's embedding (IE)",
    "PoE": "The product of experts, in place of concatenation (PoE),",
}
_PERCENT = ".1f"


def ablation_files(ablation: Ablation) -> dict[str, str]:
    """By name. The page comes last."""
    tables = {
        f"{name}-{metric}-by-{unit}": _scores(ablation, rows, unit, metric)
        for name in TABLES
        if (rows := _rows(ablation, name))
        for unit in UNITS
        for metric in _METRICS
    }
    if ablation.gaps:
        tables["gaps"] = _gaps(ablation)
    figures = dict(_figures(ablation))
    page = render(
        "ablation.html",
        ablation=ablation,
        provenance=ablation.provenance,
        protocol=protocol(ablation.splits),
        headline=headline(ablation),
        ideas=list(_ideas(ablation)),
        tables=tables,
        figures=figures,
        notes=public_notes(ablation.provenance),
    )
    is_synthetic = ablation.provenance.is_synthetic
    return {
        "recipe.toml": ablation.provenance.recipe.to_toml(),
        "ablation.csv": rows_to_csv(ablation.table_rows()),
        **named_files(ablation.provenance, ablation.excluded),
        **{f"tables/table-{name}.tex": latex(each, is_synthetic) for name, each in tables.items()},
        **paper_files(tables, is_synthetic),
        **{f"figures/{name}.svg": figure for name, figure in figures.items()},
        "ablation.html": page,
    }


def headline(ablation: Ablation) -> str:
    rows = {row.variant.name: row for row in ablation.rows if row.cells and row.variant.baseline}
    gains = {name: row.cells["recording", EVERYONE].uar_gain for name, row in rows.items()}
    clear = [
        f"{name} ({signed(100 * x.value, 1)})"
        for name, x in gains.items()
        if x.low > 0 or x.high < 0
    ]
    if not gains:
        return "No addition to a baseline could be run."
    tried = f"Of {counted(len(gains), 'addition')} to a baseline"
    if not clear:
        return f"{tried}, none changes UAR by recording by more than noise."
    return f"{tried}, these change UAR by recording by more than noise: {listed(clear)}."


def _ideas(ablation: Ablation) -> Iterator[str]:
    for letters, idea in ablation.ideas.items():
        if idea is None:
            yield f"{_IDEAS[letters]} was not tested in this run."
            continue
        gain = _percent(idea.gain)
        verdict = "helps" if gain.low > 0 else "harms" if gain.high < 0 else "is not shown to help"
        yield (
            f"{_IDEAS[letters]} {verdict}: UAR by recording changes by {scored(gain, _PERCENT)} "
            f"points, from {idea.baseline} to {idea.row}."
        )


def _rows(ablation: Ablation, table: TableName) -> list[AblationRow]:
    return [row for row in ablation.rows if row.variant.table == table]


def _percent(score: Score) -> Score:
    return Score(*(100 * each for each in astuple(score)))


def _scores(
    ablation: Ablation, rows: Sequence[AblationRow], unit: Unit, metric: str
) -> ReportTable:
    groups, place = ablation.groups, list(_METRICS).index(metric)

    def lines(row: AblationRow) -> Iterator[tuple[Entry, ...]]:
        variant = row.variant
        if row.not_run:
            yield variant.name, "not run", *[""] * len(groups)
        else:
            scores = (_percent(getattr(row.cells[unit, group], metric)) for group in groups)
            gain = _percent(getattr(row.cells[unit, EVERYONE], f"{metric}_gain"))
            yield variant.name, *scores, gain if variant.baseline else ""
        if (
            ablation.shows_published
            and unit == "recording"
            and (variant.published or variant.published_gain)
        ):
            figures = (variant.published.get(group) for group in groups)
            cells = (number(each[place], _PERCENT) if each else UNKNOWN for each in figures)
            gains = variant.published_gain
            yield "published", *cells, number(gains[place], _PERCENT) if gains else ""

    titles = (
        group_name(column, group) if column else "Everyone" for group, column in groups.items()
    )
    body: list[tuple[Entry, ...]] = [line for row in rows for line in lines(row)]
    quiet = frozenset(index for index, line in enumerate(body) if line[0] == "published")
    return ReportTable(
        (f"{_METRICS[metric]}, %", *titles, "Gain"), body, quiet=quiet, form=_PERCENT
    )


def _gaps(ablation: Ablation) -> ReportTable:
    rows: list[tuple[Entry, ...]] = [
        (f"By {gap.column}", *map(_percent, (gap.without_product, gap.with_product, gap.change)))
        for gap in ablation.gaps
    ]
    return ReportTable(("Gap in UAR, points", "z_M", "z_M + PoE", "Change"), rows, form=_PERCENT)


def _figures(ablation: Ablation) -> Iterator[tuple[str, str]]:
    is_synthetic = ablation.provenance.is_synthetic
    if rows := _rows(ablation, "encoders"):
        for metric in _METRICS:
            yield f"encoders-{metric}", svg(partial(_encoders, rows, metric), is_synthetic)
    for each in ablation.embeddings:
        name = f"embeddings-{each.expert}-{'with' if each.is_contrasted else 'without'}-cl"
        yield name, svg(partial(_embedding, each), is_synthetic)


def _encoders(rows: Sequence[AblationRow], metric: str, axes: Axes) -> None:
    plain, contrasted = rows[::2], rows[1::2]
    for own, shift, colour, label in (
        (plain, -0.15, MUTED, "without CL"),
        (contrasted, 0.15, ACCENT, "with CL"),
    ):
        axes.plot([], "o", color=colour, label=label)
        for place, row in enumerate(own):
            if row.cells:
                score = _percent(getattr(row.cells["recording", EVERYONE], metric))
                axes.hlines(place + shift, score.low, score.high, color=colour, linewidth=1)
                axes.plot(score.value, place + shift, "o", color=colour)
    for place, row in enumerate(plain):
        if row.not_run:
            axes.text(
                0.5,
                place,
                "not run",
                color=MUTED,
                ha="center",
                va="center",
                transform=axes.get_yaxis_transform(),
            )
    axes.set_yticks(range(len(plain)), [row.variant.name for row in plain])
    axes.set(xlabel=f"{_METRICS[metric]} by recording, %", ylim=(len(plain) - 0.5, -1.3))
    axes.legend(loc="upper center", ncols=2, handletextpad=0, borderpad=0)


def _embedding(embedding: Embedding, axes: Axes) -> None:
    pictures = sorted({picture for _, _, picture, _ in embedding.points})
    for index, picture in enumerate(pictures):
        style: dict[str, Any] = {
            "color": _COLOURS[index % len(_COLOURS)],
            "marker": _MARKERS[index % len(_MARKERS)],
        }
        for is_held_out, size, alpha in ((False, 14, 0.3), (True, 45, 1.0)):
            own = [point for point in embedding.points if point[2:] == (picture, is_held_out)]
            label = picture if is_held_out else None
            axes.scatter(
                [p[0] for p in own],
                [p[1] for p in own],
                size,
                alpha=alpha,
                linewidths=0,
                label=label,
                **style,
            )
    axes.set(xticks=[], yticks=[], xlabel="First principal axis", ylabel="Second principal axis")
    if len(pictures) <= 12:
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), handletextpad=0, borderpad=0)
