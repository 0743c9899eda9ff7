"""Drafts a picture's content units from the words that a study's participants use of it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pictale.extractors.markers import vocabulary
from pictale.extractors.markers.lexicons import LEXICONS
from pictale.extractors.markers.wording import Wording
from pictale.extractors.tokens import count_speakers
from pictale.records import Recording

_LEAST_SHARE, _MOST_UNITS = 0.2, 40


@dataclass(frozen=True)
class DraftUnit:
    name: str
    wordings: tuple[str, ...]
    speakers: int
    people: int


def draft_units(by_picture: Mapping[str, Sequence[Recording]]) -> dict[str, list[DraftUnit]]:
    """The commonest content words of each, less those that are as common for the other pictures."""
    found = {name: _common_words(own) for name, own in by_picture.items()}
    shares = {
        name: {word: x.speakers / x.people for x in own for word in x.wordings}
        for name, own in found.items()
    }

    def is_particular(unit: DraftUnit, name: str) -> bool:
        language, own = by_picture[name][0].language, shares[name][unit.name]
        others = [x for x in shares if x != name and by_picture[x][0].language == language]
        alike = sum(shares[x].get(unit.name, 0) >= own / 2 for x in others)
        return own >= _LEAST_SHARE and (len(others) < 2 or 2 * alike <= len(others))

    return {
        name: [x for x in own if is_particular(x, name)][:_MOST_UNITS]
        for name, own in found.items()
    }


def _common_words(recordings: Sequence[Recording]) -> list[DraftUnit]:
    language = recordings[0].language
    lexicon = LEXICONS.get(language)

    def root(word: str) -> str:
        return vocabulary.stem(vocabulary.lemma(word, language), language)

    said: dict[str, set[str]] = defaultdict(set)
    for each in recordings:
        said[each.person].update(Wording(each.transcript).content if each.transcript else ())
    users = Counter(word for words in said.values() for word in words)
    forms: dict[str, list[str]] = defaultdict(list)
    for word, count in sorted(users.items(), key=lambda pair: (-pair[1], pair[0])):
        if not (lexicon and (word in lexicon.vague_words or lexicon.doubt.fullmatch(word))):
            forms[root(word)] += [word] * (count > 1)
    lemmas = ([root(word) for word in words] for words in said.values())
    speakers, people = count_speakers(lemmas, range(len(said)))
    return [
        DraftUnit(min(forms[x], key=len), tuple(forms[x]), count, people)
        for x, count in speakers.items()
        if forms.get(x)
    ]
