"""An evaluation: all that its report and its files show."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit

from pictale.cohort import Sides
from pictale.corpora.columns import Kind
from pictale.evaluation.curves import Curves
from pictale.evaluation.metrics import Metrics
from pictale.evaluation.outcomes import Outcomes
from pictale.evaluation.population import Group, Step
from pictale.evaluation.splits import Splits
from pictale.recipe import Recipe
from pictale.records import Problem
from pictale.transcript import Flag


@dataclass(frozen=True)
class Tested:
    """One recording's prediction, by a model that was not trained on its participant."""

    recording: str
    participant: str
    visit: str | None
    label: str | None
    repeat: int
    fold: int
    probability: float
    """Of the positive side."""
    predicted: str
    mmse_estimate: float | None


@dataclass(frozen=True)
class Provenance:
    """What made a result, and what a reader should know of it."""

    title: str
    recipe: Recipe
    models: Mapping[str, str]
    """The pretrained models that were used, by their role, each with its revision."""
    versions: Mapping[str, str]
    notes: tuple[str, ...] = ()
    """They name no person and no file."""
    warnings: tuple[Problem, ...] = ()
    """What is wrong with the study, short of stopping it. These name both."""
    is_synthetic: bool = False
    contrasts_pictures: bool = False
    """Whether the contrastive loss had anything to work on."""


@dataclass(frozen=True)
class Overlap:
    """What a separate test set was found to share with the training data."""

    recordings: int = 0
    """How many of the tested ones the model was trained on, under whatever name."""
    corpora: tuple[str, str] | None = None
    """The training corpus and the tested one, if they are known to share people."""
    unchecked: int = 0
    """How many of the tested recordings hold too little for a copy to be known."""


@dataclass(frozen=True)
class Evaluation:
    metrics: Metrics
    predictions: tuple[Tested, ...]
    sides: Sides
    splits: Splits
    population: Mapping[str, Group]
    """The people who were tested, by label."""
    training_population: Mapping[str, Group]
    """The people who were only trained on, where there is a separate test corpus."""
    flow: tuple[Step, ...]
    flags: Mapping[str, tuple[Flag, ...]]
    """By recording, the passages that someone should listen to."""
    curves: Curves | None
    provenance: Provenance
    prevalence: float
    """The share of positives that the probabilities assume."""
    columns: Mapping[str, Kind]
    """What each of the study's own columns was taken to hold."""
    unpaired: int
    """Participants with no one of the other side in their fold, who have no part in the AUC."""
    overlap: Overlap = Overlap()
    out: Path | None = None
    """The folder with the report and the other files."""


def predictions(outcomes: Outcomes) -> tuple[Tested, ...]:
    """Repeats and folds count from 1."""
    judgement = outcomes.judgement
    return tuple(
        Tested(
            (recording := outcomes.cases[row].recording).name,
            recording.person,
            recording.visit,
            recording.label,
            repeat + 1,
            int(outcomes.splits.folds[repeat, row]) + 1,
            float(expit(log_odds := judgement.log_odds[repeat, row])),
            outcomes.sides.name(log_odds > judgement.threshold[repeat, row]),
            None if np.isnan(mmse := judgement.mmse[repeat, row]) else float(mmse),
        )
        for repeat in range(outcomes.splits.repeats)
        for row in outcomes.splits.tested
    )
