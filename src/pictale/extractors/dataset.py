"""A study as a model meets it: its recordings, and their features."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from pictale.arrays import Floats
from pictale.extractors.protocol import Extractor, Feature
from pictale.records import Exclusion, Recording


@dataclass(frozen=True)
class Features:
    """What each extractor made of each of some recordings. None is an abstention."""

    extractors: Mapping[str, Extractor] = field(compare=False)
    by_expert: Mapping[str, tuple[Feature | None, ...]]
    languages: tuple[str | None, ...]
    pictures: tuple[str | None, ...]

    def __len__(self) -> int:
        return len(self.languages)

    def __add__(self, other: Features) -> Features:
        by_expert = {name: own + other.by_expert[name] for name, own in self.by_expert.items()}
        return Features(
            self.extractors,
            by_expert,
            self.languages + other.languages,
            self.pictures + other.pictures,
        )

    @property
    def await_encoders(self) -> bool:
        """Whether a model of these features fine-tunes anything."""
        return any(each and each.encoder for own in self.by_expert.values() for each in own)

    @property
    def active(self) -> dict[str, Extractor]:
        """The extractors that did not abstain throughout."""
        return {name: each for name, each in self.extractors.items() if any(self.by_expert[name])}

    @property
    def contrasted(self) -> list[str]:
        return [name for name, each in self.active.items() if each.is_contrasted]

    def take(self, rows: Iterable[int]) -> Features:
        rows = list(rows)
        return Features(
            self.extractors,
            {name: tuple(own[row] for row in rows) for name, own in self.by_expert.items()},
            tuple(self.languages[row] for row in rows),
            tuple(self.pictures[row] for row in rows),
        )

    def matrix(self, expert: str) -> tuple[Sequence[str], Floats]:
        """An extractor's columns, and recordings × columns with NaN for what is missing."""
        rows = {
            row: x.values for row, x in enumerate(self.by_expert[expert]) if x and not x.encoder
        }
        # Encoders for different languages may differ in width.
        columns = self.extractors[expert].column_names(max(map(len, rows.values()), default=0))
        matrix = np.full((len(self), len(columns)), np.nan)
        for row, values in rows.items():
            matrix[row, : len(values)] = values
        return columns, matrix


@dataclass(frozen=True)
class Dataset:
    """The recordings that could be used, with their features in the same order."""

    recordings: tuple[Recording, ...]
    features: Features
    excluded: tuple[Exclusion, ...]

    def __add__(self, other: Dataset) -> Dataset:
        return Dataset(
            self.recordings + other.recordings,
            self.features + other.features,
            self.excluded + other.excluded,
        )

    def without(self, excluded: Iterable[Exclusion]) -> Dataset:
        """A recording that is excluded twice keeps its first reason."""
        lost = {each.recording: each for each in reversed(list(excluded))}
        rows = [row for row, each in enumerate(self.recordings) if each.name not in lost]
        recordings = tuple(self.recordings[row] for row in rows)
        return Dataset(
            recordings, self.features.take(rows), (*self.excluded, *reversed(lost.values()))
        )
