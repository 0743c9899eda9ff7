"""All that is learnt about the features from the training recordings, before any network."""

import copy
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pictale.arrays import Floats
from pictale.errors import InputError, some
from pictale.extractors.dataset import Features
from pictale.extractors.embeddings import Embedder
from pictale.extractors.protocol import Feature, FeatureRows, Marker, blaming
from pictale.model.scaling import Languages, Scaling
from pictale.model.targets import Targets

_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Preprocessor:
    learnt: Mapping[str, Any]
    """By expert, what its extractor's fitted step found."""
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By expert, the names of what it reads. Any other column of its extractor is passed over."""
    scalings: Mapping[str, Scaling] = field(default_factory=dict)

    @staticmethod
    def fit(features: Features, targets: Targets, languages: Languages) -> Preprocessor:
        learnt: dict[str, Any] = {}
        columns, scalings = {}, {}
        for name, extractor in features.active.items():
            given, rows = _rows(features, name)
            with blaming(name, "failed in fit"):
                # On a copy, so that it keeps nothing that a saved model would lack.
                found = copy.copy(extractor).fit(rows, targets.person[given].tolist())
                learnt |= {} if found is None else {name: _as_saved(found)}
            names, matrix = Preprocessor(learnt).transformed(features, name)
            _, alone = Preprocessor(learnt).transformed(features.take(given[:1]), name)
            if name in learnt and not np.allclose(alone, matrix[given[:1]], equal_nan=True):
                raise InputError(
                    f"the extractor '{name}' gives a recording other values when it is alone: "
                    "transform must treat each row on its own, and leave all learning to fit"
                )
            if not np.isnan(matrix).all():
                columns[name] = tuple(names)
                scalings[name] = Scaling.fit(matrix, languages, in_one_unit=extractor.shares_scale)
        return Preprocessor(learnt, columns, scalings)

    def apply(self, features: Features) -> Features:
        """Scaled vectors for each expert, except for features that await an encoder."""
        by_expert = {
            name: tuple(each if each and each.encoder else None for each in own)
            for name, own in features.by_expert.items()
        }
        starts = range(0, len(features), _ROWS_AT_ONCE)
        blocks = [features.take(range(len(features))[x : x + _ROWS_AT_ONCE]) for x in starts]
        for name in self.scalings:
            by_expert[name] = tuple(each for block in blocks for each in self._scaled(block, name))
        return replace(features, by_expert=by_expert)

    def transformed(self, features: Features, expert: str) -> tuple[Sequence[str], Floats]:
        """An extractor's columns after its fitted step, and recordings × columns, unscaled."""
        if expert not in self.learnt:
            return features.matrix(expert)
        given, rows = _rows(features, expert)
        with blaming(expert, "failed in transform"):
            found = (
                features.extractors[expert].transform(rows, self.learnt[expert]) if given else {}
            )
            if not hasattr(found, "keys") or any(
                len(np.ravel(found[x])) != len(given) for x in found
            ):
                raise ValueError(
                    "it must return a dictionary of columns, each with a value for each row"
                )
            names = list(found)
            values = np.array([found[name] for name in names], float).reshape(
                len(names), len(given)
            )
        matrix = np.full((len(features), len(names)), np.nan)
        matrix[given] = np.where(np.isfinite(values), values, np.nan).T
        return list(map(str, names)), matrix

    def measures(self, features: Features, expert: str) -> Floats:
        """Recordings × the expert's `columns`, unscaled. They are picked by name."""
        names, matrix = self.transformed(features, expert)
        if tuple(names) == (wanted := self.columns[expert]):
            return matrix
        # An embedding may be narrower in one language, and no one has an abstention's columns.
        is_whole = not (isinstance(features.extractors[expert], Embedder) or np.isnan(matrix).all())
        if is_whole and (lacking := sorted(set(wanted) - set(names))):
            raise InputError(
                f"the model needs columns that the extractor '{expert}' no longer has: "
                f"{some(lacking)}"
            )
        return by_name(matrix, names, wanted)

    def markers(self, features: Features) -> dict[Marker, Floats]:
        """Each recording's value of each marker that the model knows."""
        return {
            marker: column
            for expert, names in self.columns.items()
            if (shown := {each.name: each for each in features.extractors[expert].markers})
            for name, column in zip(names, self.measures(features, expert).T, strict=True)
            if (marker := shown.get(name))
        }

    def _scaled(self, features: Features, expert: str) -> Iterator[Feature | None]:
        matrix = self.measures(features, expert)
        scaled = self.scalings[expert].apply(matrix, features.languages).astype(np.float32)
        for raw, row in zip(matrix, scaled, strict=True):
            yield None if np.isnan(raw).all() else Feature(row)


def by_name(matrix: Floats, names: Sequence[str], wanted: Sequence[str]) -> Floats:
    """The columns of `matrix` under the `wanted` names, with NaN for those that it lacks."""
    given = dict(zip(names, matrix.T, strict=True))
    return np.column_stack([given.get(name, np.full(len(matrix), np.nan)) for name in wanted])


def _rows(features: Features, expert: str) -> tuple[list[int], FeatureRows]:
    """The recordings on which an extractor did not abstain, and what it made of them."""
    given = {row: each.tokens for row, each in enumerate(features.by_expert[expert]) if each}
    pictures, languages = (
        [x[row] for row in given] for x in (features.pictures, features.languages)
    )
    values = features.matrix(expert)[1][list(given)]
    return list(given), FeatureRows(values, list(given.values()), pictures, languages)


def _as_saved(value: Any) -> Any:
    """What JSON will give back, so that a saved model has just what this one has."""
    if hasattr(value, "keys"):
        if not all(isinstance(key, str) for key in dict(value)):
            raise ValueError("the keys of a dictionary must be text, since it is saved as JSON")
        return {key: _as_saved(each) for key, each in dict(value).items()}
    if isinstance(value, list | tuple | Set):
        return list(map(_as_saved, sorted(value) if isinstance(value, Set) else value))
    if hasattr(value, "tolist"):
        return _as_saved(value.tolist())
    if not isinstance(value, str | int | float | None):
        raise ValueError(
            f"it cannot return a {type(value).__name__}: give numbers, text, lists and dictionaries"
        )
    return value
