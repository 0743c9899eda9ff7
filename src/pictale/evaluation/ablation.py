"""Compares recipes that were tested on the same folds."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from pictale.cohort import Sides
from pictale.evaluation.intervals import Score
from pictale.evaluation.metrics import subgroups
from pictale.evaluation.outcomes import Outcomes
from pictale.evaluation.panel import Panel
from pictale.evaluation.paper import Variant
from pictale.evaluation.result import Provenance
from pictale.evaluation.splits import Splits
from pictale.model.targets import Floats, Mask
from pictale.recipe import ExpertName
from pictale.records import Exclusion

Unit = Literal["recording", "participant"]
UNITS: tuple[Unit, ...] = ("recording", "participant")
EVERYONE = "all"
_COLUMNS = ("language", "sex")


@dataclass(frozen=True)
class Cell:
    uar: Score
    f1: Score
    uar_gain: Score
    """Over the row's baseline, with a paired interval."""
    f1_gain: Score


@dataclass(frozen=True)
class Row:
    variant: Variant
    cells: Mapping[tuple[Unit, str], Cell] = field(default_factory=dict)
    """By unit and group."""
    not_run: str | None = None
    """Why it has no cells."""


@dataclass(frozen=True)
class Gap:
    """The UAR of the best subgroup less that of the worst, by recording.

    The two keep their places in every resample, so an interval that holds zero means no clear gap.
    """

    column: str
    without_product: Score
    with_product: Score
    change: Score


@dataclass(frozen=True)
class Embedding:
    """An expert's hidden layer in the first fold, on its two main axes."""

    expert: ExpertName
    is_contrasted: bool
    points: tuple[tuple[float, float, str, bool], ...]
    """Two coordinates, the picture, and whether the participant was held out."""


@dataclass(frozen=True)
class Ablation:
    rows: tuple[Row, ...]
    groups: Mapping[str, str]
    """Each group's column: `language` for `en`, and nothing for `all`."""
    gaps: tuple[Gap, ...]
    embeddings: tuple[Embedding, ...]
    sides: Sides
    splits: Splits
    excluded: tuple[Exclusion, ...]
    shows_published: bool
    provenance: Provenance
    out: Path | None = None


def groups(outcomes: Outcomes) -> dict[str, str]:
    found = subgroups(outcomes)
    return {EVERYONE: ""} | {
        value: column for column in _COLUMNS for value in found.get(column, ())
    }


def compare(variant: Variant, outcomes: Outcomes, baseline: Outcomes | None) -> Row:
    before = dict(_panels(baseline)) if baseline else {}
    cells = {}
    for place, panel in _panels(outcomes):
        gains = [panel.gain(x, before[place]) if before else Score() for x in ("uar", "f1")]
        cells[place] = Cell(panel.score("uar"), panel.score("f1"), *gains)
    return Row(variant, cells)


def gaps(without_product: Outcomes, with_product: Outcomes) -> Iterator[Gap]:
    score = with_product.recordings.bootstrap.score
    for column, members in subgroups(with_product).items():
        if column in _COLUMNS:
            before, after = (_uars(each, members) for each in (without_product, with_product))
            if pairs := math.comb(len(after), 2):
                gap, later = _best_less_worst(before), _best_less_worst(after)
                yield Gap(column, *(score(x, -1.0, 1.0, pairs) for x in (gap, later, later - gap)))


def _uars(outcomes: Outcomes, members: Mapping[str, Mask]) -> Floats:
    """Subgroups × draws, of those subgroups that have a UAR."""
    draws = np.array([outcomes.recordings.subgroup(rows).draws("uar") for rows in members.values()])
    return np.asarray(draws[~np.isnan(draws[:, 0])])


def _best_less_worst(uars: Floats) -> Floats:
    order = np.argsort(uars[:, 0])
    return np.asarray(uars[order[-1]] - uars[order[0]])


def embeddings(runs: Sequence[Outcomes]) -> Iterator[Embedding]:
    """Of the speech and the text expert, each on its own, without and with Eq. 1."""
    found = {
        (expert, bool(each.recipe.loss.contrastive_weight)): each
        for each in reversed(runs)
        for expert in each.hidden
        if each.recipe.experts == (expert,)
    }
    for expert, is_contrasted in sorted(found):
        if (expert, not is_contrasted) in found:
            yield _embedding(found[expert, is_contrasted], expert, is_contrasted)


def _embedding(outcomes: Outcomes, expert: ExpertName, is_contrasted: bool) -> Embedding:
    hidden = outcomes.hidden[expert]
    rows = np.flatnonzero(hidden.any(axis=1) & (outcomes.targets.picture >= 0))
    # The spare columns of zeros give a hidden layer of one unit its second axis.
    plane = PCA(2, svd_solver="full").fit_transform(
        np.pad(normalize(hidden[rows]), [(0, 0), (0, 1)])
    )
    points = (
        (
            x,
            y,
            outcomes.cases[row].recording.stimulus or "",
            bool(outcomes.splits.folds[0, row] == 0),
        )
        for row, (x, y) in zip(rows, plane.tolist(), strict=True)
    )
    return Embedding(expert, is_contrasted, tuple(points))


def _panels(outcomes: Outcomes) -> Iterator[tuple[tuple[Unit, str], Panel]]:
    members = subgroups(outcomes)
    for group, column in groups(outcomes).items():
        panel = outcomes.recordings
        if column:
            panel = panel.subgroup(members[column][group])
        yield ("recording", group), panel
        yield ("participant", group), panel.by_visit()
