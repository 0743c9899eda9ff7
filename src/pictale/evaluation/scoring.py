"""From held-out predictions to an evaluation: all that its report and its files show."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from pictale.corpora.classes import Classes
from pictale.corpora.cohort import Cohort
from pictale.corpora.columns import Kind
from pictale.corpora.conversion import Conversion
from pictale.corpora.duplicates import digests_of
from pictale.corpora.layouts import share_people
from pictale.evaluation.curves import Curves, curves
from pictale.evaluation.metrics import Metrics, compute_metrics
from pictale.evaluation.population import FlowStep, Group, describe, flow
from pictale.evaluation.predictions import HeldOutPredictions
from pictale.evaluation.splits import NEVER_TESTED, Splits
from pictale.evaluation.usage import PictureWords, Usage, picture_words, usage
from pictale.extractors.dataset import Dataset
from pictale.io.results import Cell, Tabular, manifest_cells
from pictale.model.predictions import Estimated
from pictale.model.provenance import Provenance
from pictale.spans import Flag


@dataclass(frozen=True)
class Tested(Estimated):
    """One recording's prediction, by a model that was not trained on its participant."""

    recording: str
    participant: str
    visit: str | None
    label: str | None
    repeat: int
    fold: int
    probability: float
    """Of the positive class."""
    predicted: str
    threshold: float
    """The probability above which it is predicted to be positive."""


@dataclass(frozen=True)
class Overlap:
    """What a separate test set was found to share with the training data."""

    recordings: int = 0
    """How many of the tested ones the model was trained on, under whatever name."""
    corpora: tuple[str, str] | None = None
    """The training corpus and the tested one, if they are known to share people."""
    unchecked: int = 0
    """How many of the tested recordings hold too little for a copy to be known."""

    @staticmethod
    def of(
        tested: Dataset,
        layout: str,
        trained_on: str | None,
        languages: Iterable[str | None],
        digests: Iterable[str],
    ) -> Overlap:
        """The last three describe the training data."""
        known, own = set(digests), list(map(digests_of, tested.recordings))
        related = share_people(trained_on, layout, set(languages) & set(tested.features.languages))
        corpora = (trained_on, layout) if trained_on and related else None
        return Overlap(sum(not each.isdisjoint(known) for each in own), corpora, own.count(set()))


@dataclass(frozen=True, repr=False)
class Evaluation(Tabular):
    """As a table, it has a row for each recording and repeat."""

    metrics: Metrics
    predictions: tuple[Tested, ...]
    classes: Classes
    splits: Splits
    population: Mapping[str, Group]
    """The people who were tested, by label."""
    training_population: Mapping[str, Group]
    """The people who were only trained on, where there is a separate test corpus."""
    flow: tuple[FlowStep, ...]
    flags: Mapping[str, tuple[Flag, ...]]
    """By recording, the passages that someone should listen to."""
    curves: Curves | None
    provenance: Provenance
    prevalence: float
    """The share of positives that the probabilities assume."""
    columns: Mapping[str, Kind]
    """What each of the study's own columns was taken to hold."""
    unpaired: int
    """Participants with no one of the other class in their fold, who have no part in the AUC."""
    conversion: Conversion | None
    usage: Usage
    pictures: tuple[PictureWords, ...]
    overlap: Overlap = Overlap()
    out: Path | None = None
    """The folder with the report and the other files."""

    @property
    def gist(self) -> str:
        return f"{self.classes}, {self.metrics.gist}"

    def table_rows(self) -> Iterator[dict[str, Cell]]:
        estimates = any(each.estimate is not None for each in self.predictions)
        for each in self.predictions:
            cells = {
                k: x for k, x in vars(each).items() if k not in ("score", "estimate", "threshold")
            }
            yield cells | (each.estimate_cell if estimates else {}) | {"threshold": each.threshold}


def score(
    predictions: HeldOutPredictions,
    cohorts: Sequence[Cohort],
    dataset: Dataset,
    provenance: Provenance,
    covariates: Sequence[str] = (),
) -> Evaluation:
    """The last of the `cohorts` is the one that was tested."""
    recordings, splits = predictions.recordings, predictions.splits
    tested = [recordings[row] for row in splits.tested]
    set_aside = Counter(each.reason for cohort in cohorts for each in cohort.set_aside)
    scores = [cohorts[-1].score]
    return Evaluation(
        replace(
            compute_metrics(predictions, covariates, cohorts[-1].score),
            excluded=dataset.excluded,
            set_aside=dict(set_aside),
        ),
        tuple(_tested(predictions, cohorts[-1].score)),
        predictions.classes,
        splits,
        describe(tested, scores),
        describe(
            [recordings[row] for row in np.flatnonzero(splits.folds[0] == NEVER_TESTED)], scores
        ),
        flow(cohorts[-1], tested),
        {each.name: each.flags for each in recordings if each.flags},
        curves(predictions),
        provenance,
        predictions.prevalence,
        predictions.columns,
        predictions.by_participant.unpaired(),
        cohorts[-1].conversion,
        usage(predictions, dataset.features),
        picture_words(recordings),
        manifest=manifest_cells(cohorts[-1], tested),
    )


def _tested(predictions: HeldOutPredictions, score: str) -> Iterator[Tested]:
    """Repeats and folds count from 1."""
    for repeat, row in itertools.product(
        range(predictions.splits.repeats), predictions.splits.tested
    ):
        recording, place = predictions.recordings[row], (repeat, row)
        yield Tested(
            recording.name,
            recording.person,
            recording.visit,
            recording.label,
            repeat + 1,
            int(predictions.splits.folds[place]) + 1,
            float(expit(predictions.log_odds[place])),
            predictions.classes.name(predictions.log_odds[place] > predictions.threshold[place]),
            float(expit(predictions.threshold[place])),
            score=score,
            estimate=None
            if np.isnan(predictions.estimate[place])
            else float(predictions.estimate[place]),
        )
