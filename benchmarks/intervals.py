"""How often the 95% interval of the AUC misses the truth, in simulated studies.

    python benchmarks/intervals.py [--studies 200]

Each synthetic study has 60 people and 30 features, and is cross-validated by the default recipe.
The truth is the AUC, in 2,000 new people, of the model that `train` would fit to that study.
"""

import argparse
from dataclasses import replace

import numpy as np
import torch
from sklearn.metrics import roc_auc_score

from pictale.evaluation.intervals import Bootstrap
from pictale.evaluation.panel import Panel
from pictale.evaluation.splits import cross_validation
from pictale.extractors.inputs import Features, Input
from pictale.model.detector import Detector, fit_detector
from pictale.model.targets import Targets
from pictale.recipe import DEFAULT

PEOPLE, NEW_PEOPLE, WIDTH, TELLING = 60, 2000, 30, 5
EFFECTS = {"no signal": 0.0, "AUC near 0.75": 0.65}


def simulated(
    people: int, effect: float, generator: np.random.Generator
) -> tuple[Features, Targets]:
    person, unknown = np.arange(people), (None,) * people
    positive = person % 2 == 0
    matrix = generator.normal(size=(people, WIDTH))
    matrix[positive, :TELLING] += effect
    targets = Targets(positive, person, person, 0 * person, 0 * person - 1, np.nan * person)
    return Features({"table": tuple(map(Input, matrix))}, unknown, unknown), targets


def fitted(features: Features, targets: Targets, rows: np.ndarray) -> Detector:
    return fit_detector(features.take(rows), targets.take(rows), DEFAULT, torch.device("cpu"))[0]


def one_study(effect: float, seed: int) -> tuple[float, float, bool, bool]:
    """The truth, the estimate, and whether the plain and the corrected interval miss."""
    generator = np.random.default_rng(seed)
    features, targets = simulated(PEOPLE, effect, generator)
    splits, log_odds = cross_validation(targets, DEFAULT), np.zeros((1, PEOPLE))
    for _, _, tested in splits:
        detector = fitted(features, targets, np.flatnonzero(~tested))
        log_odds[0, tested] = detector.judge(features.take(np.flatnonzero(tested))).log_odds
    truth = 0.5
    if effect:
        new, labels = simulated(NEW_PEOPLE, effect, generator)
        final = fitted(features, targets, np.arange(PEOPLE))
        truth = roc_auc_score(labels.positive, final.judge(new).log_odds)
    panel = Panel(targets, log_odds, 0 * log_odds, Bootstrap(PEOPLE, seed))
    plain = panel.score("auc")
    corrected = replace(panel, bootstrap=Bootstrap(PEOPLE, seed, splits.count)).score("auc")
    misses = [not each.low <= truth <= each.high for each in (plain, corrected)]
    return truth, plain.value, *misses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    studies = parser.parse_args().studies
    torch.set_num_threads(1)
    print("Studies | True AUC | Estimated AUC | Plain interval misses | Corrected interval misses")
    for title, effect in EFFECTS.items():
        truth, estimate, *misses = np.mean([one_study(effect, n) for n in range(studies)], axis=0)
        rates = (f"{each:.1%}" for each in misses)
        print(
            f"{studies}, {title}", f"{truth:.3f}", f"{estimate:.3f}", *rates, sep=" | ", flush=True
        )


if __name__ == "__main__":
    main()
