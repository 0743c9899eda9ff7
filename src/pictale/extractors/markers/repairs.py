"""Repetitions and revisions, and the fluent speech that is left without them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from pictale.extractors.markers import vocabulary
from pictale.extractors.markers.lexicons import LEXICONS, Lexicon
from pictale.extractors.markers.utterances import Token, Utterance, utterances_of
from pictale.records import Transcript
from pictale.text.words import join

_LONGEST_REPEAT, _LONGEST_REVISION = 4, 5


@dataclass(frozen=True)
class Repairs:
    repetitions: int
    revisions: int | None
    """None if they are not coded, and cannot be found in this language."""
    fluent: Sequence[Utterance]
    """What the speaker let stand. A token that follows a repair counts as after a filler."""

    @property
    def words(self) -> list[list[str]]:
        return [[token.text for token in each] for each in self.fluent]


def find_repairs(utterances: Sequence[Utterance], language: str | None) -> Repairs:
    """Revisions are as they were coded. If none is, they are found by their wording."""
    is_coded, lexicon = (
        any(x.is_retraced for each in utterances for x in each),
        LEXICONS.get(language),
    )
    repetitions = revisions = 0
    fluent = []
    for utterance in utterances:
        count, rest = _without_repetitions(utterance)
        rest = _without(rest, [x.is_fragment for x in rest])
        if lexicon and not is_coded:
            rest = _with_revisions_marked(rest, lexicon, language)
        repetitions += count
        revisions += sum(key for key, _ in groupby(x.is_retraced for x in rest))
        fluent.append(_without(rest, [x.is_retraced for x in rest]))
    return Repairs(
        repetitions, revisions if is_coded or lexicon else None, [x for x in fluent if x]
    )


def fluent_words(transcript: Transcript) -> list[list[str]]:
    """Utterance by utterance, without fillers, fragments, repetitions and what was revised."""
    return find_repairs(utterances_of(transcript), transcript.language).words


def sentences(transcript: Transcript) -> list[str]:
    """The fluent words as prose, with no trace of a transcriber's capitals and commas."""
    language = transcript.language
    texts = (
        join(x.capitalize() if language == "en" and x.split("'")[0] == "i" else x for x in words)
        for words in fluent_words(transcript)
    )
    return [
        x[0].upper() + x[1:] + ("。" if language in ("zh", "yue", "ja") else ".") for x in texts
    ]


def _without_repetitions(utterance: Utterance) -> tuple[int, list[Token]]:
    """A word or a short phrase that is said again at once counts once each time."""
    words, is_repeated = [x.text for x in utterance], [False] * len(utterance)
    count = at = 0
    while at < len(words):
        sizes = range(1, _LONGEST_REPEAT + 1)
        size = next((n for n in sizes if words[at : at + n] == words[at + n : at + 2 * n]), 0)
        is_repeated[at : at + size] = [True] * size
        count += size > 0
        at += size or 1
    return count, _without(utterance, is_repeated)


def _without(utterance: Utterance, dropped: Sequence[bool]) -> list[Token]:
    return [
        replace(token, after_filler=True) if place and dropped[place - 1] else token
        for place, token in enumerate(utterance)
        if not dropped[place]
    ]


def _with_revisions_marked(
    tokens: list[Token], lexicon: Lexicon, language: str | None
) -> list[Token]:
    """A revision begins again with a rough copy of how the abandoned words began."""
    words = [lexicon.bare(token.text) for token in tokens]
    lemmas = [vocabulary.lemma(word, language) for word in words]

    def begins_again(start: int, again: int) -> bool:
        first, second, between = words[start], words[again], words[start + 1 : again]
        hesitates = tokens[again].after_hesitation
        # Elsewhere one function word often follows its like, as in "a uma" and "das ist das".
        is_telling = hesitates or language in ("en", "zh") or first not in lexicon.function_words
        if not between:
            is_alike = lemmas[start] == lemmas[again] or {first, second} <= lexicon.articles
            return (is_alike and is_telling) or {first, second} <= lexicon.subjects
        if first != second or not lexicon.conjunctions.isdisjoint([first, *between]):
            return False
        is_empty = lexicon.function_words.issuperset(between)
        if len(between) == 1 and (hesitates or (is_empty and is_telling)):
            return True
        is_copy = lemmas[again + 1 : again + 2] == [lemmas[start + 1]]
        if tokens[again].after_comma and not hesitates:  # A list, or another clause.
            return False
        if first in lexicon.subjects:
            return hesitates or is_empty or is_copy
        return is_copy and (hesitates or len(between) == 2)

    marked, start = list(tokens), 0
    while start < len(words):
        later = range(start + 1, min(start + _LONGEST_REVISION + 1, len(words)))
        again = next((x for x in later if begins_again(start, x)), start)
        marked[start:again] = (replace(x, is_retraced=True) for x in tokens[start:again])
        start = max(again, start + 1)
    return marked
