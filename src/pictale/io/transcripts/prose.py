"""Words, remarks and speakers' names, as transcribers type them."""

import re
import unicodedata
from collections.abc import Iterable

from pictale.records import Speaker

_ROLES: dict[Speaker, str] = {
    "participant": "participant par pat patient subject interviewee respondent p "
    "受试者 受試者 被试 被試 患者 病人 参与者 參與者",
    "interviewer": "interviewer inv int investigator examiner exa experimenter doctor dr clinician "
    "researcher therapist tester oth other i 主试 主試 医生 醫生 醫師 访谈者 訪談者 施測者",
}
_SPEAKERS = {name: speaker for speaker, names in _ROLES.items() for name in names.split()}

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
"""Chinese characters and kana."""
_WIDE = f"[{_UNSPACED}\u3000-\u303f\uff00-\uffef]"
_SPACE_IN_UNSPACED = re.compile(f"(?<={_WIDE}) (?={_WIDE})")
_CHARACTER = re.compile(f"[{_UNSPACED}]")
_BEFORE_CHARACTER = re.compile(rf"(?=[{_UNSPACED}])|(?<={_WIDE})(?=\w)")
_LONGEST_WORD = 4
"""More Chinese characters than this without a space are a phrase."""
_TYPESET = str.maketrans("‘’–", "''-", "\u200b\ufeff\u00ad")
_REMARK = re.compile(
    r"\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}|【[^【】]*】|[(（](?:[\d.:]+ ?(?:s|secs?|seconds?|秒)?"
    r"|(?:long |short )?(?:pause|laugh|cough|sigh|clears|inaudible|unintelligible|noise|buzzer"
    r"|[大微]?笑|咳|停[顿頓]|沉默|[叹嘆]|[听聽]不清|[杂雜噪]音|清嗓)[^()（）]*)[)）]",
    re.IGNORECASE,
)
"""Such as `[laughs]`, `<noise>` or `(3 seconds)`."""


def speaker_named(name: str) -> Speaker | None:
    """Who is meant by a name such as `Patient`, `INV` or `Interviewer 2`."""
    return _SPEAKERS.get(name.casefold().strip("0123456789 _"))


def looks_chinese(text: str) -> bool:
    """Whether most of its letters are Chinese characters, with none of Japanese's kana."""
    characters = _CHARACTER.findall(text)
    return 2 * len(characters) > sum(map(str.isalpha, text)) and min(characters) >= "\u3400"


def is_word(token: str) -> bool:
    return any(character.isalnum() for character in token)


def split(text: str) -> list[str]:
    """The words of a text. In Chinese that is written without spaces, each character is one."""
    words: list[str] = []
    for token in text.split():
        is_phrase = len(_CHARACTER.findall(token)) > _LONGEST_WORD
        words += filter(is_word, _BEFORE_CHARACTER.split(token) if is_phrase else [token])
    return words


def join(pieces: Iterable[str]) -> str:
    """Running text, with no spaces between Chinese characters."""
    return _SPACE_IN_UNSPACED.sub("", " ".join(" ".join(pieces).split()))


def without_remarks(text: str) -> str:
    """What was said, on one line."""
    return tidy(_REMARK.sub(" ", re.sub(r"</\w+>", "", text)))


def tidy(text: str) -> str:
    """The same text whatever editor it was typed in, which may have curled its punctuation."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_TYPESET).split())
