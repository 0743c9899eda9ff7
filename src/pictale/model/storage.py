"""A model as a folder of JSON, TOML and safetensors. Loading one runs no code from it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import safetensors.torch
import torch
from pydantic import TypeAdapter

from pictale.cohort import Sides
from pictale.errors import InputError, first_line
from pictale.extractors import extraction
from pictale.extractors.encoders import EncoderSpec
from pictale.model.decision import Decision
from pictale.model.detector import Detector
from pictale.model.learner import Learner
from pictale.model.preparation import Preparation
from pictale.model.reference import Reference
from pictale.model.regression import Regression
from pictale.pretrained import fetch
from pictale.recipe import ExpertName, load_recipe

FORMAT = 1
INDEX, RECIPE, WEIGHTS = "model.json", "recipe.toml", "weights.safetensors"


@dataclass(frozen=True)
class Model:
    detector: Detector
    sides: Sides
    reference: Reference
    table_columns: tuple[str, ...]
    is_synthetic: bool


@dataclass(frozen=True)
class _Encoder:
    kind: Literal["speech", "text", "image"]
    model: str
    layer: int
    pad: bool
    spread: bool

    @staticmethod
    def of(spec: EncoderSpec) -> "_Encoder":
        return _Encoder(spec.kind, spec.model.pinned, spec.layer, spec.pad, spec.spread)

    def spec(self) -> EncoderSpec:
        return EncoderSpec(self.kind, fetch(self.model), self.layer, self.pad, self.spread)


@dataclass(frozen=True)
class _Index:
    format: int
    features: tuple[int, ...]
    sides: Sides
    is_synthetic: bool
    table_columns: tuple[str, ...]
    learners: int
    shape: Mapping[ExpertName, int | tuple[_Encoder, ...]]
    decision: Decision
    reference: Reference
    preparation: Preparation
    regression: Regression | None


_ADAPTER = TypeAdapter(_Index)


def model_files(model: Model) -> dict[str, bytes]:
    """The content of a model's folder, by file name."""
    detector = model.detector
    shape = {
        name: part if isinstance(part, int) else tuple(map(_Encoder.of, part))
        for name, part in detector.learners[0].shape.items()
    }
    index = _Index(
        FORMAT,
        extraction.VERSION,
        model.sides,
        model.is_synthetic,
        model.table_columns,
        len(detector.learners),
        shape,
        detector.decision,
        model.reference,
        detector.preparation,
        detector.regression,
    )
    weights = torch.nn.ModuleList(detector.learners).state_dict()
    return {
        WEIGHTS: safetensors.torch.save(
            {name: each.cpu().contiguous() for name, each in weights.items()}
        ),
        RECIPE: detector.recipe.to_toml().encode(),
        INDEX: _ADAPTER.dump_json(index),
    }


def load_model(folder: Path, device: torch.device) -> Model:
    for name in (INDEX, RECIPE, WEIGHTS):
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}: give a folder that `pictale train` wrote")
    try:
        return _load(folder, device)
    except (ValueError, KeyError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
        cause = first_line(error)
        raise InputError(f"the model in {folder} is damaged ({cause}): copy it again") from error


def _load(folder: Path, device: torch.device) -> Model:
    content = json.loads((folder / INDEX).read_bytes())
    if content["format"] > FORMAT:
        raise InputError(
            f"the model in {folder} has format {content['format']}, and this pictale reads format "
            f"{FORMAT}: upgrade pictale"
        )
    index = _ADAPTER.validate_python(content)
    if index.features != extraction.VERSION:
        raise InputError(
            f"the model in {folder} was trained on features of version {index.features}, and this "
            f"pictale measures version {extraction.VERSION}: use the pictale that its card names"
        )
    recipe = load_recipe(folder / RECIPE)
    shape = {
        name: part if isinstance(part, int) else tuple(map(_Encoder.spec, part))
        for name, part in index.shape.items()
    }
    learners = tuple(Learner(shape, recipe.network, recipe.seed) for _ in range(index.learners))
    together = torch.nn.ModuleList(learners)
    together.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS))
    together.to(device).eval()
    detector = Detector(recipe, index.preparation, learners, index.decision, index.regression)
    return Model(detector, index.sides, index.reference, index.table_columns, index.is_synthetic)
