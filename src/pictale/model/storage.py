"""A model as a folder of JSON, TOML and safetensors. Loading one runs no code from it."""

import hashlib
import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import safetensors.torch
import torch
from pydantic import TypeAdapter

from pictale.cache import file_digest, fingerprint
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

FORMAT = 2
INDEX, RECIPE, WEIGHTS = "model.json", "recipe.toml", "weights.safetensors"
FIRST_RECIPE = Path(__file__).with_name("first_recipe.toml")
"""What a key means where a saved recipe lacks it, whatever the default has become since."""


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
    tensors = safetensors.torch.save({name: x.cpu().contiguous() for name, x in weights.items()})
    recipe, content = detector.recipe.to_toml(), json.loads(_ADAPTER.dump_json(index))
    content["digests"] = _digests(
        content, tomllib.loads(recipe), hashlib.sha256(tensors).hexdigest()
    )
    text = json.dumps(content, separators=(",", ":"))
    return {WEIGHTS: tensors, RECIPE: recipe.encode(), INDEX: text.encode()}


def _digests(index: dict[str, Any], recipe: dict[str, Any], weights: str) -> dict[str, str]:
    """Text files count by what they say, since a copy to Windows may change their line ends."""
    return {INDEX: fingerprint(index), RECIPE: fingerprint(recipe), WEIGHTS: weights}


def load_model(folder: Path, device: torch.device) -> Model:
    for name in (INDEX, RECIPE, WEIGHTS):
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}: give a folder that `pictale train` wrote")
    try:
        return _load(folder, device)
    except (ValueError, KeyError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
        raise damaged(folder, first_line(error)) from error


def damaged(folder: Path, cause: str) -> InputError:
    return InputError(f"the model in {folder} is damaged ({cause}): copy it again")


def _load(folder: Path, device: torch.device) -> Model:
    content = json.loads((folder / INDEX).read_bytes())
    if content["format"] > FORMAT:
        raise InputError(
            f"the model in {folder} has format {content['format']}, and this pictale reads format "
            f"{FORMAT}: upgrade pictale"
        )
    settings = tomllib.loads((folder / RECIPE).read_text(encoding="utf-8-sig"))
    if content["format"] > 1:  # Format 1 has no digests.
        recorded = content.pop("digests")
        for name, digest in _digests(content, settings, file_digest(folder / WEIGHTS)).items():
            if digest != recorded[name]:
                raise ValueError(f"{name} is not the file that was saved with it")
    index = _ADAPTER.validate_python(content)
    if index.features != extraction.VERSION:
        raise InputError(
            f"the model in {folder} was trained on features of version {index.features}, and this "
            f"pictale measures version {extraction.VERSION}: use the pictale that its card names"
        )
    recipe = load_recipe(FIRST_RECIPE).changed(settings, str(folder / RECIPE))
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
