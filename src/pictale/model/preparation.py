"""All that is learnt about the features from the training recordings, before any network."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from pictale.extractors.inputs import Features, Input
from pictale.model.lexicon import Said, UsualContent, Vocabulary
from pictale.model.scaling import Languages, Scaling
from pictale.model.targets import Floats, Targets
from pictale.recipe import ExpertName

_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Preparation:
    vocabulary: Vocabulary
    content: UsualContent
    scalings: Mapping[ExpertName, Scaling] = field(default_factory=dict)

    @staticmethod
    def fit(features: Features, targets: Targets, languages: Languages) -> "Preparation":
        def said(expert: ExpertName) -> list[Said]:
            return [(targets.person[row], each.words) for row, each in _given(features, expert)]

        topics = [_topic(features, row) for row, _ in _given(features, "markers")]
        unscaled = Preparation(
            Vocabulary.fit(said("words")), UsualContent.fit(said("markers"), topics)
        )
        scalings = {}
        for name in features.inputs:
            if not np.isnan(matrix := unscaled.measures(features, name)).all():
                scalings[name] = Scaling.fit(matrix, languages, in_one_unit=name == "words")
        return replace(unscaled, scalings=scalings)

    def apply(self, features: Features) -> Features:
        """Scaled vectors for each expert, except for inputs that await an encoder."""
        inputs = {
            name: tuple(each if each and each.encoder else None for each in column)
            for name, column in features.inputs.items()
        }
        starts = range(0, len(features), _ROWS_AT_ONCE)
        blocks = [features.take(range(len(features))[x : x + _ROWS_AT_ONCE]) for x in starts]
        for name in self.scalings:
            inputs[name] = tuple(each for block in blocks for each in self._scaled(block, name))
        return replace(features, inputs=inputs)

    def measures(self, features: Features, expert: ExpertName, width: int | None = None) -> Floats:
        """An expert's numbers before scaling, a row a recording, with NaN for what is missing."""
        if expert == "words":
            return self.vocabulary.vectors(
                [each.words if each else () for each in features.of(expert)]
            )
        rows = {row: each.values for row, each in _given(features, expert) if not each.encoder}
        if expert == "markers":
            for row, each in _given(features, expert):
                mentioned = self.content.mentioned(each.words, _topic(features, row))
                rows[row] = np.append(each.values, mentioned)
        # Encoders for different languages may differ in width.
        width = width or max(map(len, rows.values()), default=0)
        matrix = np.full((len(features), width), np.nan)
        for row, values in rows.items():
            matrix[row, : len(values)] = values[:width]
        return matrix

    def _scaled(self, features: Features, expert: ExpertName) -> Iterator[Input | None]:
        scaling = self.scalings[expert]
        matrix = self.measures(features, expert, len(scaling.gain))
        scaled = scaling.apply(matrix, features.languages).astype(np.float32)
        for raw, row in zip(matrix, scaled, strict=True):
            yield None if np.isnan(raw).all() else Input(row)


def _given(features: Features, expert: ExpertName) -> Iterator[tuple[int, Input]]:
    return ((row, each) for row, each in enumerate(features.of(expert)) if each)


def _topic(features: Features, row: int) -> str:
    """Where no picture is named, everyone in one language is taken to have had the same task."""
    return features.pictures[row] or features.languages[row] or ""
