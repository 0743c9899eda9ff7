"""Two results on the same people: the paired difference of their scores."""

import csv
import json
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import logit

from pictale.corpora.classes import Classes
from pictale.errors import InputError, counted, some
from pictale.evaluation.intervals import Bootstrap, Score, inflation
from pictale.evaluation.scorer import Scorer
from pictale.io.results import Cell, Tabular
from pictale.model.targets import Targets
from pictale.records import Recording

SCORES = ("auc", "uar", "sensitivity", "specificity", "brier")
Rows = Sequence[Mapping[str, Cell]]


@dataclass(frozen=True)
class Result:
    """What an evaluation predicted, as `predictions.csv` has it."""

    title: str
    classes: Classes
    rows: Rows

    @staticmethod
    def read(folder: Path) -> Result:
        try:
            classes = json.loads((folder / "metrics.json").read_bytes())["classes"]
            with (folder / "predictions.csv").open(encoding="utf-8-sig", newline="") as file:
                rows = [
                    {k: x.removeprefix("'") for k, x in row.items()} for row in csv.DictReader(file)
                ]
            result = Result(
                str(folder), Classes(tuple(classes["positive"]), tuple(classes["negative"])), rows
            )
            result.scorer(result.visits())
        except OSError:
            raise InputError(
                "has no predictions: give a folder that `pictale evaluate` wrote", folder
            ) from None
        except KeyError, ValueError, AttributeError, TypeError:
            raise InputError(
                "is from an earlier pictale, or was edited: run `pictale evaluate` again", folder
            ) from None
        return result

    def visits(self) -> dict[tuple[str, str], bool]:
        """Whether each person's visit is of the positive class."""
        classes = {_visit(row): self.classes.of(str(row["label"] or "")) for row in self.rows}
        return {visit: each for visit, each in classes.items() if each is not None}

    def scorer(self, visits: Container[tuple[str, str]]) -> Scorer:
        rows = sorted(
            (x for x in self.rows if _visit(x) in visits),
            key=lambda x: (int(x["repeat"] or 0), str(x["recording"])),
        )
        repeats = len({row["repeat"] for row in rows})
        probability, threshold, folds = (
            np.array([row[name] for row in rows], float).reshape(repeats, -1)
            for name in ("probability", "threshold", "fold")
        )
        recordings = [
            Recording("", participant=_visit(x)[0], visit=_visit(x)[1], label=str(x["label"]))
            for x in rows[: folds.shape[1]]
        ]
        targets = Targets.of(recordings, self.classes)
        bootstrap = Bootstrap(int(targets.person.max()) + 1, 0, len(np.unique(folds)))
        return Scorer(
            targets,
            logit(probability.clip(1e-15, 1 - 1e-15)),
            logit(threshold),
            folds.astype(np.intp),
            bootstrap,
        ).by_visit()


@dataclass(frozen=True, repr=False)
class Versus(Tabular):
    """As a table, it has a row for each score, by participant."""

    first: Mapping[str, float]
    second: Mapping[str, float]
    differences: Mapping[str, Score]
    """The first less the second."""
    participants: int
    unshared: int
    """Participants who are in only one of the two, and are left out."""
    unshared_visits: int
    """The others' visits that are in only one, and are left out too."""

    @property
    def gist(self) -> str:
        gain = self.differences["auc"]
        verdict = (
            "the first is better"
            if gain.low > 0
            else "the second is better"
            if gain.high < 0
            else "neither is shown to be better"
        )
        return f"by the AUC in {counted(self.participants, 'participant')}, {verdict}"

    def table_rows(self) -> Iterator[dict[str, Cell]]:
        for name, x in self.differences.items():
            yield {
                "score": name,
                "first": self.first[name],
                "second": self.second[name],
                "difference": x.value,
                "low": x.low,
                "high": x.high,
            }


def paired(first: Result, second: Result) -> Versus:
    """Each is scored within its own folds, on the same resamples of the people."""
    one, other = first.visits(), second.visits()
    shared, both = one.keys() & other.keys(), f"{first.title} and {second.title}"
    people, everyone = ({person for person, _ in visits} for visits in (shared, one | other))
    if 2 * len(people) <= len(everyone):
        raise InputError(
            f"{both} are not of the same people: they share {len(people)} of {len(everyone)}"
        )
    if differing := sorted(
        {person for person, visit in shared if one[person, visit] != other[person, visit]}
    ):
        raise InputError(f"{both} put {some(differing)} in different classes")
    scorers = first.scorer(shared), second.scorer(shared)
    # The result with the larger correction for its folds sets the interval's width.
    bootstrap = max((each.bootstrap for each in scorers), key=lambda each: inflation(each.folds))
    draws = [{name: each.draws(name) for name in SCORES} for each in scorers]
    values = [{name: float(x[0]) for name, x in each.items()} for each in draws]
    return Versus(
        values[0],
        values[1],
        {name: bootstrap.score(draws[0][name] - draws[1][name], -1, 1) for name in SCORES},
        len(people),
        len(everyone) - len(people),
        sum(person in people for person, _ in one.keys() ^ other.keys()),
    )


def _visit(row: Mapping[str, Cell]) -> tuple[str, str]:
    return str(row["participant"]), str(row["visit"] or "")
