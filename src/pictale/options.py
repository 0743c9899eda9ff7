"""The options that the commands share. Each is declared here alone, for Python and the shell."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    NamedTuple,
    TypeAlias,
    TypedDict,
    cast,
    get_args,
    get_origin,
)

from pictale.errors import InputError
from pictale.languages import language_code

if TYPE_CHECKING:
    from pandas import DataFrame

    from pictale.recipe import Recipe
    from pictale.runtime.progress import Progress

PathLike = Path | str
TableLike: TypeAlias = "Path | str | DataFrame"
Names = Sequence[str] | str
"""Several names, or one string with commas between them."""
Visits = Literal["first", "all"]

PANELS = _WHO, _MODEL, _WORDS, _MACHINE = (
    "Who is studied",
    "The model",
    "Transcripts",
    "The machine",
)


class Help(NamedTuple):
    """How `--help` shows an option."""

    panel: str
    value: str
    text: str


class RecipeKey(NamedTuple):
    """The setting that an option replaces."""

    section: str | None
    key: str


class CommonOptions(TypedDict, total=False):
    """For everything that reads recordings."""

    asr: Annotated[
        str | None,
        Help(_WORDS, "MODEL", "A Whisper model, by hub name or folder."),
        RecipeKey("transcription", "model"),
    ]
    language: Annotated[
        str | None, Help(_WORDS, "xx", "Everyone's language, whatever the study says.")
    ]
    transcripts: Annotated[
        Literal["supplied", "auto"],
        Help(_WORDS, "supplied|auto", "Use those supplied (the default), or redo all."),
    ]
    jobs: Annotated[int | None, Help(_MACHINE, "N", "How many cores to use. All by default.")]
    device: Annotated[
        Literal["auto", "cpu", "cuda"], Help(_MACHINE, "auto|cpu|cuda", "Where models run.")
    ]
    scheduler: Annotated[str | None, Help(_MACHINE, "ADDRESS", "A Dask cluster to work on.")]
    cache: Annotated[PathLike | None, Help(_MACHINE, "DIR", "PICTALE_CACHE, or else .pictale.")]
    progress: "Progress | None"


class RecipeOptions(CommonOptions, total=False):
    recipe: Annotated[
        "Recipe | PathLike | None",
        Help(_MODEL, "default|paper|FILE", "The recipe. A TOML file changes the keys it names."),
    ]


class TableOptions(CommonOptions, total=False):
    table: Annotated["TableLike | None", Help(_MODEL, "FILE", "Your own features, by recording.")]


class Options(RecipeOptions, TableOptions, total=False):
    """All of them, for everything that trains."""

    positive: Annotated[Names | None, Help(_WHO, "MCI,AD", "The labels of the positive class.")]
    negative: Annotated[Names | None, Help(_WHO, "NC", "The labels of the negative class.")]
    visits: Annotated[
        Visits, Help(_WHO, "first|all", "Each person's first visit (default), or all.")
    ]
    experts: Annotated[
        Names | None,
        Help(
            _MODEL, "speech,text", "Or acoustic, image, markers, words, table, or an installed one."
        ),
        RecipeKey(None, "experts"),
    ]
    folds: Annotated[
        int | None, Help(_MODEL, "N", "10 by default."), RecipeKey("validation", "folds")
    ]
    repeats: Annotated[
        int | None,
        Help(_MODEL, "N", "Of the cross-validation. 1 by default."),
        RecipeKey("validation", "repeats"),
    ]
    epochs: Annotated[
        int | None, Help(_MODEL, "N", "Of training."), RecipeKey("training", "epochs")
    ]
    sensitivity: Annotated[
        float | None,
        Help(_MODEL, "0.9", "Choose the threshold for this sensitivity."),
        RecipeKey("training", "sensitivity"),
    ]
    seed: Annotated[
        int | None, Help(_MODEL, "N", "The same seed, the same result."), RecipeKey(None, "seed")
    ]


DECLARED: dict[str, tuple[Any, ...]] = {
    name: get_args(hint) for name, hint in Options.__annotations__.items() if get_args(hint)
}
"""By option: its type, its `Help`, and any `RecipeKey`."""


def checked(given: Mapping[str, Any], allowed: Any) -> Options:
    """The options that were set, in one spelling. `allowed` is the class in the caller's signature."""
    if unknown := given.keys() - allowed.__optional_keys__:
        raise TypeError(f"unexpected option {', '.join(sorted(unknown))}")
    options = {name: value for name, value in given.items() if value is not None}
    for name, (kind, *_) in DECLARED.items():
        if get_origin(kind) is Literal:
            options[name] = choice(f"--{name}", options.get(name), get_args(kind))
        elif kind == Names | None and name in options:
            options[name] = names(options[name])
    if "language" in options:
        options["language"] = language_code(options["language"])
    return cast(Options, options)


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
