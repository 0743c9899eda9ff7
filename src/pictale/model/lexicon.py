"""What the training participants' words show to be usual."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from pictale.model.targets import Floats

FEWEST_SPEAKERS = 5
"""A word that fewer people used could identify them, so it never enters a model."""
_USUAL_SHARE = 0.25
_MOST_WORDS = 2000

Said = tuple[int, Sequence[str]]
"""A person, and the words of one of their recordings."""


@dataclass(frozen=True)
class Vocabulary:
    """Counts words by TF-IDF."""

    rarity: Mapping[str, float]

    @classmethod
    def fit(cls, said: Iterable[Said]) -> Self:
        speakers, people = _speakers(said)
        common = sorted(speakers, key=lambda word: (-speakers[word], word))[:_MOST_WORDS]
        return cls({word: 1 + float(np.log(people / speakers[word])) for word in common})

    def vectors(self, descriptions: Sequence[Sequence[str]]) -> Floats:
        """A row of unit length for each description, or of NaN if it has no known word."""
        columns = {word: column for column, word in enumerate(self.rarity)}
        matrix = np.zeros((len(descriptions), len(columns)))
        for row, words in zip(matrix, descriptions, strict=True):
            counts = Counter(word for word in words if word in columns)
            row[[columns[word] for word in counts]] = 1 + np.log(list(counts.values()))
        matrix *= list(self.rarity.values())
        lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
        matrix /= np.where(lengths > 0, lengths, np.nan)
        return matrix


@dataclass(frozen=True)
class UsualContent:
    """For each picture, the content words that many people use of it."""

    words: Mapping[str, tuple[str, ...]]

    @classmethod
    def fit(cls, said: Iterable[Said], pictures: Iterable[str]) -> Self:
        by_picture = defaultdict(list)
        for each, picture in zip(said, pictures, strict=True):
            by_picture[picture].append(each)
        usual = {}
        for picture, descriptions in by_picture.items():
            speakers, people = _speakers(descriptions)
            words = (word for word, count in speakers.items() if count >= _USUAL_SHARE * people)
            usual[picture] = tuple(sorted(words))
        return cls({picture: words for picture, words in usual.items() if words})

    def mentioned(self, words: Sequence[str], picture: str) -> float:
        """The share of the picture's usual content that is among `words`."""
        usual = self.words.get(picture)
        return len(set(words).intersection(usual)) / len(usual) if usual else np.nan


def _speakers(said: Iterable[Said]) -> tuple[dict[str, int], int]:
    """How many people used each word that may be kept, and how many people there are."""
    used: dict[int, set[str]] = defaultdict(set)
    for person, words in said:
        used[person].update(words)
    counts = Counter(word for words in used.values() for word in words)
    return {word: count for word, count in counts.items() if count >= FEWEST_SPEAKERS}, len(used)
