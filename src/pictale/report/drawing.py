"""The look of every figure, and its way to SVG."""

import io
import threading
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK, MUTED, RULE, ACCENT, WARM = "#1d2530", "#5b6775", "#c9d0d8", "#17608a", "#b4531f"

_STYLE: dict[Any, Any] = {
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 10,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "pictale",
    "text.color": INK,
    "text.parse_math": False,  # A label such as $x$ stays text.
    "xtick.color": MUTED,
    "ytick.color": MUTED,
}
_styling = threading.Lock()


def svg(
    draw: Callable[[Axes], None], is_synthetic: bool, size: tuple[float, float] = (4.0, 3.6)
) -> str:
    """What `draw` puts on a pair of axes. Synthetic data is named, wherever it may be pasted."""
    with _styling, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The reader's own fonts draw the text, so it does not matter what Matplotlib's lack.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=size, layout="constrained")
        axes = figure.add_subplot()
        draw(axes)
        if is_synthetic:
            axes.set_title("Synthetic data", loc="right", color=WARM, fontsize=9)
        text = io.StringIO()
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
    return text.getvalue()
