"""The words expert's extractor: TF-IDF, over the words that the training participants share."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from pictale.arrays import Floats
from pictale.extractors.protocol import Description, Extractor, Feature, FeatureRows
from pictale.extractors.tokens import LIBRARIES, count_speakers, tokens

_LETTERS, _MOST_WORDS = 5, 2000


class Words(Extractor):
    name, needs, libraries, shares_scale = "words", ("words",), LIBRARIES, True

    def extract(self, description: Description) -> Feature:
        # Cutting words short pools their inflections, in any language and with no dictionary.
        words = tokens(description.transcript.text, description.transcript.language)
        return Feature(np.empty(0), tuple(word[:_LETTERS] for word in words))

    def fit(self, rows: FeatureRows, people: Sequence[int]) -> dict[str, float]:
        """Each word's inverse document frequency, where a person is a document."""
        speakers, count = count_speakers(rows.tokens, people)
        return {x: 1 + float(np.log(count / speakers[x])) for x in list(speakers)[:_MOST_WORDS]}

    def transform(self, rows: FeatureRows, learnt: Mapping[str, float]) -> dict[str, Floats]:
        """A row has unit length, or is NaN if it has no known word."""
        columns = {word: column for column, word in enumerate(learnt)}
        matrix = np.zeros((len(rows.tokens), len(columns)))
        for row, words in zip(matrix, rows.tokens, strict=True):
            counts = Counter(word for word in words if word in columns)
            row[[columns[word] for word in counts]] = 1 + np.log(list(counts.values()))
        matrix *= list(learnt.values())
        lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
        matrix /= np.where(lengths > 0, lengths, np.nan)
        return {f"words.{word}": matrix[:, column] for word, column in columns.items()}

    def describe(self, models: Sequence[str]) -> str:
        return "TF-IDF word counts"
