"""What a study's visits are like: their languages, pictures, instructions and length."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pictale.corpora.files import child
from pictale.errors import InputError
from pictale.io.files import as_text, read_bytes
from pictale.languages import language_code, language_name

FILE = "protocol.toml"
WORDING: dict[str, dict[str, str]] = tomllib.loads(
    Path(__file__).with_name("wording.toml").read_text(encoding="utf-8")
)
_SCRIPTS = {"zh-Hans": " (简体)", "zh-Hant": " (繁體)"}
_TRADITIONAL = re.compile(r"hant|tw|hk|mo\b|trad|[漢語國]", re.IGNORECASE)
_Seconds = Annotated[float, Field(ge=0, le=3600)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, str] = Field(init=False)
    pictures: tuple[str, ...] = ()
    instructions: dict[str, str] = {}


class _ProtocolFile(BaseModel):
    model_config = ConfigDict(extra="forbid")
    least_seconds: _Seconds = 0
    most_seconds: _Seconds = 3600
    languages: dict[str, _Section] = {}


@dataclass(frozen=True)
class Language:
    tag: str
    """With its script, if it has several: `zh-Hans`."""
    code: str
    name: str
    wording: Mapping[str, str]
    pictures: tuple[str, ...]
    """The files that the protocol lists, in order."""
    instructions: Mapping[str, str]
    """For the pictures that have one of their own."""

    @classmethod
    def of(cls, title: str, section: _Section) -> Self:
        code, phrases = language_code(title), section.model_extra or {}
        script = "zh-Hant" if code == "yue" or _TRADITIONAL.search(title) else "zh-Hans"
        wording = WORDING.get(script if code in ("zh", "yue") else code, WORDING["signs"]) | phrases
        if unknown := sorted(phrases.keys() - WORDING["en"].keys()):
            known = ", ".join(["pictures", "instructions", *WORDING["en"]])
            raise InputError(f"[languages.{title}] has no key '{unknown[0]}': choose from {known}")
        if not wording.get("instruction"):
            raise InputError(f'[languages.{title}] needs a line such as instruction = "…"')
        tag = script if code == "zh" else code
        name = language_name(code) + _SCRIPTS.get(tag, "")
        return cls(tag, code, name, wording, section.pictures, section.instructions)


@dataclass(frozen=True)
class Protocol:
    least_seconds: float
    most_seconds: float
    languages: tuple[Language, ...]

    @classmethod
    def of(cls, study: Path) -> Self:
        path = child(study, FILE)
        text = as_text(read_bytes(path, 10**6, InputError), path, InputError) if path else ""
        try:
            file = _ProtocolFile.model_validate(tomllib.loads(text))
            sections = file.languages or {tag: _Section() for tag in ("en", *_SCRIPTS)}
            languages = tuple(Language.of(*each) for each in sections.items())
        except ValidationError as error:
            fault = error.errors()[0]
            if fault["type"] == "extra_forbidden":
                fault["msg"] = (
                    f"there is no such key: choose from {', '.join(_ProtocolFile.model_fields)}"
                )
            raise InputError(
                f"{FILE}, {'.'.join(map(str, fault['loc']))}: {fault['msg']}"
            ) from None
        except tomllib.TOMLDecodeError as error:
            raise InputError(
                f'{FILE}: {error}. A text needs straight quotes: "like this"'
            ) from None
        except InputError as error:
            raise InputError(f"{FILE}: {error}") from None
        if file.most_seconds <= file.least_seconds:
            raise InputError(f"{FILE}: most_seconds must be more than least_seconds")
        return cls(file.least_seconds, file.most_seconds, languages)

    def language(self, tag: str) -> Language:
        """By its tag or its code."""
        for each in self.languages:
            if tag in (each.tag, each.code):
                return each
        raise InputError(f"The study has no visits in '{tag}': add that language to {FILE}")
