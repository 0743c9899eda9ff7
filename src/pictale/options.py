"""The options that the public functions share. `docs/commands.md` explains each."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict

from pictale.progress import Progress

if TYPE_CHECKING:
    from pictale.recipe import Recipe

Device = Literal["auto", "cpu", "cuda"]
Visits = Literal["first", "all"]
PathLike = Path | str
Names = Sequence[str] | str
"""Several names, or one string with commas between them."""


class HearingOptions(TypedDict, total=False):
    """For everything that reads recordings."""

    asr: str | None
    language: str | None
    transcripts: Literal["supplied", "auto"]
    cache: PathLike | None
    jobs: int | None
    device: Device
    scheduler: str | None
    progress: Progress | None


class RecipeOptions(HearingOptions, total=False):
    recipe: "Recipe | PathLike | None"


class PredictionOptions(HearingOptions, total=False):
    table: PathLike | None


class StudyOptions(RecipeOptions, PredictionOptions, total=False):
    """For everything that trains."""

    experts: Names | None
    positive: Names | None
    negative: Names | None
    visits: Visits
    folds: int | None
    repeats: int | None
    epochs: int | None
    sensitivity: float | None
    seed: int | None
