"""An evaluation's result in plain sentences. The report and the terminal both open with them."""

import math
from collections.abc import Iterator

from pictale.evaluation.intervals import Score
from pictale.evaluation.metrics import Metrics
from pictale.evaluation.result import Evaluation
from pictale.report.wording import column_name, counted, group_name, listed, number, scored

CHANCE = 0.5


def summary(evaluation: Evaluation) -> list[str]:
    """The headline, followed by the other findings."""
    metrics = evaluation.metrics
    if math.isnan(metrics.participant.auc.value):
        return [*_unscored(evaluation), *_exclusions(metrics)]
    return [
        _headline(evaluation),
        _verdicts(evaluation),
        *_languages(metrics),
        *_audit(metrics),
        *_covariates(metrics),
        *_leak(metrics),
        *_mmse(metrics),
        *_exclusions(metrics),
    ]


def beats_chance(score: Score) -> bool:
    return score.low > CHANCE


def _headline(evaluation: Evaluation) -> str:
    sides, metrics = evaluation.sides, evaluation.metrics
    auc, people = metrics.participant.auc, counted(metrics.counts.participants, "participant")
    task = f"{sides.positive_name} from {sides.negative_name}"
    if evaluation.seen_in_training:
        seen = counted(evaluation.seen_in_training, "recording")
        return (
            f"This is no fair test, since the model was trained on {seen} of this study: its AUC "
            f"of {scored(auc)} for telling {task} is inflated."
        )
    if beats_chance(auc):
        finding = f"The model tells {task} better than chance"
    else:
        finding = (
            f"The model is no better than chance at telling {task}, as far as this study shows"
        )
    return f"{finding}: its AUC is {scored(auc, explained=True)} in {people} new to it."


def _verdicts(evaluation: Evaluation) -> str:
    scores, sides = evaluation.metrics.participant, evaluation.sides
    return (
        f"It recognised {number(scores.sensitivity.value, '.0%')} of the {sides.positive_name} "
        f"participants and {number(scores.specificity.value, '.0%')} of the {sides.negative_name} "
        f"participants, a UAR of {scored(scores.uar)}. Guessing gives 0.50 for both UAR and AUC."
    )


def _unscored(evaluation: Evaluation) -> Iterator[str]:
    counts, sides = evaluation.metrics.counts, evaluation.sides
    predicted = counted(len(evaluation.predictions), "recording")
    if counts.participants:
        only = sides.name(counts.positive > 0)
        yield f"The model predicted {predicted}, but every label is {only}, so there is no AUC."
    else:
        yield f"The model predicted {predicted}. None has a label, so there is no score."


def _languages(metrics: Metrics) -> Iterator[str]:
    languages = metrics.subgroups.get("language", {})
    for code, results in languages.items():
        name, people = group_name("language", code), results.counts.participants
        auc, opening = results.participant.auc, f"In {name} ({counted(people, 'participant')})"
        if people == metrics.counts.participants:
            yield f"Every participant spoke {name}, so the result holds for that language alone."
        elif math.isnan(auc.value):
            yield f"{opening}, everyone is on one side, so there is no AUC."
        else:
            verdict = "better than chance" if beats_chance(auc) else "not clearly above chance"
            uar = scored(results.participant.uar)
            yield f"{opening}, UAR is {uar} and the AUC is {scored(auc)}: {verdict}."


def _audit(metrics: Metrics) -> Iterator[str]:
    flagged = {column_name(name): each for name, each in metrics.shortcuts.items() if each.flagged}
    if not metrics.shortcuts:
        yield "No shortcut could be checked: the study gives no ages, sexes, sites or the like."
    elif not flagged:
        tried = listed(map(column_name, metrics.shortcuts))
        yield f"No shortcut is flagged. Checked: {tried}."
    for name, each in flagged.items():
        within, alike = each.model_auc_within, f"people who are alike in {name}"
        if math.isnan(within.low):
            verdict = f"Too few {alike} differ in label to tell whether the model holds up"
        else:
            holds = "holds up" if beats_chance(within) else "is not shown to hold up"
            verdict = f"Among {alike}, the model {holds}: AUC {scored(within)}"
        yield (
            f"Flagged: {name} is linked to the label, and alone has an AUC of "
            f"{scored(each.auc)}. {verdict}."
        )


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


def _mmse(metrics: Metrics) -> Iterator[str]:
    if mmse := metrics.mmse:
        verdict = "better" if mmse.rmse_change.high < 0 else "not clearly better"
        yield (
            f"Its MMSE estimates have an RMSE of {scored(mmse.rmse)} points, {verdict} than the "
            f"{number(mmse.baseline_rmse.value)} of guessing the mean."
        )


def _exclusions(metrics: Metrics) -> Iterator[str]:
    if metrics.excluded:
        yield f"{counted(len(metrics.excluded), 'recording')} could not be used, and went unscored."
    for reason, count in metrics.set_aside.items():
        yield f"Left out: {counted(count, 'recording')} ({reason})."
