"""The tables of an evaluation."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from pictale.evaluation.intervals import Score
from pictale.evaluation.metrics import Metrics, Results
from pictale.evaluation.population import FlowStep, Group, Summary
from pictale.evaluation.scorer import FEWEST_IN_SUBGROUP, Scores
from pictale.evaluation.scoring import Evaluation
from pictale.evaluation.usage import Use
from pictale.report.methods import active_experts
from pictale.report.privacy import public_values
from pictale.report.table import Entry, ReportTable
from pictale.report.wording import UNKNOWN, capitalised, column_name, group_name, number, percent

_SCORES = {
    "auc": "AUC",
    "uar": "UAR",
    "f1": "F1",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "brier": "Brier score",
}
_QUALITY = {
    "interviewer_share": ("Interviewer's share, %", 100),
    "signal_to_noise": ("Signal-to-noise ratio, dB", 1),
    "bandwidth": ("Bandwidth, kHz", 0.001),
    "clipping": ("Clipped samples, %", 100),
}
_UNITS = {"age": ", years", "education": ", years"}


def tables(evaluation: Evaluation) -> dict[str, ReportTable]:
    """By file name. A table with nothing to show is left out."""
    metrics = evaluation.metrics
    every = {
        "population": population_table(evaluation.population),
        "training-population": population_table(evaluation.training_population),
        "flow": flow_table(evaluation.flow),
        "flag-counts": _flag_counts(evaluation),
    }
    if metrics.counts.participants:
        every |= {
            "scores": _scores(metrics),
            "subgroups": _subgroups(evaluation),
            "experts": _experts(evaluation),
            "measures-used": _uses(evaluation, "Measure", evaluation.usage.measures),
            "words-used": _uses(evaluation, "Word", evaluation.usage.words),
            "shortcuts": _shortcuts(metrics),
            "covariates": _covariates(metrics),
        }
    return {name: table for name, table in every.items() if table}


def population_table(groups: Mapping[str, Group]) -> ReportTable:
    def spread(summary: Summary | None, group: Group, total: int, scale: float = 1) -> str:
        if summary is None or min(summary.count, group.participants) < FEWEST_IN_SUBGROUP:
            return UNKNOWN
        known = f", n = {summary.count}" if summary.count < total else ""
        deviation = number(summary.sd and summary.sd * scale, ".1f")
        return f"{summary.mean * scale:.1f} ({deviation}){known}"

    def rows() -> Iterator[tuple[Entry, ...]]:
        each = groups.values()
        yield "Participants", *(group.participants for group in each)
        yield "Recordings", *(group.recordings for group in each)
        for name in next(iter(each)).numbers:
            if any(group.numbers[name] for group in each):
                yield (
                    f"{capitalised(column_name(name))}{_UNITS.get(name, '')}: mean (SD)",
                    *(spread(g.numbers[name], g, g.participants) for g in each),
                )
        for name in ("sex", "language"):
            values = {value for group in each for value in group.categories[name]}
            for value in sorted(values, key=lambda value: value or "~") if values != {None} else ():
                title = f"{name.title()}: {group_name(name, value)}"
                yield title, *(group.categories[name].get(value, 0) for group in each)
        if any(group.duration for group in each):
            yield (
                "Recording length, s: mean (SD)",
                *(spread(g.duration, g, g.recordings) for g in each),
            )
            yield "Interviewer removed, s: mean (SD)", *(spread(g.time_removed, g, 0) for g in each)
            for name, (title, scale) in _QUALITY.items():
                yield f"{title}: mean (SD)", *(spread(g.quality[name], g, 0, scale) for g in each)

    return ReportTable(("", *groups), list(rows()) if groups else [])


def flow_table(flow: Sequence[FlowStep]) -> ReportTable:
    labels = list(flow[0].by_label)
    rows = [
        (
            capitalised(f"{step.stage}: {step.reason}" if step.reason else step.stage),
            *("{} ({})".format(*step.by_label.get(label, (0, 0))) for label in labels),
        )
        for step in flow
    ]
    return ReportTable(("Participants (recordings)", *labels), rows)


def _flag_counts(evaluation: Evaluation) -> ReportTable:
    kinds = (kind for flags in evaluation.flags.values() for kind in {flag.kind for flag in flags})
    rows = [(kind.replace("_", " "), count) for kind, count in sorted(Counter(kinds).items())]
    return ReportTable(("Flag", "Recordings"), rows)


def _scores(metrics: Metrics) -> ReportTable:
    columns: dict[str, Scores] = {
        "By participant": metrics.participant,
        "By recording": metrics.recording,
        "Always the larger class": Scores(
            *(Score(x.value) for x in vars(metrics.majority).values())
        ),
    }
    if metrics.leaky:
        columns["Leaky split, by participant"] = metrics.leaky.participant
        columns["Leaky split, by recording"] = metrics.leaky.recording
    rows = [
        (title, *(getattr(x, name) for x in columns.values())) for name, title in _SCORES.items()
    ]
    return ReportTable(("", *columns), rows)


def _subgroups(evaluation: Evaluation) -> ReportTable:
    def row(title: str, each: Results) -> tuple[Entry, ...]:
        people, recordings, counts = each.participant, each.recording, each.counts
        sizes = f"{counts.positive} / {counts.negative}"
        return title, sizes, people.auc, people.uar, people.f1, recordings.uar, recordings.f1

    metrics, classes = evaluation.metrics, evaluation.classes
    rows = [
        row(f"{label} against {classes.negative_name}", x) for label, x in metrics.diagnoses.items()
    ]
    rows += [
        row(f"{capitalised(column)}: {name}", results)
        for column, groups in metrics.subgroups.items()
        for name, results in zip(public_values(column, groups), groups.values(), strict=True)
    ]
    sizes = f"{classes.positive_name} / {classes.negative_name}"
    return ReportTable(("", sizes, "AUC", "UAR", "F1", "UAR by recording", "F1 by recording"), rows)


def _experts(evaluation: Evaluation) -> ReportTable:
    active, metrics = active_experts(evaluation), evaluation.metrics
    rows: list[tuple[Entry, ...]] = [
        (name.title(), each.auc, each.uar, each.abstained)
        for name, each in metrics.experts.items()
        if name in active
    ]
    rows.append(("All together", metrics.participant.auc, metrics.participant.uar, ""))
    return ReportTable(("Expert", "AUC", "UAR", "Recordings without input"), rows)


def _uses(evaluation: Evaluation, title: str, uses: Sequence[Use]) -> ReportTable:
    classes, folds = evaluation.classes, evaluation.usage.folds
    rows: list[tuple[Entry, ...]] = [
        (
            x.title,
            classes.name(x.weight > 0),
            Score(x.weight, *(x.least, x.greatest) * (folds > 1)),
            f"{x.leading} of {folds}",
            *map(percent, x.users),
        )
        for x in uses
    ]
    users = [f"Used by {classes.name(x)}" for x in (True, False) if uses and uses[0].users]
    return ReportTable(
        (title, "More points to", "Weight", "Folds where it leads", *users), rows, form=".3f"
    )


def _shortcuts(metrics: Metrics) -> ReportTable:
    rows = [
        (
            capitalised(column_name(name)),
            each.auc,
            "< 0.01" if each.p_value < 0.01 else number(each.p_value),
            "flagged" if each.flagged else "no",
            each.model_auc_within,
        )
        for name, each in metrics.shortcuts.items()
    ]
    flagged = frozenset(row for row, each in enumerate(metrics.shortcuts.values()) if each.flagged)
    header = ("Shortcut", "Its AUC alone", "Corrected p", "Flag", "Model's AUC among people alike")
    return ReportTable(header, rows, flagged)


def _covariates(metrics: Metrics) -> ReportTable:
    added = metrics.covariates
    if added is None:
        return ReportTable((), [])
    alone = capitalised(", ".join(map(column_name, added.names)))
    return ReportTable(
        ("", alone, "With speech", "Change"),
        [
            ("AUC", added.auc, added.auc_with_speech, added.auc_change),
            ("Brier score", added.brier, added.brier_with_speech, added.brier_change),
        ],
    )
