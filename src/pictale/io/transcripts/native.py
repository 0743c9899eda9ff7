"""pictale's own JSON."""

import json
from dataclasses import asdict, replace
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from pictale.errors import InputError
from pictale.io.transcripts.prose import tidy
from pictale.io.transcripts.utterances import (
    LATEST,
    CountedTranscript,
    FormatError,
    assemble,
    clipped,
    utterances_of,
    within,
)
from pictale.languages import language_code
from pictale.records import Recording, Transcript

FORMAT = 1
_TRANSCRIPT = TypeAdapter(Transcript)
_COUNTED = TypeAdapter(CountedTranscript)


def parse(text: str, recording: Recording) -> Transcript:
    transcript = _validated(_content(text))
    _check_times(transcript)
    said = utterances_of(transcript)
    kept = within(said, recording.audio)
    if kept != said or not (transcript.text and transcript.words):
        rebuilt = assemble(kept, transcript.language)
        is_whole = len(rebuilt.words) >= len(transcript.words)
        text = transcript.text if is_whole and transcript.text else rebuilt.text
        transcript = replace(rebuilt, text=text, pauses=transcript.pauses, flags=transcript.flags)
    return replace(
        transcript,
        pauses=clipped(transcript.pauses, recording.audio),
        flags=clipped(transcript.flags, recording.audio),
    )


def render(transcript: Transcript, name: str) -> str:
    return json.dumps({"format": FORMAT, **asdict(transcript)}, ensure_ascii=False, indent=1) + "\n"


def is_other_json(text: str) -> bool:
    """Whether a text is sound JSON about something else. A broken transcript is not."""
    try:
        content = from_json(text)
    except ValueError:
        return False
    return not (
        isinstance(content, dict) and "format" in content and {"text", "words"} & {*content}
    )


def _content(text: str) -> dict[str, Any]:
    try:
        content = from_json(text)
    except ValueError as error:
        raise FormatError(f"is not JSON: {error}") from None
    if not isinstance(content, dict) or "format" not in content:
        raise FormatError('is not a pictale transcript: it has no "format"')
    if content["format"] != FORMAT:
        raise FormatError(
            f"has format {content['format']!r}, and this version of pictale reads format {FORMAT}"
        )
    return {key: value for key, value in content.items() if value is not None}


def _validated(content: dict[str, Any]) -> Transcript:
    adapter = _COUNTED if "turn_sizes" in content else _TRANSCRIPT
    try:
        transcript = adapter.validate_python({"language": None, "text": "", **content})
        language = language_code(transcript.language) if transcript.language else None
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise FormatError(f"is wrong at {place}: {problem['msg']}") from None
    except InputError as error:
        raise FormatError(f"is wrong at language: {error}") from None
    return replace(transcript, language=language, text=tidy(transcript.text))


def _check_times(transcript: Transcript) -> None:
    for key in ("words", "turns", "pauses", "flags"):
        for index, item in enumerate(getattr(transcript, key)):
            times = [time for time in (item.start, item.end) if time is not None]
            if times and not (len(times) == 2 and 0 <= times[0] <= times[1] <= LATEST):
                raise FormatError(f"is wrong at {key}.{index}: {item.start} to {item.end} s")
