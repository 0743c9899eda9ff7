"""How often the 95% intervals miss the truth, and how wide they are, in simulated studies.

    python benchmarks/intervals.py [--studies 500] [--cache .pictale]

Each synthetic study is a table of features, and is evaluated by the default recipe. The truth is
the score of the model that `train` would fit to that study, in 4,000 new people at new sites. The
models' predictions are kept in the cache, so a second run tries another interval in minutes.
"""

import argparse
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch

from pictale.arrays import Arrays
from pictale.evaluation.cross_validation import VERSION
from pictale.evaluation.intervals import Bootstrap
from pictale.evaluation.scorer import Scorer
from pictale.evaluation.splits import Splits, stratified_folds
from pictale.evaluation.statistics import auc
from pictale.extractors.dataset import Features
from pictale.extractors.protocol import Feature
from pictale.extractors.registry import load_extractors
from pictale.model.detector import Detector, fit_detector
from pictale.model.targets import Targets
from pictale.recipe import DEFAULT
from pictale.runtime.cache import Cache

NEW_PEOPLE, TELLING = 4000, 5
SCORES = ("auc", "uar", "sensitivity")


@dataclass(frozen=True)
class Design:
    sites: tuple[tuple[int, int], ...]
    """The patients and the controls of each. Several sites are held out one at a time."""
    effect: float
    """How much higher patients are in five of the features, in standard deviations."""
    features: int = 30
    site_spread: float = 0.0
    """How far a site's microphone moves each feature, in standard deviations."""


UNEVEN = ((24, 6), (15, 15), (6, 24))
DESIGNS = {
    "30 against 30, no signal": Design(((30, 30),), 0.0),
    "30 against 30, a signal": Design(((30, 30),), 0.65),
    "30 against 30, a strong signal": Design(((30, 30),), 1.26),
    "10 against 10, no signal": Design(((10, 10),), 0.0),
    "10 against 10, a signal": Design(((10, 10),), 0.9),
    "6 against 90, no signal": Design(((6, 90),), 0.0),
    "6 against 90, no signal in two features": Design(((6, 90),), 0.0, 2),
    "6 against 90, a signal": Design(((6, 90),), 0.9),
    "three sites held out, no signal": Design(UNEVEN, 0.0),
    "three sites held out, a signal": Design(UNEVEN, 0.65),
    "the same with three microphones, no signal": Design(UNEVEN, 0.0, site_spread=0.3),
    "the same with three microphones, a signal": Design(UNEVEN, 0.65, site_spread=0.3),
}


def people_of(design: Design, times: int = 1) -> tuple[Targets, np.ndarray]:
    """The targets and each person's site, with so many `times` the sites."""
    sizes = np.ravel(design.sites * times)
    cell = np.repeat(np.arange(len(sizes)), sizes)
    person = np.arange(len(cell))
    targets = Targets(cell % 2 == 0, person, person, 0 * person, 0 * person - 1, np.nan * person)
    return targets, cell // 2


def splits_of(design: Design) -> Splits:
    targets, site = people_of(design)
    return Splits("hold-out", site[None]) if site.any() else stratified_folds(targets, DEFAULT)


def simulate(design: Design, seed: int) -> Arrays:
    """One study's predictions, and the true values of the `SCORES`."""
    generator = np.random.default_rng(seed)

    def measured(targets: Targets, site: np.ndarray) -> Features:
        microphones = generator.normal(0, design.site_spread, (site.max() + 1, design.features))
        matrix = generator.normal(size=(len(site), design.features)) + microphones[site]
        matrix[targets.positive, :TELLING] += design.effect
        table = load_extractors(
            DEFAULT.changed({"experts": ["table"]}), "cpu", list(map(str, range(matrix.shape[1])))
        )
        return Features(table, {"table": tuple(map(Feature, matrix))}, *[(None,) * len(site)] * 2)

    def fitted(rows: np.ndarray) -> Detector:
        cpu = torch.device("cpu")
        return fit_detector(features.take(rows), targets.take(rows), DEFAULT, cpu)[0]

    targets, site = people_of(design)
    features = measured(targets, site)
    log_odds, threshold = np.zeros((2, 1, len(site)))
    for _, _, tested in splits_of(design):
        judged = fitted(np.flatnonzero(~tested)).predict(features.take(np.flatnonzero(tested)))
        log_odds[0, tested], threshold[0, tested] = judged.log_odds, judged.threshold
    new, new_site = people_of(design, NEW_PEOPLE // len(site))
    final = fitted(np.arange(len(site))).predict(measured(new, new_site))
    is_right = (final.log_odds > final.threshold) == new.positive
    recalls = [is_right[new.positive == side].mean() for side in (True, False)]
    (within_sites,) = auc(
        np.ones((1, len(new))), new.positive, final.log_odds[None], new_site[None]
    )
    truth = (
        [within_sites, np.mean(recalls), recalls[0]] if design.effect else [0.5, 0.5, recalls[0]]
    )
    return {"log_odds": log_odds, "threshold": threshold, "truth": np.array(truth)}


def outcome(design: Design, seed: int, cache: Cache) -> np.ndarray:
    """For each of the `SCORES`: the truth, the estimate, whether the interval misses, its width."""
    study = cache.arrays("simulated", (VERSION, design, seed), partial(simulate, design, seed))
    targets, splits = people_of(design)[0], splits_of(design)
    bootstrap = Bootstrap(len(targets), seed, splits.count)
    scorer = Scorer(
        targets,
        study["log_odds"],
        study["threshold"],
        splits.folds,
        bootstrap,
        splits.kind == "hold-out",
    )
    return np.array(
        [
            (truth, score.value, not score.low <= truth <= score.high, score.high - score.low)
            for truth, score in zip(
                study["truth"], map(scorer.by_visit().score, SCORES), strict=True
            )
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--cache", type=Path, default=Path(".pictale"))
    arguments = parser.parse_args()
    cache = Cache(arguments.cache)
    torch.set_num_threads(1)
    print("| Design | True AUC | Mean estimate |", *(f"{x}: misses (width) |" for x in SCORES))
    for title, design in DESIGNS.items():
        means = np.mean([outcome(design, n, cache) for n in range(arguments.studies)], axis=0)
        cells = (f"{misses:.1%} ({width:.2f}) |" for _, _, misses, width in means)
        print(f"| {title} | {means[0, 0]:.2f} | {means[0, 1]:.2f} |", *cells, flush=True)


if __name__ == "__main__":
    main()
