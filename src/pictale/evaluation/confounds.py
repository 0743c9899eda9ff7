"""The audit: could something other than speech have given the label away?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from pictale.arrays import Floats, Indices
from pictale.corpora.columns import ALWAYS_GROUPS, Kind, numbers_in
from pictale.corpora.confounds import permutation_p_value
from pictale.evaluation.baselines import as_columns, baseline, standardised
from pictale.evaluation.intervals import Score
from pictale.evaluation.predictions import HeldOutPredictions
from pictale.evaluation.quality import QUALITY
from pictale.model.targets import most_folds, numbered

FALSE_ALARMS = 0.05
"""The chance that an audit flags anything in a study with no shortcut at all."""
CHANCE = 0.5
AUDITED: tuple[Kind, ...] = ("groups", "numbers", "dates")
"""The kinds of the study's own columns that could be shortcuts."""

_SHUFFLES_A_SHORTCUT = 1000
_ALIKE_WITHIN = 0.5
"""People are alike in a number if it falls in the same band, this many standard deviations wide."""
_MOST_CODES = 6
"""So few numbers may stand for groups, such as rooms, that have no order."""

_OF_THE_RECORDING = (
    "age",
    "sex",
    "education",
    "language",
    "picture",
    "transcript_source",
    "duration",
)
BACKGROUND = "background"
_BUILT_IN = (*_OF_THE_RECORDING, *QUALITY, BACKGROUND)
SHORTCUTS = (*_BUILT_IN, *ALWAYS_GROUPS)


@dataclass(frozen=True)
class Shortcut:
    auc: Score
    """Of the shortcut alone, on the model's folds."""
    flagged: bool
    model_auc_within: Score
    """The model's AUC among people who are alike in it."""
    p_value: float
    """Of its link to the label, corrected for how many shortcuts were tried."""
    explains_most: bool
    """Whether it is flagged, and could account for over half of the model's lead on chance."""


@dataclass(frozen=True)
class _Candidate:
    columns: Floats
    is_category: bool

    @staticmethod
    def of(values: Sequence[float | str | None]) -> _Candidate:
        return _Candidate(as_columns(values), any(isinstance(each, str) for each in values))


def audit(predictions: HeldOutPredictions) -> dict[str, Shortcut]:
    """Each shortcut that differs between the people who were scored."""
    targets, model = predictions.by_recording.targets, predictions.by_participant
    if most_folds(targets) < 2:
        return {}
    candidates = dict(_candidates(predictions))
    by_visit = {
        name: targets.visit_means(each.columns[predictions.scored])
        for name, each in candidates.items()
    }
    by_visit = {name: columns for name, columns in by_visit.items() if _ranked(columns).any()}
    # Holm's correction multiplies by the number of shortcuts, so more of them need finer p-values.
    shuffles, seed = _SHUFFLES_A_SHORTCUT * max(len(by_visit), 10), predictions.recipe.seed
    firsts = np.unique(model.targets.person, return_index=True)[1]
    p_values = _holm(
        {
            name: permutation_p_value(
                _ranked(columns[firsts]),
                model.targets.positive[firsts],
                candidates[name].is_category,
                shuffles,
                seed,
            )
            for name, columns in by_visit.items()
        }
    )
    halfway = (model.score("auc").value + CHANCE) / 2
    pooled = model.with_log_odds(model.log_odds - model.threshold, 0 * model.folds)
    shortcuts = {}
    for name, columns in by_visit.items():
        simple = baseline(predictions, candidates[name].columns, balanced=True)
        if name == BACKGROUND:
            columns = simple.log_odds.mean(axis=0)[:, None]
        strata = _strata(columns, candidates[name].is_category)
        alone, within = simple.score("auc"), model.among_alike(strata).score("auc")
        flagged = p_values[name] < FALSE_ALARMS
        # Small folds hold few people who are alike. Pairs across folds are many, and err downwards.
        across = pooled.among_alike(strata).score("auc")
        holds = within.value >= halfway or across.value >= halfway  # NaN, for no pair, does not.
        explains_most = flagged and alone.value > halfway > CHANCE and not holds
        shortcuts[name] = Shortcut(alone, flagged, within, p_values[name], explains_most)
    return shortcuts


def _candidates(predictions: HeldOutPredictions) -> Iterator[tuple[str, _Candidate]]:
    recordings = predictions.recordings
    for name in _OF_THE_RECORDING:
        yield name, _Candidate.of([getattr(each, name) for each in recordings])
    for name, measure in QUALITY.items():
        yield name, _Candidate.of(list(map(measure, recordings)))
    spectra = [recording.sound.background if recording.sound else () for recording in recordings]
    missing = (np.nan,) * max(1, *map(len, spectra))
    yield BACKGROUND, _Candidate(np.array([each or missing for each in spectra]), False)
    for name, kind in predictions.columns.items():
        title = f"the column {name}" if name in _BUILT_IN else name
        if kind == "groups":
            yield title, _Candidate.of([each.group(name) for each in recordings])
        elif kind in AUDITED:
            yield title, _Candidate(_with_codes(as_columns(numbers_in(recordings, name))), False)


def _with_codes(column: Floats) -> Floats:
    codes = np.unique(column[~np.isnan(column)])
    if len(codes) > _MOST_CODES:
        return column
    return np.column_stack([column, np.where(np.isnan(column), np.nan, column == codes)])


def _ranked(columns: Floats) -> Floats:
    """Centred ranks, and whether each value is missing, which can tell too."""
    both = np.column_stack([columns.round(6), np.isnan(columns).all(axis=1)])
    ranks = rankdata(both, axis=0, nan_policy="omit")
    return np.asarray(np.nan_to_num(ranks - (np.isfinite(both).sum(axis=0) + 1) / 2))


def _holm(p_values: Mapping[str, float]) -> dict[str, float]:
    """Holm's correction for trying several."""
    names = sorted(p_values, key=p_values.__getitem__)
    scaled = [p_values[name] * (len(names) - place) for place, name in enumerate(names)]
    return dict(zip(names, np.minimum(np.maximum.accumulate(scaled), 1).tolist(), strict=True))


def _strata(columns: Floats, is_category: bool) -> Indices:
    if is_category:
        return numbered([tuple(row) for row in columns > 0])
    values = columns[:, :1]
    bands = np.floor(standardised(values, values) / _ALIKE_WITHIN)
    return numbered(np.where(np.isnan(values), np.inf, bands).ravel().tolist())
