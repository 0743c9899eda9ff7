"""An evaluation's result in plain sentences. The report and the terminal both open with them."""

import math
from collections.abc import Iterator

from pictale.errors import counted
from pictale.evaluation.confounds import AUDITED, CHANCE
from pictale.evaluation.intervals import Score
from pictale.evaluation.metrics import Counts, Metrics
from pictale.evaluation.scoring import Evaluation, Overlap
from pictale.report.wording import column_name, group_name, listed, number, percent, scored

_USEFUL = 0.7
"""An interval that reaches this AUC has not ruled out a model that is worth having."""


def summary(evaluation: Evaluation) -> list[str]:
    """The headline, followed by the other findings."""
    metrics = evaluation.metrics
    if math.isnan(metrics.participant.uar.value):
        return [*_unscored(evaluation), *_exclusions(metrics)]
    return [
        " ".join([_headline(evaluation), *_reservations(evaluation)]),
        _verdicts(evaluation),
        *_diagnoses(evaluation),
        *_novelty(evaluation),
        *_languages(metrics),
        *_audit(evaluation),
        *_covariates(metrics),
        *_leak(metrics),
        *_estimates(metrics),
        *_exclusions(metrics),
    ]


def credentials(evaluation: Evaluation) -> tuple[str, ...]:
    """Of the model that learnt from all of these people."""
    counts, classes = evaluation.metrics.counts, evaluation.classes
    size = (
        f"It learnt from {counted(counts.recordings, 'recording')} of {_people(counts)}: "
        f"{counts.positive} {classes.positive_name} and {counts.negative} {classes.negative_name}."
    )
    return size, _headline(evaluation), _verdicts(evaluation), *_estimates(evaluation.metrics)


def beats_chance(score: Score) -> bool:
    return score.low > CHANCE


def _finding(auc: Score) -> str:
    """What an AUC's interval shows. A wide one around chance shows nothing either way."""
    if beats_chance(auc):
        return "better than chance"
    return "little or no better than chance" if auc.high < _USEFUL else "too few people to tell"


def _people(counts: Counts) -> str:
    visits = f"{counted(counts.visits, 'visit')} of " if counts.has_later_visits else ""
    return visits + counted(counts.participants, "participant")


def _headline(evaluation: Evaluation) -> str:
    classes, metrics = evaluation.classes, evaluation.metrics
    auc, task = metrics.participant.auc, f"{classes.positive_name} from {classes.negative_name}"
    if math.isnan(auc.value):
        return (
            f"There is no AUC, since no {evaluation.splits.column} has both "
            f"{classes.positive_name} and {classes.negative_name} participants to compare."
        )
    if unfair := list(_unfair(evaluation.overlap)):
        inflated = "inflated" if evaluation.overlap.recordings else "probably inflated"
        return (
            f"This is no fair test, since {', and '.join(unfair)}: the AUC of {scored(auc)} for "
            f"telling {task} is {inflated}."
        )
    if beats_chance(auc):
        finding = f"The model tells {task} better than chance"
    elif auc.high < CHANCE:
        finding = f"The model tells {task} worse than chance, as it would with swapped labels"
    elif auc.high < _USEFUL:
        finding = f"The model is {_finding(auc)} at telling {task}"
    else:
        finding = f"This study is too small to tell whether the model can separate {task}"
    apart = ", each scored by a model trained on the others" if evaluation.splits.count > 1 else ""
    return (
        f"{finding}: its AUC is {scored(auc, explained=True)} in {_people(metrics.counts)}{apart}."
    )


def _unfair(overlap: Overlap) -> Iterator[str]:
    if overlap.recordings:
        seen = counted(overlap.recordings, "recording")
        yield f"the model was trained on {seen} of this study, or on copies of them"
    if overlap.corpora:
        yield f"{listed(overlap.corpora)} are thought to share people under other names"


def _reservations(evaluation: Evaluation) -> Iterator[str]:
    """What would make a reader misread the headline, if it stood further down."""
    metrics, scores = evaluation.metrics, evaluation.metrics.participant
    yield from _unpaired(evaluation)
    if beats_chance(scores.auc) and min(scores.sensitivity.value, scores.specificity.value) < 0.1:
        called = evaluation.classes.name(scores.sensitivity.value > scores.specificity.value)
        yield f"But its threshold is of no use here, since it calls nearly everyone {called}."
    missed = [x for x, each in metrics.diagnoses.items() if not beats_chance(each.participant.auc)]
    if missed and beats_chance(metrics.participant.auc):
        negative = evaluation.classes.negative_name
        for label in missed:
            auc = metrics.diagnoses[label].participant.auc
            why = "too few people to score" if math.isnan(auc.value) else f"AUC {scored(auc)}"
            yield f"It is not shown to tell {label} alone from {negative}: {why}."
    explaining = {name: each for name, each in metrics.shortcuts.items() if each.explains_most}
    if explaining:
        strongest = max(explaining, key=lambda name: explaining[name].auc.value)
        yield (
            f"Most of that score may come from {listed(map(column_name, explaining))}, and not "
            f"from speech: {column_name(strongest)} alone has an AUC of "
            f"{number(explaining[strongest].auc.value)}."
        )


def _verdicts(evaluation: Evaluation) -> str:
    scores, classes = evaluation.metrics.participant, evaluation.classes
    unit = "visits" if evaluation.metrics.counts.has_later_visits else "participants"
    return (
        f"It recognised {percent(scores.sensitivity.value)} of the {classes.positive_name} "
        f"{unit} and {percent(scores.specificity.value)} of the {classes.negative_name} "
        f"{unit}, a UAR of {scored(scores.uar)}. Guessing gives 0.50 for both UAR and AUC."
    )


def _diagnoses(evaluation: Evaluation) -> Iterator[str]:
    for label, results in evaluation.metrics.diagnoses.items():
        auc, people = results.participant.auc, counted(results.counts.positive, "participant")
        opening = f"For {label} alone ({people}) against {evaluation.classes.negative_name}"
        if math.isnan(auc.value):
            yield f"{opening}, there are too few people to give an AUC."
        else:
            yield f"{opening}, the AUC is {scored(auc)}: {_finding(auc)}."


def _novelty(evaluation: Evaluation) -> Iterator[str]:
    """What was checked of a separate test set, and what cannot be."""
    kind, overlap = evaluation.splits.kind, evaluation.overlap
    if kind in ("test", "model") and not (overlap.recordings or overlap.corpora):
        unchecked = {
            "test": "The two corpora share no id, but pictale cannot rule out one person under two",
            "model": "A model holds no ids, so these may be later visits of its own participants",
        }
        too_small = counted(overlap.unchecked, "recording")
        copies = (
            f"In {too_small} there are too few words or digits to know a copy of a training one."
            if overlap.unchecked
            else "No exact copy of a training recording was found."
        )
        yield f"{copies} {unchecked[kind]}, which would inflate the score."


def _unpaired(evaluation: Evaluation) -> Iterator[str]:
    if 0 < evaluation.unpaired < evaluation.metrics.counts.participants:
        yield (
            f"The AUC leaves out {counted(evaluation.unpaired, 'participant')}, whose "
            f"{evaluation.splits.column or 'fold'} has no one of the other class."
        )


def _unscored(evaluation: Evaluation) -> Iterator[str]:
    counts, classes = evaluation.metrics.counts, evaluation.classes
    predicted = counted(len(evaluation.predictions), "recording")
    if counts.participants:
        only = classes.name(counts.positive > 0)
        yield f"The model predicted {predicted}, but every label is {only}, so there is no AUC."
    else:
        yield f"The model predicted {predicted}. None has a label, so there is no score."


def _languages(metrics: Metrics) -> Iterator[str]:
    languages = metrics.subgroups.get("language", {})
    for code, results in languages.items():
        name, people = group_name("language", code), results.counts.participants
        auc, opening = results.participant.auc, f"In {name} ({_people(results.counts)})"
        if people == metrics.counts.participants:
            yield f"Every participant spoke {name}, so the result holds for that language alone."
        elif 0 in (results.counts.positive, results.counts.negative):
            yield f"{opening}, everyone is in one class, so there is no AUC."
        elif math.isnan(auc.value):
            yield f"{opening}, there are too few people to give an AUC."
        else:
            uar = scored(results.participant.uar)
            yield f"{opening}, UAR is {uar} and the AUC is {scored(auc)}: {_finding(auc)}."


def _audit(evaluation: Evaluation) -> Iterator[str]:
    metrics = evaluation.metrics
    flagged = {column_name(name): each for name, each in metrics.shortcuts.items() if each.flagged}
    if min(metrics.counts.positive, metrics.counts.negative) < 2:
        yield "No shortcut could be checked, since one class has a single participant."
    elif not metrics.shortcuts:
        yield "No shortcut could be checked: no age, sex, site or the like was found that varies."
    elif not flagged:
        tried = listed(map(column_name, metrics.shortcuts))
        untried = [name for name, kind in evaluation.columns.items() if kind not in AUDITED]
        rest = f" Not checked: {listed(map(column_name, untried))}." if untried else ""
        yield f"No shortcut is flagged. Checked: {tried}.{rest}"
    for name, each in flagged.items():
        within, alike = each.model_auc_within, f"people who are alike in {name}"
        if math.isnan(within.low):
            verdict = f"Too few {alike} differ in label to tell whether the model holds up"
        else:
            holds = "holds up" if beats_chance(within) else "is not shown to hold up"
            verdict = f"Among {alike}, the model {holds}: AUC {scored(within)}"
        alone = (
            "" if math.isnan(each.auc.value) else f", and alone has an AUC of {scored(each.auc)}"
        )
        yield f"Flagged: {name} is linked to the label{alone}. {verdict}."


def _covariates(metrics: Metrics) -> Iterator[str]:
    if added := metrics.covariates:
        adds = "raises" if added.auc_change.low > 0 else "is not shown to raise"
        yield (
            f"Speech {adds} the AUC of {listed(map(column_name, added.names))}: it goes from "
            f"{number(added.auc.value)} to {number(added.auc_with_speech.value)}, a change of "
            f"{scored(added.auc_change)}, and the Brier score changes by "
            f"{scored(added.brier_change, '.3f')}."
        )


def _leak(metrics: Metrics) -> Iterator[str]:
    if metrics.leaky:
        leaky, honest = metrics.leaky.participant, metrics.participant
        yield (
            "Split by recording, with one person on both sides, the same recipe would claim an "
            f"AUC of {number(leaky.auc.value)} and a UAR of {number(leaky.uar.value)}. That split "
            f"leaks: report {number(honest.auc.value)} and {number(honest.uar.value)}."
        )


def _estimates(metrics: Metrics) -> Iterator[str]:
    if score := metrics.score:
        change = score.rmse_change
        verdict = (
            "better"
            if change.high < 0
            else "not clearly better"
            if change.value < 0
            else "no better"
        )
        yield (
            f"Its {column_name(score.name)} estimates have an RMSE of {scored(score.rmse)}, "
            f"{verdict} than the {number(score.baseline_rmse.value)} of guessing the mean."
        )


def _exclusions(metrics: Metrics) -> Iterator[str]:
    if metrics.excluded:
        yield f"{counted(len(metrics.excluded), 'recording')} could not be used, and went unscored."
    for reason, count in metrics.set_aside.items():
        yield f"Left out: {counted(count, 'recording')} ({reason})."
