"""What the experts are given."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from pictale.extractors.encoders import EncoderSpec
from pictale.recipe import ExpertName


@dataclass(frozen=True)
class Input:
    """What one expert is given of one recording."""

    values: NDArray[Any]
    words: tuple[str, ...] = ()
    """Words that become numbers only once the training recordings have shown which are usual."""
    encoder: EncoderSpec | None = None
    """The encoder that `values` has yet to pass through, when the model fine-tunes it."""


@dataclass(frozen=True)
class Features:
    """Each expert's inputs, in the order of the recordings. None is an abstention."""

    inputs: Mapping[ExpertName, tuple[Input | None, ...]]
    languages: tuple[str | None, ...]
    pictures: tuple[str | None, ...]

    def __len__(self) -> int:
        return len(self.languages)

    @property
    def await_encoders(self) -> bool:
        """Whether a model of these features fine-tunes anything."""
        return any(each and each.encoder for inputs in self.inputs.values() for each in inputs)

    def take(self, rows: Iterable[int]) -> "Features":
        rows = list(rows)
        return Features(
            {name: tuple(inputs[row] for row in rows) for name, inputs in self.inputs.items()},
            tuple(self.languages[row] for row in rows),
            tuple(self.pictures[row] for row in rows),
        )

    def of(self, expert: ExpertName) -> tuple[Input | None, ...]:
        return self.inputs.get(expert, (None,) * len(self))
