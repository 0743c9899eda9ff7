"""What an extractor is. `docs/extending.md` explains it to those who write one."""

import sys
import traceback
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar

from numpy.typing import ArrayLike, NDArray

from pictale.arrays import Floats
from pictale.audio import Samples
from pictale.errors import InputError, PictaleError, first_line
from pictale.recipe import Recipe
from pictale.records import ContentTable, Transcript
from pictale.runtime.cache import library_versions
from pictale.spans import Span

if TYPE_CHECKING:
    from PIL.Image import Image

    from pictale.extractors.encoders import EncoderSpec

NEEDS = {
    "audio": "there is no audio, or the audio is silent or too short",
    "words": "there are no words",
    "picture": "there is no picture file",
    "content": "its picture has no table of content units",
    "table": "the feature table has no values for it",
}
"""What an extractor can ask for, and how to say that a recording lacks it."""
_NOT_THEIRS = {"pictale", *sys.stdlib_module_names}


class Description(SimpleNamespace):
    """What an extractor asked for of one recording. It holds no label, no name and no path."""

    audio: Samples
    """The participant's sound at 16 kHz, with the interviewer cut out."""
    transcript: Transcript
    span: Span | None
    """With the transcript: the recording's stretch of its audio file, if it has one."""
    uncut_audio: Samples
    """With both: all the sound of that stretch, to which the words' times refer."""
    picture: "Image"
    content: ContentTable
    table_row: tuple[float, ...]

    def __getattr__(self, name: str) -> Any:
        has = ", ".join(vars(self))
        raise AttributeError(f"the description has no {name}. For these needs it has {has}")


@dataclass(frozen=True)
class Feature:
    """What one extractor made of one recording."""

    values: NDArray[Any]
    tokens: Sequence[str] = ()
    """Words that become numbers only once the training recordings have shown which are usual."""
    encoder: "EncoderSpec | None" = None
    """The encoder that `values` has yet to pass through, when the model fine-tunes it."""


@dataclass(frozen=True)
class FeatureRows:
    """What a fitted step is given: a row for each recording on which there was no abstention."""

    values: Floats
    """Recordings × the extractor's columns."""
    tokens: Sequence[Sequence[str]]
    pictures: Sequence[str | None]
    languages: Sequence[str | None]


@dataclass(frozen=True)
class Marker:
    """One measure, as a reader of a table or a page meets it."""

    name: str
    title: str
    unit: str
    meaning: str


class Extractor(ABC):
    """Turns a recording into the numbers that one expert reads."""

    name: ClassVar[str]
    version: ClassVar[int] = 1
    """Raise it whenever the same recording would give other values. Saved models then say so."""
    needs: ClassVar[Collection[str]]
    """Some of `NEEDS`. The extractor abstains on a recording that lacks one of them."""
    columns: Sequence[str] = ()
    libraries: ClassVar[Sequence[str]] = ()
    """The installed packages whose versions shape its values."""
    markers: ClassVar[Sequence[Marker]] = ()
    """The columns that a participant's page shows."""
    shares_scale: ClassVar[bool] = False
    """Whether its columns are in one unit and get one scale, so that a rare one is not blown up."""
    is_contrasted: ClassVar[bool] = False
    """Whether its expert's hidden layer takes the contrastive loss."""
    code_digest: str | None = None
    """Of the file that defines an installed one. A registered one has none, and is never cached."""

    @abstractmethod
    def extract(self, description: Description) -> ArrayLike | Mapping[str, float] | Feature | None:
        """A value for each column, in order or by name. NaN is a missing one, and None abstains."""

    def fit(self, rows: FeatureRows, people: Sequence[int]) -> Any:
        """What a fold's training recordings show, as JSON can hold it. None for no such step."""
        return None

    def transform(self, rows: FeatureRows, learnt: Any) -> Mapping[str, ArrayLike]:
        """By name, every column that the expert reads, given what `fit` has learnt."""
        return dict(zip(self.columns, rows.values.T, strict=True))

    def configure(self, recipe: Recipe, device: str, table_columns: Sequence[str]) -> None:  # noqa: B027
        """Take what it needs of a run's settings."""

    def column_names(self, width: int) -> Sequence[str]:
        """For an embedding, they follow from how many values it has."""
        return self.columns

    def models(self, languages: Collection[str | None]) -> dict[str, str]:
        """By role, the names of the pretrained models that it reads these languages with."""
        return {}

    def encoder(self, language: str | None) -> "EncoderSpec | None":
        """The pretrained encoder that a recipe may fine-tune."""
        return None

    def describe(self, models: Sequence[str]) -> str:
        """What it gives, for a methods paragraph."""
        return f"the measures of the extractor '{self.name}' (version {self.version})"

    def account(self, models: Sequence[str], measured: Collection[str]) -> str:
        """As `describe`, once it is known which of the markers could be `measured`."""
        return self.describe(models)

    def identity(self) -> object:
        """All that shapes its values besides the recording, for a cache key."""
        settings = {
            k: x
            for k, x in vars(type(self)).items()
            if isinstance(x, str | int | float) and k[0] != "_"
        }
        return (
            self.name,
            self.version,
            self.code_digest,
            settings,
            list(self.columns),
            library_versions(*self.libraries),
        )


@contextmanager
def blaming(name: str, failure: str) -> Iterator[None]:
    """Turns a fault in an extractor's code into a message that says where it lies."""
    try:
        yield
    except PictaleError, MemoryError:
        raise
    except Exception as error:  # Someone else's code may fail in any way.
        places = (
            f" ({frame.f_code.co_filename}, line {line})"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals.get("__name__", "").partition(".")[0] not in _NOT_THEIRS
        )
        place = next(places, "")
        cause = f"{type(error).__name__}: {first_line(error)}{place}"
        raise InputError(f"the extractor '{name}' {failure}: {cause}") from error
