"""What a model rests on: its weightiest measures and words, and each picture's typical words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pictale.evaluation.predictions import HeldOutPredictions
from pictale.extractors.dataset import Features
from pictale.extractors.markers.lexicons import LEXICONS
from pictale.extractors.tokens import count_speakers, tokens
from pictale.model.targets import numbered
from pictale.records import Recording, grouped

_SHOWN, _TYPICAL, _MOST_PICTURES = 15, 8, 30


@dataclass(frozen=True)
class Use:
    title: str
    weight: float
    """The mean over the folds, in log-odds for a standard deviation."""
    least: float
    greatest: float
    leading: int
    """The folds in which it points the same way, and is among the weightiest of its kind."""
    users: tuple[float, ...] = ()
    """For a word: the share of the positive class who used it, and of the negative."""


@dataclass(frozen=True)
class Usage:
    measures: tuple[Use, ...]
    words: tuple[Use, ...]
    folds: int
    opaque: tuple[str, ...]
    """The experts whose inputs have no names."""


@dataclass(frozen=True)
class PictureWords:
    name: str
    image: Path | None
    people: int
    words: tuple[str, ...]


def usage(predictions: HeldOutPredictions, features: Features) -> Usage:
    """A word that a fold's model does not know has no weight there."""
    folds = predictions.weights
    columns = dict.fromkeys((x, column) for fold in folds for x in fold for column in fold[x])
    weights = {
        key: np.array([fold.get(key[0], {}).get(key[1], 0.0) for fold in folds]) for key in columns
    }
    titles = {x.name: x.title for each in features.extractors.values() for x in each.markers}
    said = {
        x: [set(each.tokens) if each else set() for each in features.by_expert[x]]
        for x in {x for x, _ in columns}
    }
    known = {expert: set().union(*own) for expert, own in said.items()}
    targets, measures, words = predictions.targets, list[Use](), list[Use]()
    spellings = _speakers(predictions.recordings)[0]
    kinds = {(x, y): y.removeprefix(f"{x}.") in known[x] and y not in titles for x, y in weights}
    bars = {
        kind: np.sort([np.abs(weights[x]) for x in weights if kinds[x] == kind], axis=0)[-_SHOWN:][
            0
        ]
        for kind in set(kinds.values())
    }
    for (expert, column), own in sorted(weights.items(), key=lambda pair: -abs(pair[1].mean())):
        token, is_word = column.removeprefix(f"{expert}."), kinds[expert, column]
        if len(kind := words if is_word else measures) == _SHOWN or not own.any():
            continue
        title, users = titles.get(column, column), list[float]()
        if is_word:
            cut = max(map(len, known[expert]))  # Its words may have been cut to this length.
            forms = (x for x in spellings if x[:cut] == token)
            title, uses = (
                ", ".join(list(forms)[:3]) or f"{token}…",
                np.array([token in x for x in said[expert]]),
            )
            users = [
                targets.take(uses).people(x) / max(targets.people(x), 1) for x in (True, False)
            ]
        kind.append(
            Use(
                title,
                float(own.mean()),
                float(own.min()),
                float(own.max()),
                int(((own * own.mean() > 0) & (np.abs(own) >= bars[is_word])).sum()),
                tuple(users),
            )
        )
    return Usage(
        tuple(measures),
        tuple(words),
        len(folds),
        tuple(x for x in features.active if x not in said),
    )


def picture_words(recordings: Sequence[Recording]) -> tuple[PictureWords, ...]:
    """The content words that most exceed their use for the other pictures."""
    by_picture = grouped(
        (x for x in recordings if x.stimulus and x.transcript), lambda x: x.stimulus or ""
    )
    if len(by_picture) > _MOST_PICTURES:
        return ()
    found = {name: _speakers(own) for name, own in sorted(by_picture.items())}
    totals = sum(
        (Counter({x: n / people for x, n in own.items()}) for own, people in found.values()),
        Counter[str](),
    )

    def typical(name: str) -> tuple[str, ...]:
        (speakers, people), lexicon = found[name], LEXICONS.get(by_picture[name][0].language)
        others = max(
            sum(own[0].language == by_picture[name][0].language for own in by_picture.values()) - 1,
            1,
        )
        leads = {x: n / people - (totals[x] - n / people) / others for x, n in speakers.items()}
        content = (x for x in leads if not (lexicon and lexicon.bare(x) in lexicon.function_words))
        return tuple(sorted(content, key=lambda word: -leads[word])[:_TYPICAL])

    return tuple(PictureWords(x, by_picture[x][0].image, found[x][1], typical(x)) for x in found)


def _speakers(recordings: Sequence[Recording]) -> tuple[dict[str, int], int]:
    """Only words that enough people used, since a rare one could identify someone."""
    said = (tokens(x.transcript.text, x.language) if x.transcript else () for x in recordings)
    return count_speakers(said, numbered([each.person for each in recordings]).tolist())
