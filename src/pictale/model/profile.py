"""What a model's training data was like, so that it can tell when a recording is not."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np

from pictale.arrays import Floats
from pictale.corpora.duplicates import digests_of, telling_digests
from pictale.extractors.protocol import Marker
from pictale.extractors.tokens import FEWEST_SPEAKERS, count_speakers, tokens
from pictale.languages import language_name
from pictale.model.targets import Targets
from pictale.records import Recording
from pictale.runtime.cache import fingerprint

Range = tuple[float, float, float]
"""The 5th percentile, the median and the 95th percentile."""
Direction = Literal["higher", "lower", "alike"] | None

CARD = "model-card.md"
_APART = 0.1
"""How far from one half the chance must be that a patient's value is above a control's."""
_ENOUGH_SECONDS, _ENOUGH_LETTERS, _LITTLE_CLIPPING = 5.0, 20.0, 0.01
_COMMON_WORDS = 50


@dataclass(frozen=True)
class Credentials:
    """What a reader of one result must know of the model."""

    date: str | None = None
    sentences: tuple[str, ...] = ()
    """Its size and its accuracy, as its card gives them."""


@dataclass(frozen=True)
class TrainingProfile:
    languages: tuple[str, ...]
    pictures: tuple[str, ...]
    transcript_sources: tuple[str, ...]
    ages: tuple[float, float] | None
    least_speaking_time: float
    least_letters: float
    most_clipped: float
    common_words: tuple[str, ...]
    least_common: float
    """The share of `common_words` below which a text is taken to be in another language."""
    control_markers: Mapping[str, Mapping[str, Range | None]]
    """By language, each marker's range in the negative class."""
    digests: tuple[str, ...]
    """Of the training recordings. They show a recording to be the same, and cannot give it back."""
    layout: str | None = None
    """Which corpus it was, by which a test on another that has the same people is known."""
    content_tables: tuple[str, ...] = ()
    """The digests of its pictures' content units."""
    directions: Mapping[str, Mapping[str, Direction]] = field(default_factory=dict)
    """By language, where each marker lay in the positive class."""

    @classmethod
    def of(
        cls,
        recordings: Sequence[Recording],
        targets: Targets,
        markers: Mapping[Marker, Floats],
        layout: str,
    ) -> Self:
        sounds = [each.sound for each in recordings if each.sound]
        ages = [each.age for each in recordings if each.age is not None]
        languages = np.array([recordings[row].language or "" for row in targets.first_rows()])
        by_visit = {marker.name: targets.visit_means(values) for marker, values in markers.items()}
        is_control = ~targets.by_visit().positive
        said = list(map(_tokens, recordings))
        common = tuple(count_speakers(said, targets.person)[0])[:_COMMON_WORDS]
        return cls(
            _distinct(each.language for each in recordings),
            _distinct(each.stimulus for each in recordings),
            _distinct(each.transcript_source for each in recordings),
            (min(ages), max(ages)) if ages else None,
            min(_percentile([each.speaking_time for each in recordings], 5) / 2, _ENOUGH_SECONDS),
            min(_percentile([_letters(each) for each in recordings], 5) / 2, _ENOUGH_LETTERS),
            max(_percentile([sound.clipped for sound in sounds], 95) * 2, _LITTLE_CLIPPING),
            common,
            _percentile([_share(words, common) for words in said], 5) / 2,
            {
                str(language): {
                    name: _range(x[is_control & (languages == language)])
                    for name, x in by_visit.items()
                }
                for language in np.unique(languages)
            },
            telling_digests(recordings),
            layout,
            _distinct(
                map(
                    fingerprint,
                    {
                        each.content
                        for each in recordings
                        if each.content and not each.content.is_draft
                    },
                )
            ),
            {
                str(language): {
                    name: _direction(
                        *(x[own & (languages == language)] for own in (~is_control, is_control))
                    )
                    for name, x in by_visit.items()
                }
                for language in np.unique(languages)
            },
        )

    def out_of_distribution(self, recording: Recording) -> Iterator[str]:
        """Why the model can give no verdict on a recording."""
        language, letters = recording.language, _letters(recording)
        if language and self.languages and language not in self.languages:
            known = " and ".join(map(language_name, self.languages))
            yield f"it is in {language_name(language)}, and the model learnt from {known}"
        if (
            recording.speaking_time is not None
            and recording.speaking_time < self.least_speaking_time
        ):
            yield f"it has almost no speech ({recording.speaking_time:.1f} s)"
        elif letters is not None and letters < self.least_letters:
            yield "it has almost no words"
        elif (
            not language
            and letters
            and (_share(_tokens(recording), self.common_words) or 0) < self.least_common
        ):
            yield "no language is given, and its words are unlike the training transcripts'"
        if any(flag.kind == "recurring_voice" for flag in recording.flags):
            yield "only the examiner seems to speak"
        if recording.sound and recording.sound.clipped > self.most_clipped:
            yield f"the audio is clipped ({recording.sound.clipped:.0%} of its samples)"

    def cautions(self, recording: Recording) -> Iterator[str]:
        """How a recording differs from the training data, where it still gets a verdict."""
        source = recording.transcript_source
        if self.pictures and recording.stimulus and recording.stimulus not in self.pictures:
            yield f"Picture {recording.picture} is new to the model."
        if self.ages and recording.age is not None:
            youngest, oldest = self.ages
            span = f"{youngest:g} to {oldest:g}"
            if not youngest <= recording.age <= oldest:
                yield f"Age {recording.age:g} is outside the training ages, {span}."
        if source and self.transcript_sources and source not in self.transcript_sources:
            usual = " or ".join(self.transcript_sources)
            yield f"The transcript is {source}, and the training transcripts were {usual}."
        if any(flag.kind == "unclear_speakers" for flag in recording.flags):
            yield "The voices could not be told apart, so the examiner may have been measured too."
        if (
            self.content_tables
            and recording.content
            and fingerprint(recording.content) not in self.content_tables
        ):
            yield "The model learnt from another table of content units, so it may be wrong."
        if not digests_of(recording).isdisjoint(self.digests):
            yield "The model was trained on this recording or its words, so it will be too sure."


def _letters(recording: Recording) -> int | None:
    return sum(map(str.isalnum, recording.transcript.text)) if recording.transcript else None


def _tokens(recording: Recording) -> tuple[str, ...]:
    return tokens(recording.transcript.text, recording.language) if recording.transcript else ()


def _share(words: Sequence[str], among: Sequence[str]) -> float | None:
    return sum(word in among for word in words) / len(words) if words else None


def _distinct(values: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(sorted(set(filter(None, values))))


def _percentile(values: Iterable[float | None], percent: int) -> float:
    return float(np.percentile([value for value in values if value is not None] or [0], percent))


def _direction(patients: Floats, controls: Floats) -> Direction:
    patients, controls = patients[~np.isnan(patients)], np.sort(controls[~np.isnan(controls)])
    if min(len(patients), len(controls)) < FEWEST_SPEAKERS:
        return None
    below = np.searchsorted(controls, patients) + np.searchsorted(controls, patients, "right")
    lead = below.mean() / 2 / len(controls) - 0.5
    return "alike" if abs(lead) < _APART else "higher" if lead > 0 else "lower"


def _range(values: Floats) -> Range | None:
    known = values[~np.isnan(values)]
    if len(known) < FEWEST_SPEAKERS:
        return None
    low, median, high = np.percentile(known, [5, 50, 95]).tolist()
    return low, median, high
