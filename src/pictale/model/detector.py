"""A whole model, from features to calibrated log-odds, and how it is fitted."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from pictale.arrays import Floats, Indices
from pictale.errors import InputError
from pictale.extractors.dataset import Features
from pictale.extractors.embeddings import Embedder
from pictale.extractors.tokens import FEWEST_SPEAKERS
from pictale.model.ensemble import EnsembleMember, LogOdds, shape_of
from pictale.model.predictions import Predictions
from pictale.model.preprocessing import Preprocessor, by_name
from pictale.model.regression import Regression
from pictale.model.targets import Targets, assign_folds, inner_fold_count
from pictale.model.threshold import Decision, assumed_prevalence
from pictale.model.training import train_member
from pictale.recipe import JOINT, Recipe


@dataclass(frozen=True)
class Detector:
    recipe: Recipe
    preprocessor: Preprocessor
    members: tuple[EnsembleMember, ...]
    """The ensemble: one for each inner fold. Their log-odds are averaged."""
    decision: Decision
    regression: Regression | None

    def predict(self, features: Features) -> Predictions:
        prepared = self.preprocessor.apply(features)
        readings = [
            each.read_all(prepared, self.recipe.training.batch_size) for each in self.members
        ]
        opinions = [each.log_odds(read) for each, read in zip(self.members, readings, strict=True)]
        factors, alone = (np.mean(part, axis=0) for part in zip(*opinions, strict=True))
        network, experts = self.members[0].network, self.recipe.experts
        everyone = np.ones(len(features))
        regression, languages = self.regression, features.languages
        return Predictions(
            self.decision.log_odds(factors, languages),
            everyone * self.decision.threshold,
            by_name(
                self.decision.together.evidence(factors, languages),
                network.factors,
                (*experts, JOINT),
            ),
            by_name(self.decision.alone.evidence(alone, languages), network.experts, experts),
            regression.estimate(readings[0].arrays()) if regression else everyone * np.nan,
            everyone * (regression.baseline if regression else np.nan),
        )

    def weights(self, features: Features) -> dict[str, dict[str, float]]:
        """By expert and column, the mean change in log-odds for a standard deviation more.

        Embeddings are left out, since their columns mean nothing.
        """
        named = [
            x for x in self.preprocessor.columns if not isinstance(features.extractors[x], Embedder)
        ]
        if not named:
            return {}
        prepared, slopes = self.preprocessor.apply(features), self.decision.together.slopes
        totals: dict[str, Floats] = dict.fromkeys(named, np.zeros(1))
        for member in self.members:
            vectors, present = member.read_all(prepared, self.recipe.training.batch_size)
            inputs = [vectors[name].requires_grad_() for name in named]
            factors = torch.diff(member.network(vectors, present).factors).squeeze(-1)
            gradients = torch.autograd.grad((factors @ factors.new_tensor(slopes)).sum(), inputs)
            for name, given, gradient in zip(named, inputs, gradients, strict=True):
                own = gradient.mean(dim=0) * given.detach().std(dim=0, correction=0)
                totals[name] = totals[name] + own.cpu().numpy() / len(self.members)
        return {
            x: dict(zip(self.preprocessor.columns[x], totals[x].tolist(), strict=True))
            for x in named
        }

    def hidden(self, features: Features) -> dict[str, Floats]:
        """The hidden layers that the contrastive loss shapes, in the first member."""
        member = self.members[0]
        batch = member.read_all(self.preprocessor.apply(features), self.recipe.training.batch_size)
        layers = member.network(*batch).hidden
        return {
            name: layers[name].detach().cpu().numpy()
            for name in features.contrasted
            if name in layers
        }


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
    preprocessor = Preprocessor.fit(features, targets, languages)
    features = preprocessor.apply(features)
    shape = shape_of(features)
    if not shape:
        raise InputError("no expert has anything to learn from: choose others with --experts")
    count, batch_size = inner_fold_count(targets, recipe), recipe.training.batch_size
    folds = assign_folds(targets, count, recipe.seed)
    members = []
    for fold in range(count):
        seen = np.flatnonzero((folds != fold) | (count == 1))
        seed = recipe.seed * count + fold
        members.append(
            train_member(
                shape, features.take(seen), targets.take(seen), recipe, seed, device, on_step
            )
        )
    if count == 1:
        prevalence = assumed_prevalence(targets, recipe)
        decision = Decision.uncalibrated(len(members[0].network.factors), len(shape), prevalence)
        held_out = np.full(len(targets), np.nan)
    else:
        factors, alone = _held_out(members, features, folds, batch_size)
        decision = Decision.fit(factors, alone, targets, languages, recipe)
        held_out = decision.log_odds(factors, languages)
    regression = None
    if not np.isnan(targets.score).all():
        regression = Regression.fit(members[0].read_all(features, batch_size).arrays(), targets)
    return Detector(recipe, preprocessor, tuple(members), decision, regression), held_out


def _held_out(
    members: Sequence[EnsembleMember], features: Features, folds: Indices, batch_size: int
) -> LogOdds:
    parts = [
        member.log_odds(member.read_all(features.take(np.flatnonzero(folds == fold)), batch_size))
        for fold, member in enumerate(members)
    ]
    in_order = np.argsort(np.argsort(folds, kind="stable"))
    return LogOdds(*(np.concatenate(part)[in_order] for part in zip(*parts, strict=True)))


def _languages_to_centre(features: Features, targets: Targets, recipe: Recipe) -> list[str | None]:
    """Each recording's language, where it has speakers enough for a centre of its own."""
    speakers = Counter(dict(zip(targets.person, features.languages, strict=True)).values())
    return [
        language if recipe.centre_by_language and speakers[language] >= FEWEST_SPEAKERS else None
        for language in features.languages
    ]
