"""The closed classes of words, in the languages that are covered in full."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Lexicon:
    """What is known of one language's words. `lexicons.toml` explains the classes."""

    subjects: frozenset[str]
    articles: frozenset[str]
    conjunctions: frozenset[str]
    pronouns: frozenset[str]
    """The subjects are among them."""
    function_words: frozenset[str]
    """All of the above are among them."""
    vague_words: frozenset[str]
    doubt: re.Pattern[str]
    """For words that are joined by spaces."""
    clitic: re.Pattern[str]

    def bare(self, word: str) -> str:
        return self.clitic.sub("", word)


def _lexicon(language: str, lists: Mapping[str, str]) -> Lexicon:
    def words(*names: str) -> frozenset[str]:
        return frozenset(word for name in names for word in lists[name].split())

    phrases = re.split(r"[|\n]", lists["doubt"].strip())
    doubt = (
        "|".join(map(" ?".join, phrases)) if language == "zh" else rf"\b(?:{'|'.join(phrases)})\b"
    )
    return Lexicon(
        words("subjects"),
        words("articles"),
        words("conjunctions"),
        words("subjects", "pronouns"),
        words("subjects", "pronouns", "articles", "conjunctions", "grammar"),
        words("vague"),
        re.compile(doubt),
        re.compile(lists.get("clitic", "")),
    )


_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
LEXICONS: dict[str | None, Lexicon] = {code: _lexicon(code, x) for code, x in _LISTS.items()}
