"""A model as a folder of JSON, TOML and safetensors. Loading one runs no code from it."""

import hashlib
import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from pydantic import TypeAdapter

from pictale.corpora.classes import Classes
from pictale.errors import InputError, first_line
from pictale.extractors.encoders import EncoderSpec
from pictale.extractors.registry import available, find_extractor
from pictale.io.files import file_digest
from pictale.io.outputs import Output
from pictale.model.detector import Detector
from pictale.model.ensemble import EnsembleMember
from pictale.model.migration import from_format_1, summary_on_card
from pictale.model.preprocessing import Preprocessor
from pictale.model.profile import CARD, Credentials, TrainingProfile
from pictale.model.regression import Regression
from pictale.model.threshold import Decision
from pictale.recipe import Recipe, load_recipe
from pictale.runtime.cache import fingerprint
from pictale.runtime.devices import torch_device
from pictale.runtime.executor import Executor

FORMAT = 2
INDEX, RECIPE, WEIGHTS = "model.json", "recipe.toml", "weights.safetensors"
FIRST_RECIPE = Path(__file__).with_name("first_recipe.toml")
"""What a key means where a saved recipe lacks it, whatever the default has become since."""


@dataclass(frozen=True)
class Model:
    detector: Detector
    classes: Classes
    profile: TrainingProfile
    versions: Mapping[str, int]
    """Of each expert's extractor, when the model was trained."""
    is_synthetic: bool
    score: str
    """The column that it estimates."""
    scope: str = ""
    """For a model of conversion, what its classes mean and whom it is for."""
    credentials: Credentials = field(default_factory=Credentials)
    name: str = ""
    """Of its folder."""

    @property
    def changes(self) -> list[str]:
        """What a user must be told of extractors that have changed since."""
        return [
            f"The {name} extractor has version {now}, and the model was trained with version "
            f"{version}. Its values may have moved, so train the model again if you can."
            for name, version in self.versions.items()
            if (now := find_extractor(name).version) != version
        ]


@dataclass(frozen=True)
class _Index:
    format: int
    extractors: Mapping[str, int]
    classes: Classes
    is_synthetic: bool
    members: int
    shape: tuple[tuple[str, int | tuple[EncoderSpec, ...]], ...]
    """Pairs, since their order counts."""
    decision: Decision
    profile: TrainingProfile
    preprocessor: Preprocessor
    regression: Regression | None
    score: str = "mmse"
    scope: str = ""
    credentials: Credentials = field(default_factory=Credentials)


_ADAPTER = TypeAdapter(_Index)


def model_files(model: Model) -> dict[str, bytes]:
    """The content of a model's folder, by file name."""
    detector = model.detector
    index = _Index(
        FORMAT,
        model.versions,
        model.classes,
        model.is_synthetic,
        len(detector.members),
        tuple(detector.members[0].shape.items()),
        detector.decision,
        model.profile,
        detector.preprocessor,
        detector.regression,
        model.score,
        model.scope,
        model.credentials,
    )
    weights = torch.nn.ModuleList(detector.members).state_dict()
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


def load_model(
    folder: Path, executor: Executor, prevalence: float | None = None, asr: str | None = None
) -> Model:
    """The model, for a clinic's own `prevalence` and with another transcriber, if given."""
    if prevalence is not None and not 0 < prevalence < 1:
        raise InputError(f"--prevalence is {prevalence:g}, but must lie between 0 and 1, as 0.15")
    for name in (INDEX, RECIPE, WEIGHTS):
        if not (folder / name).is_file():
            raise InputError(f"has no {name}: give a folder that `pictale train` wrote", folder)
    device = torch_device(executor.device, executor.jobs)
    try:
        index, recipe, weights = _read(folder)
        members = tuple(
            EnsembleMember(dict(index.shape), recipe.network, recipe.seed)
            for _ in range(index.members)
        )
        torch.nn.ModuleList(members).to(device).eval().load_state_dict(weights)
    except (ValueError, KeyError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
        cause = first_line(error)
        raise InputError(f"the model in {folder} is damaged ({cause}): copy it again") from error
    recipe = recipe.changed({"transcription": {"model": asr}} if asr else {})
    decision = index.decision if prevalence is None else index.decision.assuming(prevalence)
    detector = Detector(recipe, index.preprocessor, members, decision, index.regression)
    return Model(
        detector,
        index.classes,
        index.profile,
        index.extractors,
        index.is_synthetic,
        index.score,
        index.scope,
        index.credentials,
        folder.resolve().name,
    )


def _read(folder: Path) -> tuple[_Index, Recipe, dict[str, torch.Tensor]]:
    content = json.loads((folder / INDEX).read_bytes())
    if content["format"] > FORMAT:
        raise InputError(
            f"the model in {folder} has format {content['format']}, and this pictale reads format "
            f"{FORMAT}: upgrade pictale"
        )
    settings = tomllib.loads((folder / RECIPE).read_text(encoding="utf-8-sig"))
    if content["format"] > 1:
        recorded = content.pop("digests")
        digests = _digests(content, settings, file_digest(folder / WEIGHTS))
        changed = [name for name in digests if digests[name] != recorded[name]]
    else:  # It holds no digests, but the folder's own record may have come with it.
        changed = [WEIGHTS] * Output(folder, "train").has_changed(WEIGHTS)
    if changed:
        raise ValueError(f"{changed[0]} is not the file that was saved with it")
    recipe = load_recipe(FIRST_RECIPE).changed(settings, str(folder / RECIPE))
    weights = safetensors.torch.load_file(folder / WEIGHTS)
    if content["format"] == 1:
        content, weights = from_format_1(content, weights, recipe)
        content["credentials"] = {"sentences": summary_on_card(folder / CARD)}
    if lacking := [name for name in recipe.experts if name not in available()]:
        raise InputError(
            f"the model in {folder} needs the extractor '{lacking[0]}', which is not installed: "
            "install the package that has it, or register it before you load the model"
        )
    return _ADAPTER.validate_python(content), recipe, weights
