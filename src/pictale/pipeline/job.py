"""Checks the options of a call, and gathers them into a job."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pictale.errors import InputError
from pictale.languages import language_code
from pictale.options import Names, Visits
from pictale.pipeline.workbench import Workbench
from pictale.recipe import EXPERTS, Recipe, load_recipe
from pictale.records import Recording

_WORKBENCH_KEYS = ("cache", "jobs", "device", "progress", "scheduler")
_RECIPE_KEYS = {
    "asr": ("transcription", "model"),
    "folds": ("validation", "folds"),
    "repeats": ("validation", "repeats"),
    "epochs": ("training", "epochs"),
    "sensitivity": ("training", "sensitivity"),
}


@dataclass(frozen=True)
class Job:
    """The options, checked and with their defaults."""

    recipe: Recipe
    bench: Workbench
    language: str | None
    transcribes_all: bool
    table: Path | None
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    visits: Visits

    @classmethod
    def of(cls, options: Mapping[str, Any], allowed: Any) -> Self:
        """`allowed` is the `TypedDict` that the caller's signature names."""
        if unknown := options.keys() - allowed.__optional_keys__:
            raise TypeError(f"unexpected option {', '.join(sorted(unknown))}")
        given = {name: value for name, value in options.items() if value is not None}
        transcripts = choice("--transcripts", given.get("transcripts"), ("supplied", "auto"))
        work = {name: given[name] for name in _WORKBENCH_KEYS if name in given}
        return cls(
            _recipe(given),
            Workbench.open(**work),
            language_code(given["language"]) if "language" in given else None,
            transcripts == "auto",
            Path(given["table"]) if "table" in given else None,
            names(given.get("positive")),
            names(given.get("negative")),
            given.get("visits", "first"),
        )

    def as_asked(self, recordings: Iterable[Recording]) -> tuple[Recording, ...]:
        """The recordings under this job's choice of language and transcripts."""
        return tuple(
            replace(
                each,
                language=self.language or each.language,
                transcript=None if self.transcribes_all else each.transcript,
            )
            for each in recordings
        )


def names(given: Names | None) -> tuple[str, ...]:
    if given is None:
        return ()
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    parts = map(str, given) if is_several else str(given).split(",")  # Labels may be 0 and 1.
    return tuple(dict.fromkeys(part.strip() for part in parts if part.strip()))


def choice(option: str, given: str | None, allowed: Sequence[str]) -> str:
    """One of the `allowed` values, in any letter case. The first is the default."""
    value = allowed[0] if given is None else given.lower()
    if value not in allowed:
        raise InputError(f"{option} cannot be '{given}': choose from {', '.join(allowed)}")
    return value


def choices(option: str, given: Names, allowed: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(choice(option, each, allowed) for each in names(given) or [""]))


def _recipe(given: Mapping[str, Any]) -> Recipe:
    recipe = load_recipe(given.get("recipe", "default"))
    for option, (section, key) in _RECIPE_KEYS.items():
        if option in given:
            recipe = recipe.changed({section: {key: given[option]}}, f"--{option}")
    if "seed" in given:
        recipe = recipe.changed({"seed": given["seed"]}, "--seed")
    if "experts" in given:
        recipe = recipe.changed({"experts": choices("--experts", given["experts"], EXPERTS)})
        if "table" in recipe.experts and "table" not in given:
            raise InputError("--experts names table: give its file with --table")
    if "table" in given and "table" not in recipe.experts:
        raise InputError("--table would go unused: name table in --experts")
    return recipe
