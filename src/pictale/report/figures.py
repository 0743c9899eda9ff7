"""The figures of an evaluation."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from pictale.evaluation.curves import Curves
from pictale.evaluation.scoring import Evaluation
from pictale.report.drawing import ACCENT, INK, MUTED, WARM, svg
from pictale.report.wording import column_name, number, percent


def figures(evaluation: Evaluation) -> dict[str, str]:
    """SVG by file name."""
    curves = evaluation.curves
    if curves is None:
        return {}
    drawings = {
        "roc": _roc,
        "confusion": _confusion,
        "calibration": _calibration,
        "net-benefit": _net_benefit,
    }
    if curves.estimates:
        drawings[score_figure(evaluation)] = _estimates
    is_synthetic = evaluation.provenance.is_synthetic
    return {
        name: svg(partial(draw, curves, evaluation), is_synthetic)
        for name, draw in drawings.items()
    }


def score_figure(evaluation: Evaluation) -> str:
    return "mmse" if evaluation.metrics.mmse else "score"


def _roc(curves: Curves, evaluation: Evaluation, axes: Axes) -> None:
    scores = evaluation.metrics.participant
    _diagonal(axes, 0, 1, "chance")
    for points in filter(None, curves.roc):
        axes.plot(*np.transpose(points), color=ACCENT, linewidth=2, alpha=len(curves.roc) ** -0.5)
    axes.plot([], color=ACCENT, linewidth=2, label=f"AUC {number(scores.auc.value)}")
    chosen = 1 - scores.specificity.value, scores.sensitivity.value
    axes.plot(*chosen, "o", color=WARM, label="the threshold used")
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity")
    axes.legend(loc="lower right")


def _confusion(curves: Curves, evaluation: Evaluation, axes: Axes) -> None:
    counts = np.reshape(curves.confusion, (2, 2))
    shares = counts / counts.sum(axis=1, keepdims=True)
    colours = LinearSegmentedColormap.from_list("shares", ["#f4f8fb", ACCENT])
    axes.pcolormesh(shares, cmap=colours, vmin=0, vmax=1, edgecolors="white", linewidth=2)
    for (row, column), share in np.ndenumerate(shares):
        text = f"{round(curves.confusion[2 * row + column], 1):g}\n{percent(float(share))}"
        colour = "white" if share > 0.6 else INK
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, size=13)
    names = evaluation.classes.positive_name, evaluation.classes.negative_name
    axes.set_xticks([0.5, 1.5], names, color=INK)
    axes.set_yticks([0.5, 1.5], names, color=INK, rotation=90, va="center")
    axes.set(xlabel="Predicted", ylabel="Label", ylim=(2, 0), aspect="equal")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _calibration(curves: Curves, evaluation: Evaluation, axes: Axes) -> None:
    _diagonal(axes, 0, 1, "ideal")
    expected = [probability for probability, _ in curves.calibration]
    observed, low, high = np.transpose([(x.value, x.low, x.high) for _, x in curves.calibration])
    axes.vlines(expected, low, high, color=ACCENT, linewidth=1)
    axes.plot(expected, observed, "o", color=ACCENT)
    name = evaluation.classes.positive_name
    axes.set(xlabel=f"Predicted probability of {name}", ylabel=f"Share labelled {name}")


def _net_benefit(curves: Curves, evaluation: Evaluation, axes: Axes) -> None:
    thresholds, benefit = np.transpose(curves.net_benefit)
    share = sum(curves.confusion[:2]) / sum(curves.confusion)
    axes.axhline(0, color=INK, linewidth=0.8, label="call no one positive")
    axes.plot(
        thresholds,
        (share - thresholds) / (1 - thresholds),
        "--",
        color=MUTED,
        linewidth=0.8,
        label="call everyone positive",
    )
    axes.plot(thresholds, benefit, color=ACCENT, linewidth=2, label="the model")
    axes.set(
        xlabel="Threshold probability",
        ylabel="Net benefit",
        xlim=(0, 1),
        ylim=(-share / 4, 1.35 * share),
    )
    axes.legend(loc="upper right")


def _estimates(curves: Curves, evaluation: Evaluation, axes: Axes) -> None:
    _diagonal(
        axes, float(np.min(curves.estimates)), float(np.max(curves.estimates)) + 1e-6, "ideal"
    )
    axes.plot(
        *np.transpose(curves.estimates),
        "o",
        color=ACCENT,
        alpha=0.55,
        markeredgewidth=0,
        clip_on=False,
    )
    axes.locator_params(integer=True, nbins=7)
    name = column_name(evaluation.predictions[0].score)
    axes.set(xlabel=f"Measured {name}", ylabel=f"Estimated {name}")


def _diagonal(axes: Axes, low: float, high: float, meaning: str) -> None:
    axes.plot([low, high], [low, high], "--", color=MUTED, linewidth=0.8, label=meaning)
    margin = (high - low) * 0.02
    axes.set(xlim=(low - margin, high + margin), ylim=(low - margin, high + margin), aspect="equal")
