"""Sets the threshold: how log-odds become a probability and a verdict."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from pictale.arrays import Floats
from pictale.model.calibration import Calibration
from pictale.model.scaling import Languages
from pictale.model.targets import Targets, inner_fold_count
from pictale.recipe import Recipe


@dataclass(frozen=True)
class Decision:
    together: Calibration
    alone: Calibration
    prevalence: float
    """The share of positives that the probabilities assume."""
    prior: float
    """What is added to the evidence, in log-odds."""
    threshold: float
    """The log-odds above which the verdict is positive."""

    @staticmethod
    def uncalibrated(factors: int, experts: int, prevalence: float) -> Decision:
        """The network's own probabilities, cut at one half."""
        return Decision(
            Calibration.identity(factors), Calibration.identity(experts), prevalence, 0.0, 0.0
        )

    @staticmethod
    def fit(
        factors: Floats, alone: Floats, targets: Targets, languages: Languages, recipe: Recipe
    ) -> Decision:
        """From the log-odds that an ensemble's members gave to people they were not trained on.

        Without a wanted sensitivity, the threshold is the prevalence, which suits UAR.
        """
        positive, sensitivity = targets.by_visit().positive, recipe.training.sensitivity
        prevalence = assumed_prevalence(targets, recipe)
        prior = float(logit(prevalence))
        together = Calibration.fit(factors, targets, languages, together=True)
        each = Calibration.fit(alone, targets, languages, together=False)
        decision = Decision(together, each, prevalence, prior, threshold=prior)
        if not sensitivity:
            return decision
        patients = targets.visit_means(decision.log_odds(factors, languages))[positive]
        # Of the usual quantiles, this is the one that a new patient exceeds as often as wanted.
        threshold = np.quantile(patients, 1 - sensitivity, method="weibull")
        return replace(decision, threshold=float(threshold))

    def log_odds(self, factors: Floats, languages: Languages) -> Floats:
        return np.asarray(
            self.prior + np.nansum(self.together.evidence(factors, languages), axis=1)
        )

    def assuming(self, prevalence: float) -> Decision:
        """The probabilities for a clinic with another share of positives. Verdicts stay."""
        shift = float(logit(prevalence) - logit(self.prevalence))
        return replace(
            self, prevalence=prevalence, prior=self.prior + shift, threshold=self.threshold + shift
        )


def assumed_prevalence(targets: Targets, recipe: Recipe) -> float:
    """The share of positives that the probabilities of a model of these recordings assume."""
    if inner_fold_count(targets, recipe) > 1:
        return float(targets.by_visit().positive.mean())
    return 0.5 if recipe.loss.balance else float(targets.positive.mean())
