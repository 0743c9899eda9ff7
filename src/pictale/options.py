"""The options that the commands share. Each is declared here alone, for Python and the shell."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    NamedTuple,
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
type TableLike = Path | str | DataFrame
Names = Sequence[str] | str
"""Several names, or one string with commas between them."""
Visits = Literal["first", "all"]
Transcripts = Literal["supplied", "auto"]

PANELS = ("Who is studied", "The model", "Transcripts", "The machine")
_OTHER_EXPERTS = (
    "Or acoustic, image, markers, words, content, discourse, syntax, table, or your own."
)


class Help(NamedTuple):
    """How `--help` shows an option."""

    panel: str
    value: str
    text: str
    replaces: str = ""
    """A key of the recipe."""


_who, _model, _words, _machine = (partial(Help, panel) for panel in PANELS)


class CommonOptions(TypedDict, total=False):
    """For everything that reads recordings."""

    asr: Annotated[str | None, _words("MODEL", "Whisper's name or folder.", "transcription.model")]
    language: Annotated[str | None, _words("xx", "Everyone's language, whatever the study says.")]
    transcripts: Annotated[Transcripts, _words("supplied|auto", "With auto, transcribe all anew.")]
    jobs: Annotated[int | None, _machine("N", "How many cores to use. All by default.")]
    device: Annotated[Literal["auto", "cpu", "cuda"], _machine("auto|cpu|cuda", "To run models.")]
    scheduler: Annotated[str | None, _machine("ADDRESS", "A Dask cluster to work on.")]
    cache: Annotated[PathLike | None, _machine("DIR", "PICTALE_CACHE, or else .pictale.")]
    progress: "Progress | None"


class RecipeOptions(CommonOptions, total=False):
    recipe: Annotated["Recipe | PathLike | None", _model("default|paper|FILE", "The settings.")]


class TableOptions(CommonOptions, total=False):
    table: Annotated[TableLike | None, _model("FILE", "Your own features, one row a recording.")]


class MeasureOptions(RecipeOptions, TableOptions, total=False):
    """For what measures recordings, and trains nothing."""


class Options(MeasureOptions, total=False):
    """All of them, for everything that trains."""

    positive: Annotated[Names | None, _who("MCI,AD", "The labels of the positive class.")]
    negative: Annotated[Names | None, _who("NC", "The labels of the negative class.")]
    visits: Annotated[Visits, _who("first|all", "Each person's first visit (the default), or all.")]
    converts_to: Annotated[
        Names | None, _who("AD", "Predict this later diagnosis from first visits.")
    ]
    within: Annotated[str | float | None, _who("3y|18m|2visits", "By when it must come.")]
    score: Annotated[str | None, _model("moca", "The column to estimate. MMSE by default.")]
    experts: Annotated[Names | None, _model("speech,text", _OTHER_EXPERTS, "experts")]
    folds: Annotated[int | None, _model("N", "Folds. 10 by default.", "validation.folds")]
    repeats: Annotated[int | None, _model("N", "Repeats. 1 by default.", "validation.repeats")]
    epochs: Annotated[int | None, _model("N", "Epochs of training.", "training.epochs")]
    sensitivity: Annotated[
        float | None, _model("0.9", "Sets the threshold.", "training.sensitivity")
    ]
    seed: Annotated[int | None, _model("N", "The same seed gives the same result.", "seed")]


TRAINING_OPTIONS = ("recipe", "experts", "folds", "repeats", "epochs", "sensitivity", "score")
"""Those that mean nothing to a saved model."""
DECLARED: dict[str, tuple[Any, Help]] = {
    name: get_args(hint) for name, hint in Options.__annotations__.items() if get_args(hint)
}
"""Each option's type and help."""


def checked(given: Mapping[str, Any], allowed: Any) -> Options:
    """The options that were set, in one spelling. `allowed` is the caller's class of options."""
    if unknown := given.keys() - allowed.__optional_keys__:
        raise TypeError(f"unexpected option {', '.join(sorted(unknown))}")
    options = {name: value for name, value in given.items() if value is not None}
    for name, (kind, _) in DECLARED.items():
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
