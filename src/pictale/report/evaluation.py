"""The files of an evaluation, and the card of a model."""

from dataclasses import replace
from typing import Any

from pictale.evaluation.confounds import AUDITED, SHORTCUTS
from pictale.evaluation.scoring import Evaluation
from pictale.io.results import rows_to_csv
from pictale.report.figures import figures, score_figure
from pictale.report.methods import active_experts, methods, protocol
from pictale.report.pages import render
from pictale.report.paper import paper_files
from pictale.report.picture_path import thumbnail
from pictale.report.privacy import named_files, public_notes
from pictale.report.submission import CHALLENGE, submission_files
from pictale.report.summary import summary
from pictale.report.tables import tables

_ANONYMOUS_SUBGROUPS = ("language", "sex")


def evaluation_files(evaluation: Evaluation) -> dict[str, str | bytes]:
    """By name. The report comes last."""
    all_tables, all_figures = tables(evaluation), figures(evaluation)
    is_challenge = evaluation.provenance.layout == CHALLENGE and evaluation.splits.kind in (
        "test",
        "model",
    )
    answers = [(x.recording, x.predicted, x.mmse_estimate) for x in evaluation.predictions]
    active = active_experts(evaluation)
    page = render(
        "evaluation.html",
        **_shared(evaluation),
        tables=all_tables,
        figures=all_figures,
        score_figure=score_figure(evaluation),
        thumbnail=thumbnail,
        idle_experts=[name for name in evaluation.metrics.experts if name not in active],
        unchecked=[name for name in SHORTCUTS if name not in evaluation.metrics.shortcuts],
        untried=[
            f"{name} ({kind})" for name, kind in evaluation.columns.items() if kind not in AUDITED
        ],
    )
    return {
        **(submission_files(answers) if is_challenge else {}),
        "recipe.toml": evaluation.provenance.recipe.to_toml(),
        "metrics.json": evaluation.metrics.to_json(),
        "predictions.csv": rows_to_csv(evaluation.table_rows()),
        **named_files(evaluation.provenance, evaluation.metrics.excluded, evaluation.flags),
        **{f"tables/{name}.csv": table.csv() for name, table in all_tables.items()},
        **paper_files(all_tables, evaluation.provenance.is_synthetic),
        **{f"figures/{name}.svg": figure for name, figure in all_figures.items()},
        "report.html": page,
    }


def model_card(evaluation: Evaluation) -> str:
    """It names no participant, recording or file. A study's own columns could, so they stay out."""
    metrics = evaluation.metrics
    subgroups = {name: x for name, x in metrics.subgroups.items() if name in _ANONYMOUS_SUBGROUPS}
    anonymous = replace(evaluation, metrics=replace(metrics, subgroups=subgroups))
    return render("model-card.md", **_shared(anonymous), tables=tables(anonymous))


def _shared(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "evaluation": evaluation,
        "provenance": evaluation.provenance,
        "summary": summary(evaluation),
        "notes": public_notes(evaluation.provenance),
        "methods": methods(evaluation),
        "protocol": protocol(evaluation.splits),
    }
