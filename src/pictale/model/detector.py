"""A whole model, from features to calibrated log-odds, and how it is fitted."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from pictale.errors import InputError
from pictale.extractors.inputs import Features
from pictale.model.decision import Decision, assumed_prevalence
from pictale.model.folds import assign_folds, inner_fold_count
from pictale.model.judgement import Judgement
from pictale.model.learner import Learner, LogOdds, shape_of
from pictale.model.lexicon import FEWEST_SPEAKERS
from pictale.model.preparation import Preparation
from pictale.model.regression import Regression
from pictale.model.targets import Floats, Indices, Targets
from pictale.model.training import train_learner
from pictale.recipe import CONTRASTED, JOINT, Recipe


@dataclass(frozen=True)
class Detector:
    recipe: Recipe
    preparation: Preparation
    learners: tuple[Learner, ...]
    """One for each inner fold. Their log-odds are averaged."""
    decision: Decision
    regression: Regression | None

    def judge(self, features: Features) -> Judgement:
        prepared = self.preparation.apply(features)
        readings = [
            each.read_all(prepared, self.recipe.training.batch_size) for each in self.learners
        ]
        opinions = [each.log_odds(read) for each, read in zip(self.learners, readings, strict=True)]
        factors, alone = (np.mean(part, axis=0) for part in zip(*opinions, strict=True))
        network, experts = self.learners[0].network, self.recipe.experts
        everyone = np.ones(len(features))
        regression, languages = self.regression, features.languages
        return Judgement(
            self.decision.log_odds(factors, languages),
            everyone * self.decision.threshold,
            _columns(
                self.decision.together.evidence(factors, languages),
                network.factors,
                (*experts, JOINT),
            ),
            _columns(self.decision.alone.evidence(alone, languages), network.experts, experts),
            regression.estimate(readings[0].arrays()) if regression else everyone * np.nan,
            everyone * (regression.baseline if regression else np.nan),
        )

    def hidden(self, features: Features) -> dict[str, Floats]:
        """The hidden layers that the contrastive loss shapes, in the first learner."""
        learner = self.learners[0]
        batch = learner.read_all(self.preparation.apply(features), self.recipe.training.batch_size)
        layers = learner.network(*batch).hidden
        return {name: layers[name].detach().cpu().numpy() for name in CONTRASTED if name in layers}


def fit_detector(
    features: Features,
    targets: Targets,
    recipe: Recipe,
    device: torch.device,
    on_step: Callable[[], None] = lambda: None,
) -> tuple[Detector, Floats]:
    """Fit everything that a model has to these recordings, and to nothing else.

    Also gives each recording's log-odds from the inner fold that left it out, or else NaN.
    """
    languages = _languages_to_centre(features, targets, recipe)
    preparation = Preparation.fit(features, targets, languages)
    features = preparation.apply(features)
    shape = shape_of(features)
    if not shape:
        raise InputError("no expert has anything to learn from: choose others with --experts")
    count, batch_size = inner_fold_count(targets, recipe), recipe.training.batch_size
    folds = assign_folds(targets, count, recipe.seed)
    learners = []
    for fold in range(count):
        seen = np.flatnonzero((folds != fold) | (count == 1))
        seed = recipe.seed * count + fold
        learners.append(
            train_learner(
                shape, features.take(seen), targets.take(seen), recipe, seed, device, on_step
            )
        )
    if count == 1:
        prevalence = assumed_prevalence(targets, recipe)
        decision = Decision.uncalibrated(len(learners[0].network.factors), len(shape), prevalence)
        held_out = np.full(len(targets), np.nan)
    else:
        factors, alone = _held_out(learners, features, folds, batch_size)
        decision = Decision.fit(factors, alone, targets, languages, recipe)
        held_out = decision.log_odds(factors, languages)
    regression = None
    if not np.isnan(targets.mmse).all():
        regression = Regression.fit(learners[0].read_all(features, batch_size).arrays(), targets)
    return Detector(recipe, preparation, tuple(learners), decision, regression), held_out


def _held_out(
    learners: Sequence[Learner], features: Features, folds: Indices, batch_size: int
) -> LogOdds:
    parts = [
        learner.log_odds(learner.read_all(features.take(np.flatnonzero(folds == fold)), batch_size))
        for fold, learner in enumerate(learners)
    ]
    in_order = np.argsort(np.argsort(folds, kind="stable"))
    return LogOdds(*(np.concatenate(part)[in_order] for part in zip(*parts, strict=True)))


def _columns(matrix: Floats, names: Sequence[str], wanted: Sequence[str]) -> Floats:
    """The columns of `matrix` under the `wanted` names, with NaN for those that it lacks."""
    given = dict(zip(names, matrix.T, strict=True))
    return np.column_stack([given.get(name, np.full(len(matrix), np.nan)) for name in wanted])


def _languages_to_centre(features: Features, targets: Targets, recipe: Recipe) -> list[str | None]:
    """Each recording's language, where it has speakers enough for a centre of its own."""
    speakers = Counter(dict(zip(targets.person, features.languages, strict=True)).values())
    return [
        language if recipe.centre_by_language and speakers[language] >= FEWEST_SPEAKERS else None
        for language in features.languages
    ]
