"""Speech as transcribers type it: words, remarks, and the few CHAT codes that any text may hold."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from pictale.records import Kind, Speaker, Word
from pictale.text.fillers import is_filler
from pictale.text.words import join, letters, split, terminated, tidy

RETRACING = r"\[/[/?-]{0,2}\]"
PAUSE = r"\((?:\.{1,3}|(?:\d{1,3}:)?\d{1,4}\.\d{0,6})\)"

_CODES: dict[str, Kind] = {"&-": "filler", "&+": "fragment"}
_CODE = re.compile(rf"({RETRACING}|{PAUSE}|[<>]|&[-+]\w[\w'-]*)")
_BROKEN_OFF = re.compile(r"[^\W\d]-[,.?!，。？！]*$")
_PAUSE_IN_WORDS = re.compile(
    r"[(\[（【]{1,2} ?(?:(?:long |short )?(?:pauses?|silence|停[顿頓]|沉默)(?: of| for)?[ ,:：]*)?"
    r"(?:(\d{1,3}(?:[.,]\d{1,3})?) ?(?:s|secs?|seconds?|秒)?(?: pause)?)?"
    r"(?<![(\[（【 ]) ?[)\]）】]+",
    re.IGNORECASE,
)
_NOISE = (
    r"paus|laugh|chuckl|giggl|cough|sigh|sniff|breath|clear(?:s|ing)|inaud|unintel|unclear|noise"
    r"|buzzer|silen|crosstalk|overlap|point(?:s|ing)|rings|gestur|nod|sic\b|lacht|risas|risos|rire|unv\b|指[着著]|"
    r"whisper|mumbl|[大微]?笑|咳|停[顿頓]"
    r"|沉默|[叹嘆]|[听聽]不清|[杂雜噪]音|清嗓"
)
NOISE = re.compile(rf"(?<![a-z])(?:{_NOISE})", re.IGNORECASE)
_REMARK = re.compile(
    rf"(?!{RETRACING})\[[^\[\]]*\]|<[^<>.?!]*>(?! ?{RETRACING})|\{{[^{{}}]*\}}|【[^【】]*】"
    r"|(?<=[.?!。？！]) ?[(（][^\W\d][^()（）.?!。]*[)）](?! ?[a-z])"
    r"|\(\([^()]*\)\)|&=\S+|\bxxx\b"
    rf"|(?!{PAUSE})[(（](?:[\d.:]+|(?:\w+ )?(?:{_NOISE})[^()（）]*|[^\W\d]\w*[:：][^()（）]*)[)）]"
    rf"|\*(?:{_NOISE})[^*]{{0,30}}\*",
    re.IGNORECASE,
)
"""Such as `[laughs]`, `<noise>` or `(INV: mhm)`."""
_LONGEST_REPEAT = 8


def read_words(text: str, speaker: Speaker) -> list[Word]:
    """The words of typed speech, without times."""
    text = _PAUSE_IN_WORDS.sub(_as_mark, tidy(re.sub(r"</\w+>", "", text)))
    text = _REMARK.sub(" ", text)
    has_retracing = re.search(RETRACING, text)
    tokens: list[str] = []
    for index, part in enumerate(_CODE.split(text)):
        if index % 2 and (has_retracing or part not in "<>"):
            tokens.append(part.replace("_", " "))
        else:
            tokens += [*re.findall(r"^\s*([,.;:?!…，。？！、]+)", part), *split(part)]
    return list(map(_as_typed, decoded(tokens, speaker)))


def decoded(tokens: Iterable[str], speaker: Speaker) -> list[Word]:
    """From words, codes and punctuation. Pauses at the end are held by a word without text."""
    words: list[Word] = []
    pauses: tuple[str, ...] = ()
    opened: list[int] = []
    scope = 0
    for token in tokens:
        if token == "<":
            opened.append(len(words))
        elif token == ">":
            scope = opened.pop() if opened else len(words)
        elif re.fullmatch(RETRACING, token):
            words[scope:] = [replace(word, retraced=True) for word in words[scope:]]
        elif re.fullmatch(PAUSE, token):
            pauses += (token,)
        elif letters(token):
            scope, kind = len(words), _CODES.get(token[:2], "word")
            text = token if kind == "word" else token[2:]
            words.append(Word(text, None, None, speaker, kind, pauses=pauses))
            pauses = ()
        elif not token:  # What was not transcribed can be retraced too.
            scope = len(words)
        elif words and not words[-1].text.endswith(token):
            words[-1] = replace(words[-1], text=words[-1].text + token)
    return [*words, Word("", None, None, speaker, pauses=pauses)] if pauses else words


def write_words(words: Sequence[Word], language: str | None) -> str:
    """As `read_words` reads them. Only what the text itself does not show is coded."""
    return join(encoded(words, lambda word: write_word(word, language)))


def write_word(word: Word, language: str | None) -> str:
    text = terminated(word.text) if word.final else word.text
    if word.kind == "filler" and not is_filler(text, language):
        return f"&-{text.replace(' ', '_')}\N{NO-BREAK SPACE}"[: -1 if text.isascii() else None]
    if word.kind == "fragment" and not _BROKEN_OFF.search(text):
        return re.sub(r"(?=[,.?!，。？！]*$)", "-", text, count=1)
    return text


def encoded(words: Sequence[Word], write: Callable[[Word], str]) -> Iterator[str]:
    """Each word as `write` gives it, between the codes for its pauses and retracings."""
    at = 0
    while at < len(words):
        size, code = _retracing(words, at)
        group = [text for word in words[at : at + size] for text in (*word.pauses, write(word))]
        if size > 1:
            group[len(words[at].pauses)] = f"<{group[len(words[at].pauses)]}"
            group[-1] += ">"
        yield from filter(None, (*group, code))
        at += size


def pause_seconds(mark: str) -> float:
    """NaN if the transcriber did not time it."""
    minutes, _, seconds = mark.strip("()").rpartition(":")
    return 60 * int(minutes or 0) + float(seconds) if seconds.strip(".") else math.nan


def _as_mark(match: re.Match[str]) -> str:
    is_bare_number = not any(map(str.isalpha, match[0]))
    if is_bare_number and (match[0].startswith("[") or re.fullmatch(PAUSE, match[0])):
        return match[0]
    return f" ({float(match[1].replace(',', '.'))}) " if match[1] else " (..) "


def _as_typed(word: Word) -> Word:
    is_fragment = word.kind == "word" and _BROKEN_OFF.search(word.text)
    return replace(word, kind="fragment") if is_fragment else word


def _retracing(words: Sequence[Word], at: int) -> tuple[int, str]:
    """How many words from `at` on share one code: a repetition's, a revision's, or none."""
    size = next((n for n in range(len(words) - at) if not words[at + n].retraced), len(words) - at)
    if not size:
        return 1, ""
    said = [letters(word.text) for word in words[at : at + 2 * _LONGEST_REPEAT]]
    sizes = range(1, min(size, _LONGEST_REPEAT) + 1)
    repeated = next((n for n in sizes if said[:n] == said[n : 2 * n]), 0)
    return (repeated, "[/]") if repeated else (size, "[//]")
