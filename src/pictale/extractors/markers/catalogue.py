"""Each marker's name, unit, meaning and formula."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from pictale.extractors.markers.pauses import LONG_PAUSE, Timing, timing_of
from pictale.extractors.markers.wording import COMMON_ZIPF, RARE_ZIPF, TTR_WINDOW, Wording, ratio
from pictale.extractors.protocol import Marker
from pictale.records import Transcript
from pictale.spans import Span

_PER_MINUTE = "words/min (Mandarin: syllables)"
_PER_HUNDRED = "per 100 words (Mandarin: syllables)"

_FORMULAS: dict[Marker, Callable[[Timing, Wording], float]] = {
    Marker(
        "markers.speaking_time",
        "Speaking time",
        "s",
        "How long the participant has the floor, with their pauses.",
    ): lambda time, text: time.seconds,
    Marker(
        "markers.response_latency",
        "Response latency",
        "s",
        "The wait for the first word, after the opening prompt or the start of the recording.",
    ): lambda time, text: time.latency,
    Marker(
        "markers.speech_rate",
        "Speech rate",
        _PER_MINUTE,
        "How much is said in a minute of speaking time.",
    ): lambda time, text: time.per_minute(text.length),
    Marker(
        "markers.articulation_rate",
        "Articulation rate",
        _PER_MINUTE,
        "How much is said in a minute, with the pauses left out.",
    ): lambda time, text: 60 * ratio(text.length, time.seconds - time.paused()),
    Marker(
        "markers.run_length",
        "Run length",
        "words (Mandarin: syllables)",
        "How much is said from one pause to the next, on average.",
    ): lambda time, text: ratio(text.length, time.runs),
    Marker(
        "markers.pause_count", "Pause count", "pauses", "How many silent pauses there are."
    ): lambda time, text: time.pause_count(),
    Marker(
        "markers.pause_rate", "Pause rate", "per min", "Silent pauses in a minute of speaking time."
    ): lambda time, text: time.per_minute(time.pause_count()),
    Marker(
        "markers.long_pause_rate",
        "Long pauses",
        "per min",
        f"Pauses of {LONG_PAUSE:g} s or more in a minute of speaking time.",
    ): lambda time, text: time.per_minute(time.pause_count(LONG_PAUSE)),
    Marker(
        "markers.pause_length", "Pause length", "s", "The mean length of a pause."
    ): lambda time, text: time.pause_mean(),
    Marker(
        "markers.pause_variability",
        "Pause variability",
        "s",
        "The standard deviation of the pauses' lengths.",
    ): lambda time, text: time.pause_deviation(),
    Marker(
        "markers.pause_share",
        "Pause share",
        "fraction",
        "The share of speaking time that is spent in pauses.",
    ): lambda time, text: ratio(time.paused(), time.seconds),
    Marker(
        "markers.filler_rate", "Fillers", _PER_HUNDRED, "Filled pauses, such as “um” or “嗯”."
    ): lambda time, text: text.filler_rate(),
    Marker(
        "markers.repetition_rate",
        "Repetitions",
        _PER_HUNDRED,
        "Words or short phrases that are said again at once, as in “the boy the boy”.",
    ): lambda time, text: text.repetition_rate(),
    Marker(
        "markers.restart_rate",
        "Restarts",
        _PER_HUNDRED,
        "Words that are broken off, as in “coo- cookie”.",
    ): lambda time, text: text.restart_rate(),
    Marker(
        "markers.doubt_rate",
        "Voiced doubt",
        _PER_HUNDRED,
        "Phrases of doubt or of searching for a word, such as “I don't know” or “好像”.",
    ): lambda time, text: text.doubt_rate(),
    Marker(
        "markers.word_count", "Word count", "words", "How many words are said, without the fillers."
    ): lambda time, text: len(text.words),
    Marker(
        "markers.moving_ttr",
        "Word variety",
        "fraction",
        f"The moving type-token ratio: the share of different words in each run of {TTR_WINDOW}.",
    ): lambda time, text: text.moving_ttr(),
    Marker(
        "markers.word_length", "Word length", "characters", "The mean length of a written word."
    ): lambda time, text: text.word_length(),
    Marker(
        "markers.word_frequency",
        "Word frequency",
        "Zipf",
        "How frequent the content words are in the language: higher means plainer words.",
    ): lambda time, text: text.word_frequency(),
    Marker(
        "markers.rare_word_share",
        "Rare words",
        "fraction",
        f"The share of content words that are rare in the language (under Zipf {RARE_ZIPF:g}).",
    ): lambda time, text: text.rare_word_share(),
    Marker(
        "markers.common_word_share",
        "Common words",
        "fraction",
        f"The share of words that are very common in the language (Zipf {COMMON_ZIPF:g} and up).",
    ): lambda time, text: text.common_word_share(),
    Marker(
        "markers.pronoun_share",
        "Pronouns",
        "fraction",
        "The share of words that are pronouns, such as “she” or “that”.",
    ): lambda time, text: text.share_of(lambda lexicon: lexicon.pronouns),
    Marker(
        "markers.function_word_share",
        "Function words",
        "fraction",
        "The share of words that carry grammar and not content, pronouns included.",
    ): lambda time, text: text.share_of(lambda lexicon: lexicon.function_words),
    Marker(
        "markers.vague_word_share",
        "Vague words",
        "fraction",
        "The share of words that stand in for a name, such as “thing” or “东西”.",
    ): lambda time, text: text.share_of(lambda lexicon: lexicon.vague_words),
}

MARKERS = tuple(_FORMULAS)
"""What one transcript tells by itself, in the order of `measure`."""

CONTENT_MARKER = Marker(
    "markers.content_coverage",
    "Content covered",
    "fraction",
    "The share of a picture's usual content words that the description mentions.",
)
"""Not among `MARKERS`: what is usual is learnt inside the training folds."""


def measure(transcript: Transcript, window: Span | None) -> NDArray[np.float64]:
    """The value of each of the `MARKERS`, or NaN where it cannot be measured.

    `window` is the recording's stretch of its audio file, and None if there is no audio.
    """
    text = Wording(transcript)
    if not text.words and not text.fillers:
        return np.full(len(MARKERS), np.nan)
    time = timing_of(transcript, window)
    return np.array([formula(time, text) for formula in _FORMULAS.values()], dtype=np.float64)
