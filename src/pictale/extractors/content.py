"""The content expert's extractor: the units that a description mentions, and its path among them.

The path is Ambadi et al.'s spatio-semantic graph.
"""

import functools
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, groupby, pairwise

import numpy as np
from numpy.typing import ArrayLike
from rapidfuzz import fuzz

from pictale.extractors.markers import Markers
from pictale.extractors.markers.lexicons import LEXICONS
from pictale.extractors.markers.pauses import timing_of
from pictale.extractors.markers.repairs import fluent_words
from pictale.extractors.markers.vocabulary import lemma, stem, unaccented
from pictale.extractors.markers.wording import Wording, mean, ratio
from pictale.extractors.protocol import Description, Extractor, Feature, FeatureRows, Marker
from pictale.extractors.tokens import tokens
from pictale.records import ContentTable, ContentUnit, Transcript
from pictale.text.numbers import spelt_out

Place = tuple[float, float]
_Forms = tuple[str, ...]
"""A word as it was said, and then the forms in which it may match another."""
_DRAFT, _PER_HUNDRED = "draft", "per 100 words (Mandarin: syllables)"

MARKERS = tuple(
    Marker(f"content.{name}", *rest)
    for name, *rest in [
        ("units", "Content units", "units", "How many of the picture's units are mentioned."),
        ("unit_share", "Share of units", "fraction", "The same, as a share of all its units."),
        ("units_a_minute", "Units a minute", "per min", "Units in a minute of speaking time."),
        ("unit_density", "Unit density", _PER_HUNDRED, "Units against how much is said."),
        ("repeated_units", "Repeated units", "mentions", "Mentions of a unit after its first."),
        ("path_length", "Path length", "picture sides", "The way from each unit to the next."),
        ("path_step", "Path a unit", "picture sides", "That length for each different unit."),
        ("returns", "Returns", "returns", "How often the path comes back to a unit that it left."),
        ("crossings", "Quadrant crossings", "fraction", "The share of steps into another quarter."),
        ("area", "Area covered", "fraction", "The share of the picture that the path spans."),
    ]
)


class Content(Extractor):
    name, needs, markers = "content", ("words", "content"), MARKERS
    columns = tuple(each.name for each in MARKERS)
    libraries = (*Markers.libraries, "snowballstemmer")

    def extract(self, description: Description) -> Feature:
        transcript, table = description.transcript, description.content
        text = Wording(transcript)
        said = _mentions(text.repairs.words, table, transcript.language)
        count, has_places = len(set(said)), any(unit.place for unit in table.units)
        values = [
            count,
            count / len(table.units),
            timing_of(transcript, description.span).per_minute(count),
            text.rate(count),
            len(said) - count,
            *(_path_measures(path_of(said)) if has_places else [math.nan] * 5),
        ]
        return Feature(np.array(values), [_DRAFT] * table.is_draft)

    def fit(self, rows: FeatureRows, people: Sequence[int]) -> dict[str, str]:
        return {}

    def transform(self, rows: FeatureRows, learnt: object) -> Mapping[str, ArrayLike]:
        """A draft was learnt from everyone, outside the folds, so no model may read it."""
        is_draft = np.array([_DRAFT in each for each in rows.tokens])
        return dict(zip(self.columns, np.where(is_draft, np.nan, rows.values.T), strict=True))

    def describe(self, models: Sequence[str]) -> str:
        return "the content units that were mentioned"


def mentions(transcript: Transcript, table: ContentTable) -> list[ContentUnit]:
    """In the order of speaking. Of wordings that overlap, the longest counts, then the nearest."""
    return _mentions(fluent_words(transcript), table, transcript.language)


def _mentions(
    utterances: Sequence[Sequence[str]], table: ContentTable, language: str | None
) -> list[ContentUnit]:
    by_opening, found = _wordings(table, language), []
    for words in utterances:
        forms, at = _forms(words, language), 0
        while at < len(forms):
            fitting = (
                (
                    len(wording),
                    fuzz.ratio(*(" ".join(x[0] for x in each) for each in (wording, said))),
                    unit,
                )
                for form in forms[at]
                for wording, unit in by_opening.get(form, ())
                if len(said := forms[at : at + len(wording)]) == len(wording)
                and all(set(one) & set(other) for one, other in zip(wording, said, strict=True))
            )
            size, _, unit = max(fitting, key=lambda fit: fit[:2], default=(1, 0.0, None))
            found += [unit] if unit else []
            at += size
    return found


def path_of(said: Sequence[ContentUnit]) -> list[ContentUnit]:
    """The units that have a place. To stay on one is no step."""
    return [unit for unit, _ in groupby(each for each in said if each.place)]


def _path_measures(path: Sequence[ContentUnit]) -> list[float]:
    places = [unit.place for unit in path if unit.place]
    length, count = sum(math.dist(*step) for step in pairwise(places)), len(set(path))
    quarters = [(x >= 0.5, y >= 0.5) for x, y in places]
    crossings = mean([one != other for one, other in pairwise(quarters)])
    return [length, ratio(length, count), len(path) - count, crossings, _area(places)]


def _area(places: Sequence[Place]) -> float:
    from scipy.spatial import ConvexHull, QhullError

    try:
        return float(ConvexHull(places).volume) if places else 0.0
    except QhullError:  # They lie on one line.
        return 0.0


@functools.lru_cache(64)
def _wordings(
    table: ContentTable, language: str | None
) -> dict[str, list[tuple[list[_Forms], ContentUnit]]]:
    """By each form of their first word."""
    by_opening = defaultdict(list)
    for unit in table.units:
        for text in unit.wordings:
            words = tokens(spelt_out(text, language), language)
            has_article = (
                language in LEXICONS and words[1:] and words[0] in LEXICONS[language].articles
            )
            wording = _forms(words[bool(has_article) :], language)
            for form in set(chain(*wording[:1])):
                by_opening[form].append((wording, unit))
    return by_opening


def _forms(words: Sequence[str], language: str | None) -> list[_Forms]:
    """Mandarin is compared by its characters."""
    if language == "zh":
        return [(x,) for word in words for x in tokens(word, None)]
    bare = map(LEXICONS[language].bare, words) if language in LEXICONS else words
    return [
        (word, unaccented(word), stem(word, language), stem(lemma(word, language), language))
        for word in bare
    ]
