"""The figures of a comparison."""

import textwrap
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from pictale.comparison.models import LEVEL
from pictale.comparison.study import Comparison
from pictale.report.comparison_tables import surest
from pictale.report.comparison_text import title_of
from pictale.report.drawing import ACCENT, INK, MUTED, RULE, WARM, svg

_COLOURS = (ACCENT, WARM, "#3d7d44", "#7a4f9e", "#a8850a", "#b03a6e")
_SHAPES = "osD^vP"
_FOREST_ROWS, _MOST_FINDINGS, _MOST_TRAJECTORIES = 45, 30, 12
_SMALL = 3.2, 2.7


def figures(comparison: Comparison) -> dict[str, str]:
    """SVG by file name."""
    groups, found = len(comparison.sample.groups), {}
    draw = partial(svg, is_synthetic=comparison.provenance.is_synthetic)
    ranked = surest(comparison.groups, len(comparison.groups), len(comparison.groups))
    if measures := list(dict.fromkeys(x.measure for x in ranked))[
        : min(_FOREST_ROWS, 100 // max(groups - 1, 1))
    ]:
        height = 1 + len(measures) * max(0.18, 0.085 * (groups - 1))
        found["forest"] = draw(partial(_forest, comparison, measures), size=(7, height))
    clear = list(dict.fromkeys(x.measure for x in comparison.clear))[:_MOST_FINDINGS]
    changes = (
        surest(comparison.changes, 3) or sorted(comparison.changes, key=lambda x: x.change_p)[:6]
    )
    changing = list(dict.fromkeys(x.measure for x in changes))[:_MOST_TRAJECTORIES]
    for name, drawing, chosen in (
        ("values", _values, clear),
        ("trajectories", _trajectories, changing),
    ):
        for number, measure in enumerate(chosen, start=1):
            found[f"{name}-{number}"] = draw(partial(drawing, comparison, measure), size=_SMALL)
    return found


def _colour(group: int) -> str:
    return _COLOURS[(group - 1) % len(_COLOURS)] if group else MUTED


def _forest(comparison: Comparison, measures: Sequence[str], axes: Axes) -> None:
    reference, *groups = comparison.sample.groups
    axes.axvline(0, color=INK, linewidth=0.8)
    for row in range(0, len(measures), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=RULE, alpha=0.25, linewidth=0)
    keys = []
    for place, group in enumerate(groups):
        own = [x for x in comparison.groups if x.group == group and x.measure in measures]
        rows = [measures.index(x.measure) + (place + 0.5) * 0.8 / len(groups) - 0.4 for x in own]
        colour, shape = _colour(place + 1), _SHAPES[place % len(_SHAPES)]
        axes.hlines(rows, [x.low for x in own], [x.high for x in own], color=colour, linewidth=1)
        fills = [colour if x.q < LEVEL else "white" for x in own]
        axes.scatter(
            [x.effect for x in own], rows, 18, fills, marker=shape, edgecolors=colour, zorder=3
        )
        keys.append(Line2D([], [], color=colour, marker=shape, markersize=4, linewidth=1))
    axes.set_yticks(
        range(len(measures)), [title_of(comparison, x)[:45] for x in measures], color=INK, size=9
    )
    axes.set(
        ylim=(len(measures) - 0.5, -0.5),
        xlabel=f"Difference from {reference}, in standard deviations",
    )
    axes.tick_params(axis="y", length=0)
    axes.legend(keys, groups, loc="lower left", bbox_to_anchor=(0, 1), ncols=4)


def _values(comparison: Comparison, measure: str, axes: Axes) -> None:
    sample = comparison.sample
    values, jitter = sample.comparable(sample.measures.index(measure)), np.random.default_rng(0)
    for group in range(len(sample.groups)):
        own = values[sample.is_comparable(values) & (sample.order == 0) & (sample.group == group)]
        if len(own):
            places = group + jitter.uniform(-0.22, 0.22, len(own))
            axes.plot(
                places,
                own,
                "o",
                color=_colour(group),
                markersize=3.5,
                markeredgewidth=0,
                alpha=0.6 if len(own) < 60 else 0.35,
            )
            axes.hlines(own.mean(), group - 0.35, group + 0.35, color=INK, linewidth=1.5, zorder=3)
    is_crowded = max(map(len, sample.groups)) * len(sample.groups) > 30
    axes.set_xticks(range(len(sample.groups)), sample.groups, color=INK, rotation=30 * is_crowded)
    _label(comparison, measure, axes)


def _trajectories(comparison: Comparison, measure: str, axes: Axes) -> None:
    sample = comparison.sample
    values = sample.comparable(sample.measures.index(measure))
    for change in (each for each in comparison.changes if each.measure == measure):
        group = sample.groups.index(change.group)
        rows = ~np.isnan(values) & (sample.group == group)
        points, starts = (
            np.column_stack([sample.time, values])[rows],
            np.flatnonzero(np.diff(sample.person[rows])) + 1,
        )
        axes.add_collection(
            LineCollection(
                np.split(points, starts), colors=_colour(group), linewidths=0.6, alpha=0.3
            )
        )
        ends, (middle, level) = np.array([0, points[:, 0].max()]), points.mean(axis=0)
        axes.plot(
            ends,
            level + change.change * (ends - middle),
            color=_colour(group),
            linewidth=2.5,
            label=change.group,
            zorder=3,
        )
    axes.set_xlabel(f"{sample.time_unit.title()}s since the first visit")
    axes.locator_params(axis="x", integer=True)
    axes.legend(fontsize=8, ncols=3, loc="upper center", columnspacing=1, handlelength=1)
    _label(comparison, measure, axes)


def _label(comparison: Comparison, measure: str, axes: Axes) -> None:
    axes.figure.suptitle(textwrap.fill(title_of(comparison, measure), 36), size=10, weight="bold")
    if marker := comparison.markers.get(measure):
        axes.set_ylabel(marker.unit.partition(" (")[0])
