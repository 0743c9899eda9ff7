"""Each marker's name, unit, meaning and formula."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pictale.extractors.markers.fluency import Fluency
from pictale.extractors.markers.pauses import Timing, timing_of
from pictale.extractors.markers.utterances import LONG_PAUSE
from pictale.extractors.markers.wording import COMMON_ZIPF, RARE_ZIPF, TTR_WINDOW, Wording, ratio
from pictale.extractors.protocol import Marker
from pictale.records import Transcript
from pictale.spans import Span

_LENGTH = "words (Mandarin: syllables)"
_PER_MINUTE = "words/min (Mandarin: syllables)"
_PER_HUNDRED = "per 100 words (Mandarin: syllables)"


class _Speech(NamedTuple):
    time: Timing
    text: Wording
    flow: Fluency


_FORMULAS: dict[Marker, Callable[[_Speech], float]] = {
    Marker(
        "markers.speaking_time",
        "Speaking time",
        "s",
        "How long the participant has the floor, with their pauses.",
    ): lambda x: x.time.seconds,
    Marker(
        "markers.response_latency",
        "Response latency",
        "s",
        "The wait for the first word, after the opening prompt or the start of the recording.",
    ): lambda x: x.time.latency,
    Marker(
        "markers.speech_rate",
        "Speech rate",
        _PER_MINUTE,
        "How much is said in a minute of speaking time.",
    ): lambda x: x.time.per_minute(x.text.length),
    Marker(
        "markers.articulation_rate",
        "Articulation rate",
        _PER_MINUTE,
        "How much is said in a minute, with the pauses left out.",
    ): lambda x: 60 * ratio(x.text.length, x.time.seconds - x.time.paused()),
    Marker(
        "markers.run_length",
        "Run length",
        _LENGTH,
        "How much is said from one pause to the next, on average.",
    ): lambda x: ratio(x.text.length, x.time.runs),
    Marker(
        "markers.pause_count", "Pause count", "pauses", "How many silent pauses there are."
    ): lambda x: x.time.pause_count(),
    Marker(
        "markers.pause_rate", "Pause rate", "per min", "Silent pauses in a minute of speaking time."
    ): lambda x: x.time.per_minute(x.time.pause_count()),
    Marker(
        "markers.long_pause_rate",
        "Long pauses",
        "per min",
        f"Pauses of {LONG_PAUSE:g} s or more in a minute of speaking time.",
    ): lambda x: x.time.per_minute(x.time.pause_count(LONG_PAUSE)),
    Marker("markers.pause_length", "Pause length", "s", "The mean length of a pause."): lambda x: (
        x.time.pause_mean()
    ),
    Marker(
        "markers.pause_variability",
        "Pause variability",
        "s",
        "The standard deviation of the pauses' lengths.",
    ): lambda x: x.time.pause_deviation(),
    Marker(
        "markers.pause_share",
        "Pause share",
        "fraction",
        "The share of speaking time that is spent in pauses.",
    ): lambda x: ratio(x.time.paused(), x.time.seconds),
    Marker(
        "markers.filler_rate", "Fillers", _PER_HUNDRED, "Filled pauses, such as “um” or “嗯”."
    ): lambda x: x.text.filler_rate(),
    Marker(
        "markers.repetition_rate",
        "Repetitions",
        _PER_HUNDRED,
        "Words or short phrases that are said again at once, as in “the boy the boy”.",
    ): lambda x: x.text.repetition_rate(),
    Marker(
        "markers.restart_rate",
        "Restarts",
        _PER_HUNDRED,
        "Words that are broken off, as in “coo- cookie”.",
    ): lambda x: x.text.restart_rate(),
    Marker(
        "markers.doubt_rate",
        "Voiced doubt",
        _PER_HUNDRED,
        "Phrases of doubt or of searching for a word, such as “I don't know” or “好像”.",
    ): lambda x: x.text.doubt_rate(),
    Marker(
        "markers.word_count", "Word count", "words", "How many words are said, without the fillers."
    ): lambda x: len(x.text.words),
    Marker(
        "markers.moving_ttr",
        "Word variety",
        "fraction",
        f"The moving type-token ratio: the share of different words in each run of {TTR_WINDOW}.",
    ): lambda x: x.text.moving_ttr(),
    Marker(
        "markers.word_length", "Word length", "characters", "The mean length of a written word."
    ): lambda x: x.text.word_length(),
    Marker(
        "markers.word_frequency",
        "Word frequency",
        "Zipf",
        "How frequent the content words are in the language: higher means plainer words.",
    ): lambda x: x.text.word_frequency(),
    Marker(
        "markers.rare_word_share",
        "Rare words",
        "fraction",
        f"The share of content words that are rare in the language (under Zipf {RARE_ZIPF:g}).",
    ): lambda x: x.text.rare_word_share(),
    Marker(
        "markers.common_word_share",
        "Common words",
        "fraction",
        f"The share of words that are very common in the language (Zipf {COMMON_ZIPF:g} and up).",
    ): lambda x: x.text.common_word_share(),
    Marker(
        "markers.pronoun_share",
        "Pronouns",
        "fraction",
        "The share of words that are pronouns, such as “she” or “that”.",
    ): lambda x: x.text.share_of(lambda lexicon: lexicon.pronouns),
    Marker(
        "markers.function_word_share",
        "Function words",
        "fraction",
        "The share of words that carry grammar and not content, pronouns included.",
    ): lambda x: x.text.share_of(lambda lexicon: lexicon.function_words),
    Marker(
        "markers.vague_word_share",
        "Vague words",
        "fraction",
        "The share of words that stand in for a name, such as “thing” or “东西”.",
    ): lambda x: x.text.share_of(lambda lexicon: lexicon.vague_words),
    Marker(
        "markers.different_words",
        "Different words",
        "words",
        "How many different words the fluent speech has.",
    ): lambda x: x.text.different_words(),
    Marker(
        "markers.different_function_words",
        "Different function words",
        "words",
        "How many of those carry grammar: a sign of varied syntax.",
    ): lambda x: x.text.different_words(of_grammar=True),
    Marker(
        "markers.utterance_count", "Utterances", "utterances", "How many utterances there are."
    ): lambda x: x.flow.utterance_count(),
    Marker(
        "markers.utterance_length",
        "Utterance length",
        _LENGTH,
        "The mean length of an utterance's fluent speech.",
    ): lambda x: x.flow.utterance_length(),
    Marker(
        "markers.revision_rate",
        "Revisions",
        _PER_HUNDRED,
        "Words that are taken back and replaced, as in “he is she is falling”.",
    ): lambda x: x.text.revision_rate(),
    Marker(
        "markers.um_share",
        "“Um” against “uh”",
        "fraction",
        "The share of fillers that end in a nasal, as “um” and “嗯” do.",
    ): lambda x: x.flow.nasal_share(),
    Marker(
        "markers.fluent_run",
        "Fluent run",
        _LENGTH,
        "How much is said, on average, with no filler, pause, repair or new utterance.",
    ): lambda x: x.flow.fluent_run(),
    Marker(
        "markers.pauses_within",
        "Pauses within utterances",
        _PER_HUNDRED,
        "Pauses in the middle of an utterance.",
    ): lambda x: x.flow.pause_rate(x.flow.within()),
    Marker(
        "markers.pauses_between",
        "Pauses between utterances",
        _PER_HUNDRED,
        "Pauses from one utterance to the next.",
    ): lambda x: x.flow.pause_rate(x.flow.between()),
    Marker(
        "markers.long_pauses",
        "Long-pause density",
        _PER_HUNDRED,
        f"Pauses of {LONG_PAUSE:g} s or more, or marked as long.",
    ): lambda x: x.flow.long_pause_rate(),
    Marker(
        "markers.pauses_before_content",
        "Pauses before content",
        "fraction",
        "The share of content words inside an utterance that follow a pause.",
    ): lambda x: x.flow.share_before_content(),
    Marker(
        "markers.pause_length_within",
        "Pause length within",
        "s",
        "The mean length of a pause in the middle of an utterance.",
    ): lambda x: x.flow.pause_length(x.flow.within()),
    Marker(
        "markers.pause_length_between",
        "Pause length between",
        "s",
        "The mean length of a pause from one utterance to the next.",
    ): lambda x: x.flow.pause_length(x.flow.between()),
}

MARKERS = tuple(_FORMULAS)
"""What one transcript tells by itself, in the order of `measure`."""

OF_TIME = {
    x.name
    for x in MARKERS
    if re.search("time|latency|(speech|articulation)_rate|run_length|pause", x.name)
}
OF_PAUSES = {name for name in OF_TIME if "pause" in name}
FROM_LISTS = {x.name for x in MARKERS if re.search("filler|doubt|pronoun|function|vague", x.name)}
"""Those that rest on pictale's own lists of words."""

CONTENT_MARKER = Marker(
    "markers.content_coverage",
    "Content covered",
    "fraction",
    "The share of a picture's usual content words that the description mentions.",
)
"""Not among `MARKERS`: what is usual is learnt inside the training folds."""


def measure(
    transcript: Transcript, window: Span | None, text: Wording | None = None
) -> NDArray[np.float64]:
    """The value of each of the `MARKERS`, or NaN where it cannot be measured.

    `window` is the recording's stretch of its audio file, and None if there is no audio.
    """
    text = text or Wording(transcript)
    if not text.words and not text.fillers:
        return np.full(len(MARKERS), np.nan)
    speech = _Speech(timing_of(transcript, window), text, Fluency(transcript, text, bool(window)))
    return np.array([formula(speech) for formula in _FORMULAS.values()], dtype=np.float64)
