"""Brings a model of format 1, whose columns have a fixed order and no names, to today's format."""

import json
import re
from pathlib import Path
from typing import Any

from pictale.recipe import JOINT, Recipe

_COLUMNS = Path(__file__).with_name("format_1_columns.json")
"""The acoustic measures and the markers of the first release, in its order. Never change them."""


def from_format_1[T](
    old: dict[str, Any], weights: dict[str, T], recipe: Recipe
) -> tuple[dict[str, Any], dict[str, T]]:
    """The content of `model.json`, and the weights."""
    fitted, profile, experts = old["preparation"], old["reference"], list(old["shape"])
    named = json.loads(_COLUMNS.read_bytes()) | {
        "words": [f"words.{word}" for word in fitted["vocabulary"]["rarity"]],
        "table": old["table_columns"],
    }
    columns = {
        name: named.get(name) or [f"{name}.{n + 1}" for n in range(len(scaling["gain"]))]
        for name, scaling in fitted["scalings"].items()
    }
    ranges = {
        language: dict(zip(named["markers"], each, strict=False))
        for language, each in profile["control_markers"].items()
    }
    learnt = {"words": fitted["vocabulary"]["rarity"], "markers": fitted["content"]["words"]}
    content = old | {
        "extractors": dict.fromkeys(recipe.experts, 1),
        "classes": old["sides"],
        "members": old["learners"],
        "shape": list(old["shape"].items()),
        "profile": profile | {"control_markers": ranges},
        "preprocessor": {"learnt": learnt, "columns": columns, "scalings": fitted["scalings"]},
    }
    places = {name: place for place, name in enumerate(experts)}
    places[JOINT] = 0 if recipe.network.fusion == "concat" else len(experts)
    layer = re.compile(r"(?<=\.network\.)(first|last)\.(\w+)")
    return content, {layer.sub(lambda m: f"{m[1]}.{places[m[2]]}", x): weights[x] for x in weights}


def summary_on_card(card: Path) -> list[str]:
    """Only its card says how large it is, and how accurate."""
    text = card.read_text(encoding="utf-8", errors="replace") if card.is_file() else ""
    lines = re.findall(r"(?m)^- (.*)", text.partition("## Summary")[2].partition("\n## ")[0])
    return [
        line.replace("\\", "") for place, line in enumerate(lines) if place < 2 or "RMSE" in line
    ]
