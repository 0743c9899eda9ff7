"""The markers expert's extractor: readable measures of pauses, timing and words."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from pictale.extractors.markers.catalogue import CONTENT_MARKER, MARKERS, OF_TIME, measure
from pictale.extractors.markers.wording import Wording
from pictale.extractors.protocol import Description, Extractor, Feature, FeatureRows
from pictale.extractors.tokens import LIBRARIES, count_speakers

_USUAL_SHARE = 0.25


class Markers(Extractor):
    name, needs, version = "markers", ("words",), 3
    columns = tuple(each.name for each in MARKERS)
    libraries = (*LIBRARIES, "wordfreq", "simplemma", "num2words", "cn2an")
    markers = (*MARKERS, CONTENT_MARKER)

    def extract(self, description: Description) -> Feature:
        transcript, text = description.transcript, Wording(description.transcript)
        return Feature(measure(transcript, description.span, text), text.lemmas())

    def fit(self, rows: FeatureRows, people: Sequence[int]) -> dict[str, list[str]]:
        """For each picture, the content words that many people use of it."""
        by_topic, usual = defaultdict(list), {}
        for row, topic in enumerate(_topics(rows)):
            by_topic[topic].append(row)
        for topic, own in by_topic.items():
            speakers, count = count_speakers(
                (rows.tokens[x] for x in own), (people[x] for x in own)
            )
            usual[topic] = sorted(
                word for word in speakers if speakers[word] >= _USUAL_SHARE * count
            )
        return {topic: words for topic, words in usual.items() if words}

    def transform(
        self, rows: FeatureRows, learnt: Mapping[str, Sequence[str]]
    ) -> dict[str, ArrayLike]:
        coverage = [
            len(set(words).intersection(learnt[topic])) / len(learnt[topic])
            if topic in learnt
            else np.nan
            for words, topic in zip(rows.tokens, _topics(rows), strict=True)
        ]
        return {**super().transform(rows, learnt), CONTENT_MARKER.name: coverage}

    def account(self, models: Sequence[str], measured: Collection[str]) -> str:
        own = [name for name in self.columns if name in measured]
        of_time = sum(name in OF_TIME for name in own)
        kinds = ["timing"] * (of_time > 0) + ["wording"] * (of_time < len(own))
        return f"{len(own)} markers of {' and '.join(kinds)}"


def _topics(rows: FeatureRows) -> list[str]:
    """Where no picture is named, everyone in one language is taken to have had the same task."""
    return [one or other or "" for one, other in zip(rows.pictures, rows.languages, strict=True)]
