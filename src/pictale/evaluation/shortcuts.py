"""The audit: could something other than speech have given the label away?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.stats import rankdata

from pictale.case import Case
from pictale.evaluation import statistics
from pictale.evaluation.baselines import as_columns, baseline
from pictale.evaluation.intervals import Score
from pictale.evaluation.outcomes import Outcomes
from pictale.model.folds import most_folds
from pictale.model.targets import Floats, Indices, Targets, numbered

FALSE_ALARMS = 0.05
"""The chance that an audit flags anything in a study with no shortcut at all."""
_SHUFFLES, _AT_ONCE = 10_000, 500
_ALIKE_WITHIN = 0.5
"""People are alike in a number if it falls in the same band, this many standard deviations wide."""

_SHORTCUTS: dict[str, Callable[[Case], float | str | None]] = {
    "age": lambda case: case.recording.age,
    "sex": lambda case: case.recording.sex,
    "education": lambda case: case.recording.education,
    "language": lambda case: case.recording.language,
    "picture": lambda case: case.recording.picture,
    "site": lambda case: case.recording.group("site"),
    "device": lambda case: case.recording.group("device"),
    "examiner": lambda case: case.recording.group("examiner"),
    "transcript_source": lambda case: case.transcript_source,
    "duration": lambda case: case.duration,
}
BACKGROUND = "background"
SHORTCUTS = (*_SHORTCUTS, BACKGROUND)


@dataclass(frozen=True)
class Shortcut:
    auc: Score
    """Of the shortcut alone, on the model's folds."""
    flagged: bool
    model_auc_within: Score
    """The model's AUC among people who are alike in it."""
    p_value: float
    """Of its link to the label, corrected for how many shortcuts were tried."""


@dataclass(frozen=True)
class _Candidate:
    columns: Floats
    is_category: bool


def audit(outcomes: Outcomes) -> dict[str, Shortcut]:
    """Each shortcut that differs between the people who were scored."""
    targets, model = outcomes.recordings.targets, outcomes.participants
    if most_folds(targets) < 2:
        return {}
    candidates = _candidates(outcomes.cases)
    by_visit = {
        name: targets.visit_means(each.columns[outcomes.scored])
        for name, each in candidates.items()
    }
    by_visit = {name: columns for name, columns in by_visit.items() if _ranked(columns).any()}
    chances = _holm(
        {
            name: _chance(
                columns, model.targets, candidates[name].is_category, outcomes.recipe.seed
            )
            for name, columns in by_visit.items()
        }
    )
    shortcuts = {}
    for name, columns in by_visit.items():
        alone = baseline(outcomes, candidates[name].columns, balanced=True)
        if name == BACKGROUND:
            columns = alone.log_odds.mean(axis=0)[:, None]
        strata = _strata(columns, candidates[name].is_category)
        within = model.draws_of(partial(statistics.auc, strata=strata))
        shortcuts[name] = Shortcut(
            alone.score("auc"),
            chances[name] < FALSE_ALARMS,
            model.bootstrap.share(within, _comparable(strata, model.targets)),
            chances[name],
        )
    return shortcuts


def _candidates(cases: Sequence[Case]) -> dict[str, _Candidate]:
    candidates = {}
    for name, read in _SHORTCUTS.items():
        values = [read(case) for case in cases]
        candidates[name] = _Candidate(as_columns(values), any(isinstance(v, str) for v in values))
    spectra = [case.sound.background if case.sound else () for case in cases]
    missing = (np.nan,) * max(1, *map(len, spectra))
    return candidates | {BACKGROUND: _Candidate(np.array([s or missing for s in spectra]), False)}


def _ranked(columns: Floats) -> Floats:
    """Centred ranks of unit length, and whether each value is missing, which can tell too."""
    both = np.column_stack([columns.round(6), np.isnan(columns).all(axis=1)])
    ranks = rankdata(both, axis=0, nan_policy="omit")
    ranks = np.nan_to_num(ranks - (np.isfinite(both).sum(axis=0) + 1) / 2)
    return np.asarray(ranks / np.maximum(np.linalg.norm(ranks, axis=0), 1e-12))


def _chance(columns: Floats, visits: Targets, is_category: bool, seed: int) -> float:
    """How often shuffled labels are linked to the columns as strongly as the true ones.

    Categories add up their links, as in a chi-squared test. Of other columns, the strongest counts,
    so that a hum in one band of the background is not lost among the rest.
    """
    one_each = np.unique(visits.person, return_index=True)[1]
    ranks, labels = _ranked(columns[one_each]), visits.positive[one_each].astype(np.float64)

    def link(labellings: Floats) -> Floats:
        squares = (labellings @ ranks) ** 2
        return np.asarray(squares.sum(axis=1) if is_category else squares.max(axis=1))

    generator, observed = np.random.default_rng(seed), link(labels[None])[0]
    as_strong = sum(
        (link(generator.permuted(np.tile(labels, (_AT_ONCE, 1)), axis=1)) >= observed - 1e-9).sum()
        for _ in range(_SHUFFLES // _AT_ONCE)
    )
    return float((as_strong + 1) / (_SHUFFLES + 1))


def _holm(chances: Mapping[str, float]) -> dict[str, float]:
    """Holm's correction for trying several."""
    names = sorted(chances, key=chances.__getitem__)
    scaled = [chances[name] * (len(names) - place) for place, name in enumerate(names)]
    return dict(zip(names, np.minimum(np.maximum.accumulate(scaled), 1).tolist(), strict=True))


def _strata(columns: Floats, is_category: bool) -> Indices:
    if is_category:
        return numbered([tuple(row) for row in columns > 0])
    values = columns[:, 0]
    known = values[~np.isnan(values)]
    bands = np.floor((values - known.mean()) / (_ALIKE_WITHIN * known.std() or 1))
    return numbered(np.nan_to_num(bands, nan=np.inf).tolist())


def _comparable(strata: Indices, visits: Targets) -> int:
    """The people on the smaller side, in the strata that hold both."""
    positives, negatives = (np.bincount(strata, visits.positive == side) for side in (True, False))
    return int(np.minimum(positives, negatives).sum())
