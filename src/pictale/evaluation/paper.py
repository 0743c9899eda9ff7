"""The rows of the paper's tables as recipes, and the figures that it published for them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from pictale.errors import InputError
from pictale.recipe import DEFAULT, PAPER, Recipe

TableName = Literal["2", "3", "encoders"]
TABLES: tuple[TableName, ...] = ("2", "3", "encoders")
WITHOUT_PRODUCT, WITH_PRODUCT = "z_M", "z_M + PoE"

_MODALITIES: dict[str, tuple[str, ...]] = {
    "z_S": ("speech",),
    "z_A": ("acoustic",),
    "z_T": ("text",),
    "z_M": ("speech", "acoustic", "text"),
}
ENCODERS: dict[str, tuple[str, str | None]] = {
    "BERT": ("text", None),
    "RoBERTa": ("text", "FacebookAI/roberta-base"),
    "XLM-R": ("text", "FacebookAI/xlm-roberta-base"),
    "Whisper": ("speech", None),
    "HuBERT": ("speech", "facebook/hubert-base-ls960"),
    "wav2vec 2.0": ("speech", "facebook/wav2vec2-base"),
}
"""Figure 2's. None stands for the built-in recipe's own."""

PUBLISHED_GROUPS = ("all", "en", "zh", "M", "F")
# UAR for each of those groups and then F1 for each, in percent, by recording, on TAUKADIAL.
_TABLE_2 = {
    "z_S":                 (69.9, 55.9, 74.2, 80.3, 63.3,  80.6, 79.6, 75.7, 84.3, 77.5),
    "z_S + CL":            (68.0, 55.0, 74.5, 75.5, 62.9,  80.7, 79.2, 78.6, 82.3, 78.5),
    "z_S + CL + IE":       (69.0, 55.0, 72.7, 78.8, 63.0,  80.2, 79.2, 74.3, 83.3, 77.2),
    "z_A":                 (68.2, 55.0, 70.3, 77.3, 61.6,  78.9, 79.2, 71.8, 79.2, 75.6),
    "z_A + IE":            (68.3, 49.5, 70.4, 78.9, 61.3,  78.7, 78.7, 71.6, 79.7, 75.1),
    "z_T":                 (68.1, 55.0, 74.7, 76.1, 62.5,  80.6, 79.2, 79.0, 82.8, 78.1),
    "z_T + CL":            (71.8, 60.9, 74.6, 74.2, 71.3,  81.5, 80.4, 72.8, 81.1, 81.3),
    "z_T + CL + IE":       (73.1, 61.6, 74.1, 76.5, 71.8,  82.0, 81.1, 71.6, 82.6, 81.0),
    "z_M":                 (72.4, 58.0, 83.4, 83.1, 70.0,  81.3, 80.3, 78.7, 87.0, 78.4),
    "z_M + CL":            (72.6, 56.1, 73.6, 78.0, 67.9,  82.2, 81.5, 74.3, 86.8, 79.5),
    "z_M + CL + IE":       (73.5, 55.1, 77.3, 82.5, 68.3,  83.3, 81.0, 77.4, 85.8, 79.6),
}  # fmt: skip
_TABLE_3 = {
    "z_M":                 _TABLE_2["z_M"],
    "z_M + PoE":           (73.6, 58.9, 78.7, 78.5, 73.2,  81.7, 80.6, 79.5, 80.9, 82.1),
    "z_M + PoE + CL":      (73.8, 59.0, 78.7, 78.8, 73.2,  82.3, 81.3, 79.8, 81.3, 82.0),
    "z_M + PoE + CL + IE": (75.2, 60.1, 78.3, 78.6, 69.3,  83.5, 80.6, 79.7, 84.4, 80.2),
}  # fmt: skip
# Of Figure 2 the text gives only the gains in UAR and F1. BERT's and Whisper's are Table II's.
_FIGURE_2_GAINS = {
    "BERT": (3.7, 0.9),
    "RoBERTa": (7.5, 5.2),
    "XLM-R": (2.5, 5.6),
    "Whisper": (-1.9, 0.1),
    "HuBERT": (0.7, 2.5),
    "wav2vec 2.0": (0.8, 1.4),
}


@dataclass(frozen=True)
class Variant:
    """One row of a table."""

    table: TableName
    name: str
    recipe: Recipe
    baseline: str | None
    """The row that its gain is measured from."""
    published: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """By group: UAR and F1, in percent."""
    published_gain: tuple[float, float] | None = None


def variants(recipe: Recipe, encoders: Mapping[str, str]) -> Iterator[Variant]:
    """Every row, as a change to `recipe`. `encoders` replaces some of Figure 2's models."""
    chosen = {name.casefold(): model for name, model in encoders.items()}
    if unknown := [name for name in encoders if name.casefold() not in map(str.casefold, ENCODERS)]:
        raise InputError(f"--encoder names '{unknown[0]}': choose from {', '.join(ENCODERS)}")
    yield from _table("2", _TABLE_2, recipe)
    yield from _table("3", _TABLE_3, recipe)
    built_in = PAPER if recipe.training.fine_tune else DEFAULT
    for name, (expert, usual) in ENCODERS.items():
        model = chosen.get(name.casefold()) or usual or getattr(built_in, expert).encoder
        own = recipe.changed({expert: {"encoder": model}})
        yield Variant("encoders", name, _with(own, (expert,), []), None)
        contrasted = _with(own, (expert,), ["CL"])
        yield Variant("encoders", f"{name} + CL", contrasted, name, {}, _FIGURE_2_GAINS[name])


def _table(
    table: TableName, figures: Mapping[str, tuple[float, ...]], recipe: Recipe
) -> Iterator[Variant]:
    for name, row in figures.items():
        modality, *additions = name.split(" + ")
        baseline = (
            None if not additions else WITH_PRODUCT if additions[1:] and table == "3" else modality
        )
        published = dict(zip(PUBLISHED_GROUPS, zip(row[:5], row[5:], strict=True), strict=True))
        before = figures[baseline] if baseline else None
        gain = (row[0] - before[0], row[5] - before[5]) if before else None
        changed = _with(recipe, _MODALITIES[modality], additions)
        yield Variant(table, name, changed, baseline, published, gain)


def _with(recipe: Recipe, experts: tuple[str, ...], additions: list[str]) -> Recipe:
    weight = recipe.loss.contrastive_weight or DEFAULT.loss.contrastive_weight
    return recipe.changed(
        {
            "experts": (*experts, "image") if "IE" in additions else experts,
            "network": {"fusion": "product" if "PoE" in additions else "concat"},
            "loss": {"contrastive_weight": weight if "CL" in additions else 0},
        }
    )
