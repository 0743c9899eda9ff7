"""Compares recipes that were tested on the same folds."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Literal

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from pictale.arrays import Floats, Mask
from pictale.corpora.classes import Classes
from pictale.errors import InputError, counted
from pictale.evaluation.intervals import Score
from pictale.evaluation.metrics import subgroups
from pictale.evaluation.paper import WITH_PRODUCT, WITHOUT_PRODUCT, Variant
from pictale.evaluation.predictions import HeldOutPredictions
from pictale.evaluation.scorer import Scorer
from pictale.evaluation.splits import Splits
from pictale.io.results import Cell, Tabular
from pictale.model.provenance import Provenance
from pictale.records import Exclusion

Unit = Literal["recording", "participant"]
UNITS: tuple[Unit, ...] = ("recording", "participant")
EVERYONE = "all"
_COLUMNS = ("language", "sex")


@dataclass(frozen=True)
class AblationCell:
    uar: Score
    f1: Score
    uar_gain: Score
    """Over the row's baseline, with a paired interval."""
    f1_gain: Score


@dataclass(frozen=True)
class Idea:
    """What one of the paper's additions does to UAR by recording."""

    row: str
    baseline: str
    gain: Score


@dataclass(frozen=True)
class AblationRow:
    variant: Variant
    cells: Mapping[tuple[Unit, str], AblationCell] = field(default_factory=dict)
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

    expert: str
    is_contrasted: bool
    points: tuple[tuple[float, float, str, bool], ...]
    """Two coordinates, the picture, and whether the participant was held out."""


@dataclass(frozen=True, repr=False)
class Ablation(Tabular):
    rows: tuple[AblationRow, ...]
    groups: Mapping[str, str]
    """Each group's column: `language` for `en`, and nothing for `all`."""
    gaps: tuple[Gap, ...]
    embeddings: tuple[Embedding, ...]
    classes: Classes
    splits: Splits
    excluded: tuple[Exclusion, ...]
    provenance: Provenance
    ideas: Mapping[str, Idea | None]
    """By the paper's letters. None where its rows were not run."""
    participants: int
    out: Path | None = None

    @property
    def shows_published(self) -> bool:
        return self.provenance.layout == "TAUKADIAL"

    @property
    def gist(self) -> str:
        return f"{self.classes}, in {counted(len(self.rows), 'row')} of the paper's tables"

    def table_rows(self) -> Iterator[dict[str, Cell]]:
        for row, unit, group in itertools.product(self.rows, UNITS, self.groups):
            variant, cell = row.variant, row.cells.get((unit, group))
            line: dict[str, Cell] = {
                "table": variant.table,
                "row": variant.name,
                "unit": unit,
                "group": group,
            }
            for name in (each.name for each in fields(AblationCell)):
                score = getattr(cell, name, Score())
                line |= {name: score.value, f"{name}_low": score.low, f"{name}_high": score.high}
            shown = variant.published if self.shows_published and unit == "recording" else {}
            uar, f1 = (round(each / 100, 3) for each in shown.get(group, (math.nan,) * 2))
            yield line | {
                "baseline": variant.baseline,
                "published_uar": uar,
                "published_f1": f1,
                "not_run": row.not_run,
            }


def compare_rows(
    rows: Sequence[tuple[Variant, HeldOutPredictions | str]],
    excluded: tuple[Exclusion, ...],
    provenance: Provenance,
) -> Ablation:
    """Each row comes with its predictions, or with why it could not be run."""
    ran = {variant.name: each for variant, each in rows if not isinstance(each, str)}
    if not ran:
        raise InputError(f"no row could be run: {rows[0][1]}")
    first = next(iter(ran.values()))
    pair = [ran[name] for name in (WITHOUT_PRODUCT, WITH_PRODUCT) if name in ran]
    return Ablation(
        tuple(
            AblationRow(x, not_run=each)
            if isinstance(each, str)
            else _row(x, each, ran.get(x.baseline or ""))
            for x, each in rows
        ),
        groups(first),
        tuple(gaps(*pair)) if len(pair) == 2 else (),
        tuple(embeddings(list(ran.values()))),
        first.classes,
        first.splits,
        excluded,
        provenance,
        {idea: _idea(idea, ran) for idea in ("CL", "IE", "PoE")},
        len({each.person for each in first.recordings}),
    )


def groups(predictions: HeldOutPredictions) -> dict[str, str]:
    found = subgroups(predictions)
    return {EVERYONE: ""} | {
        value: column for column in _COLUMNS for value in found.get(column, ())
    }


def _row(
    variant: Variant, predictions: HeldOutPredictions, baseline: HeldOutPredictions | None
) -> AblationRow:
    before = dict(_scorers(baseline)) if baseline else {}
    cells = {}
    for place, scorer in _scorers(predictions):
        gains = [scorer.gain(x, before[place]) if before else Score() for x in ("uar", "f1")]
        cells[place] = AblationCell(scorer.score("uar"), scorer.score("f1"), *gains)
    return AblationRow(variant, cells)


def _idea(addition: str, ran: Mapping[str, HeldOutPredictions]) -> Idea | None:
    """From the fullest two rows that differ in it alone."""
    pairs = [(x, x.replace(f" + {addition}", "")) for x in ran if f" + {addition}" in x]
    if not (pairs := [(x, without) for x, without in pairs if without in ran]):
        return None
    row, baseline = max(pairs, key=lambda pair: (pair[0].startswith(WITHOUT_PRODUCT), len(pair[0])))
    return Idea(row, baseline, ran[row].by_recording.gain("uar", ran[baseline].by_recording))


def gaps(without_product: HeldOutPredictions, with_product: HeldOutPredictions) -> Iterator[Gap]:
    score = with_product.by_recording.bootstrap.score
    for column, members in subgroups(with_product).items():
        if column in _COLUMNS:
            before, after = (_uars(each, members) for each in (without_product, with_product))
            if pairs := math.comb(len(after), 2):
                gap, later = _best_less_worst(before), _best_less_worst(after)
                yield Gap(column, *(score(x, -1.0, 1.0, pairs) for x in (gap, later, later - gap)))


def _uars(predictions: HeldOutPredictions, members: Mapping[str, Mask]) -> Floats:
    """Subgroups × draws, of those subgroups that have a UAR."""
    draws = np.array(
        [predictions.by_recording.subgroup(rows).draws("uar") for rows in members.values()]
    )
    return np.asarray(draws[~np.isnan(draws[:, 0])])


def _best_less_worst(uars: Floats) -> Floats:
    order = np.argsort(uars[:, 0])
    return np.asarray(uars[order[-1]] - uars[order[0]])


def embeddings(runs: Sequence[HeldOutPredictions]) -> Iterator[Embedding]:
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


def _embedding(predictions: HeldOutPredictions, expert: str, is_contrasted: bool) -> Embedding:
    hidden = predictions.hidden[expert]
    rows = np.flatnonzero(hidden.any(axis=1) & (predictions.targets.picture >= 0))
    # The spare columns of zeros give a hidden layer of one unit its second axis.
    plane = PCA(2, svd_solver="full").fit_transform(
        np.pad(normalize(hidden[rows]), [(0, 0), (0, 1)])
    )
    points = (
        (
            x,
            y,
            predictions.recordings[row].stimulus or "",
            bool(predictions.splits.folds[0, row] == 0),
        )
        for row, (x, y) in zip(rows, plane.tolist(), strict=True)
    )
    return Embedding(expert, is_contrasted, tuple(points))


def _scorers(predictions: HeldOutPredictions) -> Iterator[tuple[tuple[Unit, str], Scorer]]:
    members = subgroups(predictions)
    for group, column in groups(predictions).items():
        scorer = predictions.by_recording
        if column:
            scorer = scorer.subgroup(members[column][group])
        yield ("recording", group), scorer
        yield ("participant", group), scorer.by_visit()
