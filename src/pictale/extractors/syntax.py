"""The syntax expert's extractor: parts of speech and dependencies, by spaCy's small pipelines."""

import importlib.util
import threading
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from pictale.errors import InputError
from pictale.extractors.markers import Markers
from pictale.extractors.markers.repairs import sentences
from pictale.extractors.markers.wording import mean, ratio
from pictale.extractors.protocol import Description, Extractor, Marker
from pictale.recipe import Recipe
from pictale.runtime.cache import library_versions
from pictale.runtime.pretrained import LoadedOnce

_PIPELINES = {
    **{x: f"{x}_core_web_sm" for x in ("en", "zh")},
    **{x: f"{x}_core_news_sm" for x in ("pt", "es", "el", "fr", "de", "it", "nl")},
}
_PARTS = {
    "nouns": {"NOUN", "PROPN"},
    "verbs": {"VERB"},
    "auxiliaries": {"AUX"},
    "adjectives": {"ADJ"},
    "adverbs": {"ADV"},
    "pronouns": {"PRON"},
    "determiners": {"DET"},
    "prepositions": {"ADP"},
    "conjunctions": {"CCONJ", "SCONJ"},
}
_PROPOSITIONS = ("verbs", "adjectives", "adverbs", "prepositions", "conjunctions")
_SUBJECTS = ("nsubj", "csubj", "expl", "sb")
_parsing = threading.Lock()

MARKERS = tuple(
    Marker(f"syntax.{name}", *rest)
    for name, *rest in [
        *((x, x.title(), "fraction", f"The share of words that are {x}.") for x in _PARTS),
        ("noun_verb_ratio", "Nouns to verbs", "ratio", "Nouns for each verb."),
        (
            "idea_density",
            "Idea density",
            "fraction",
            "Verbs, adjectives, adverbs, prepositions and conjunctions, as a share of the words.",
        ),
        (
            "clauses",
            "Clauses an utterance",
            "clauses",
            "Words with a subject of their own, and main verbs, in an utterance.",
        ),
        (
            "dependency_distance",
            "Dependency distance",
            "words",
            "How far a word stands from the one that it depends on, on average.",
        ),
    ]
)


class Syntax(Extractor):
    name, needs, markers = "syntax", ("words",), MARKERS
    columns = tuple(each.name for each in MARKERS)
    libraries = Markers.libraries

    def configure(self, recipe: Recipe, device: str, table_columns: Sequence[str]) -> None:
        if importlib.util.find_spec("spacy") is None:
            raise InputError('the syntax extractor needs spaCy: run pip install ".[syntax]"')

    def extract(self, description: Description) -> list[float] | None:
        transcript = description.transcript
        if transcript.language not in _PIPELINES:
            return None
        pipeline = _pipeline(_PIPELINES[transcript.language])
        with _parsing:  # A pipeline adds to its vocabulary as it reads.
            parsed = list(pipeline.pipe(sentences(transcript)))
        words = [word for each in parsed for word in each if not word.is_punct]
        tags = Counter(word.pos_ for word in words)
        parts = {name: sum(tags[tag] for tag in own) for name, own in _PARTS.items()}
        return [
            *(ratio(count, len(words)) for count in parts.values()),
            ratio(parts["nouns"], parts["verbs"]),
            ratio(sum(parts[name] for name in _PROPOSITIONS), len(words)),
            ratio(sum(map(_heads_a_clause, words)), len(parsed)),
            mean([abs(word.i - word.head.i) for word in words if word.head != word]),
        ]

    def models(self, languages: Collection[str | None]) -> dict[str, str]:
        """None is fetched, but a pipeline that is missing is told of before any work."""
        for language in _PIPELINES.keys() & languages:
            _require(_PIPELINES[language or ""])
        return {}

    def describe(self, models: Sequence[str]) -> str:
        return f"{len(MARKERS)} measures of syntax (spaCy)"

    def identity(self) -> object:
        installed = filter(importlib.util.find_spec, ("spacy", *_PIPELINES.values()))
        return super().identity(), library_versions(*installed)


def _heads_a_clause(word: Any) -> bool:
    # A Mandarin clause often leaves its subject out.
    is_main_verb = word.dep_ in ("ROOT", "conj") and word.pos_ in ("VERB", "AUX")
    return is_main_verb or any(child.dep_.startswith(_SUBJECTS) for child in word.children)


@LoadedOnce
def _pipeline(name: str) -> Any:
    import spacy

    _require(name)
    return spacy.load(name, exclude=["ner", "lemmatizer"])


def _require(name: str) -> None:
    if importlib.util.find_spec(name) is None:
        raise InputError(f"the syntax extractor needs {name}: run python -m spacy download {name}")
