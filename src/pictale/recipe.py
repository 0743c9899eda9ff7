"""A recipe: which experts to use, how to fuse them, and how to train and validate them."""

import difflib
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from pictale.errors import InputError

EXPERTS = (
    "speech",
    "acoustic",
    "text",
    "image",
    "markers",
    "words",
    "table",
    "content",
    "discourse",
    "syntax",
)
"""The built-in ones, in the order in which a model holds them. Any others follow by name.

The default has all that come before `discourse`.
"""
JOINT = "joint"
"""The name of the factor that the head on the concatenation gives (Eq. 2)."""

ModelName = Annotated[str, Field(min_length=1)]
"""A hub name, with `@revision` if it is pinned, or a folder."""


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class TranscriptionSettings(Section):
    model: ModelName = "openai/whisper-large-v3-turbo"
    verbatim: bool = True
    remove_interviewer: bool = True


class SpeechSettings(Section):
    encoder: ModelName = "openai/whisper-tiny"
    layer: int = -1
    pad: bool = True
    fixed_silence: bool = True
    spread: bool = True


class TextSettings(Section):
    encoder: ModelName | dict[str, ModelName] = "google-bert/bert-base-multilingual-cased"
    layer: int = 8

    @field_validator("encoder")
    @classmethod
    def _cover_every_language(cls, encoder: str | dict[str, str]) -> str | dict[str, str]:
        if isinstance(encoder, dict) and "other" not in encoder:
            raise ValueError("a table of encoders by language needs an entry named 'other'")
        return encoder

    def encoder_for(self, language: str | None) -> str:
        if isinstance(self.encoder, str):
            return self.encoder
        return self.encoder.get(language or "other", self.encoder["other"])


class DiscourseSettings(Section):
    model: ModelName = "google-bert/bert-base-multilingual-cased"


class ImageSettings(Section):
    encoder: ModelName = "timm/resnet34.a1_in1k"


class NetworkSettings(Section):
    fusion: Literal["product", "concat", "both"] = "product"
    hidden: int = Field(default=32, ge=1, le=4096)
    scaled: bool = True
    gain: float = Field(default=1.0, gt=0)


class LossSettings(Section):
    contrastive_weight: float = Field(default=0.01, ge=0)
    temperature: float = Field(default=0.07, gt=0)
    denominator: Literal["negatives", "all"] = "negatives"
    balance: bool = True
    alone: float = Field(default=0.5, ge=0, le=1)


class TrainingSettings(Section):
    fine_tune: bool = False
    epochs: int = Field(default=15, ge=1)
    batch_size: int = Field(default=512, ge=1)
    learning_rate: float = Field(default=0.2, gt=0)
    weight_decay: float = Field(default=0.01, ge=0)
    epsilon: float = Field(default=0.1, gt=0)
    inner_folds: int = Field(default=5, ge=1)
    sensitivity: float = Field(default=0.0, ge=0, le=1)

    def steps_per_epoch(self, recordings: int) -> int:
        return -(-recordings // self.batch_size)


class ValidationSettings(Section):
    folds: int = Field(default=10, ge=2)
    repeats: int = Field(default=1, ge=1, le=1000)


class Recipe(Section):
    """Every setting that shapes a result. `docs/recipes.md` explains each."""

    experts: tuple[str, ...] = Field(default=EXPERTS[: EXPERTS.index("discourse")], min_length=1)
    seed: int = Field(default=0, ge=0, lt=2**31)
    denoise: bool = False
    centre_by_language: bool = True
    transcription: TranscriptionSettings = TranscriptionSettings()
    speech: SpeechSettings = SpeechSettings()
    text: TextSettings = TextSettings()
    image: ImageSettings = ImageSettings()
    discourse: DiscourseSettings = DiscourseSettings()
    network: NetworkSettings = NetworkSettings()
    loss: LossSettings = LossSettings()
    training: TrainingSettings = TrainingSettings()
    validation: ValidationSettings = ValidationSettings()

    @field_validator("experts")
    @classmethod
    def _in_one_order(cls, experts: tuple[str, ...]) -> tuple[str, ...]:
        names = {name.casefold() for name in experts}
        return (*(name for name in EXPERTS if name in names), *sorted(names - set(EXPERTS)))

    @model_validator(mode="after")
    def _can_choose_a_threshold(self) -> Self:
        if self.training.sensitivity and self.training.inner_folds == 1:
            raise ValueError("a wanted sensitivity needs training.inner_folds of 2 or more")
        return self

    def changed(self, changes: Mapping[str, Any], source: str = "recipe") -> Self:
        """This recipe with other values for the keys that `changes` names, section by section."""
        settings = self.model_dump()
        for key, value in changes.items():
            is_section = isinstance(settings.get(key), dict) and isinstance(value, Mapping)
            settings[key] = {**settings[key], **value} if is_section else value
        try:
            return self.model_validate(settings)
        except ValidationError as error:
            raise InputError(f"{source}: {_explain(error)}") from None

    def with_models(self, rename: Callable[[str], str]) -> Self:
        """This recipe with another name for each of its pretrained models."""
        text = self.text.encoder
        texts = rename(text) if isinstance(text, str) else {k: rename(v) for k, v in text.items()}
        return self.changed(
            {
                "transcription": {"model": rename(self.transcription.model)},
                "speech": {"encoder": rename(self.speech.encoder)},
                "text": {"encoder": texts},
                "image": {"encoder": rename(self.image.encoder)},
                "discourse": {"model": rename(self.discourse.model)},
            }
        )

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump())


DEFAULT = Recipe()

PAPER = DEFAULT.changed(
    {
        "experts": ["speech", "acoustic", "text", "image"],
        "denoise": True,
        "centre_by_language": False,
        "transcription": {
            "model": "openai/whisper-large-v3",
            "verbatim": False,
            "remove_interviewer": False,
        },
        "speech": {"layer": -1, "pad": False, "spread": False},
        "text": {
            "encoder": {
                "en": "google-bert/bert-base-uncased",
                "zh": "google-bert/bert-base-chinese",
                "other": "google-bert/bert-base-multilingual-cased",
            },
            "layer": -1,
        },
        "network": {"hidden": 256, "scaled": False, "gain": 30.0},
        "loss": {"contrastive_weight": 1.0, "temperature": 1.0, "balance": False, "alone": 0.0},
        "training": {
            "fine_tune": True,
            "epochs": 10,
            "batch_size": 16,
            "learning_rate": 1e-5,
            "weight_decay": 0.01,
            "epsilon": 1e-8,
            "inner_folds": 1,
        },
    }
)

BUILT_IN = {"default": DEFAULT, "paper": PAPER}


def load_recipe(source: Recipe | Path | str) -> Recipe:
    """A built-in recipe by name, or a TOML file that changes the one named by its `base` key."""
    if isinstance(source, Recipe):
        return source
    if source in BUILT_IN:
        return BUILT_IN[str(source)]
    choices = " or ".join(BUILT_IN)
    try:
        changes = tomllib.loads(Path(source).read_text(encoding="utf-8-sig"))
    except OSError:
        raise InputError(f"unknown recipe '{source}': give {choices}, or a TOML file") from None
    except ValueError as error:
        raise InputError(f"is not TOML in UTF-8: {error}", source) from None
    base = str(changes.pop("base", "default"))
    if base not in BUILT_IN:
        raise InputError(f"{source}: base is '{base}', but must be {choices}")
    return BUILT_IN[base].changed(changes, str(source))


def _explain(error: ValidationError) -> str:
    problem = error.errors()[0]
    key = ".".join(part for part in problem["loc"][:2] if isinstance(part, str))
    if problem["type"] != "extra_forbidden":
        cause = problem["msg"].removeprefix("Value error, ").replace("Input should", "it must")
        return f"{key} cannot be {problem['input']!r}: {cause}" if key else cause
    known = [
        f"{name}.{inner}" if inner else name
        for name, value in Recipe().model_dump().items()
        for inner in (value if isinstance(value, dict) else [""])
    ]
    misplaced = [name for name in known if name.split(".")[-1] == key.split(".")[-1]]
    (nearest, *_) = misplaced or difflib.get_close_matches(key, known, cutoff=0)
    return f"there is no setting '{key}'. Did you mean '{nearest}'?"
