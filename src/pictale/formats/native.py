"""pictale's own JSON."""

import json
import math
from dataclasses import asdict, replace

from pydantic import TypeAdapter, ValidationError

from pictale.errors import InputError
from pictale.formats.speech import FormatError, text_of, untimed
from pictale.languages import language_code
from pictale.transcript import Transcript, Turn

FORMAT = 1
_TRANSCRIPT = TypeAdapter(Transcript)


def parse(text: str) -> Transcript:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"is not JSON: {error}") from None
    if not isinstance(content, dict) or "format" not in content:
        raise FormatError('is not a pictale transcript: it has no "format"')
    if content["format"] != FORMAT:
        raise FormatError(
            f"has format {content['format']!r}, and this version of pictale reads format {FORMAT}"
        )
    try:
        given = {key: value for key, value in content.items() if value is not None}
        transcript = _TRANSCRIPT.validate_python({"language": None, "text": "", **given})
        language = language_code(transcript.language) if transcript.language else None
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise FormatError(f"is wrong at {place}: {problem['msg']}") from None
    except InputError as error:
        raise FormatError(f"is wrong at language: {error}") from None
    _check_times(transcript)
    words = transcript.words or untimed(transcript.text, Turn(None, None, "participant")).words
    spoken = transcript.text or text_of([word for word in words if word.speaker == "participant"])
    return replace(transcript, language=language, text=spoken, words=words)


def render(transcript: Transcript, name: str) -> str:
    return json.dumps({"format": FORMAT, **asdict(transcript)}, ensure_ascii=False, indent=1) + "\n"


def _check_times(transcript: Transcript) -> None:
    for key in ("words", "turns", "pauses", "flags"):
        for index, item in enumerate(getattr(transcript, key)):
            times = [time for time in (item.start, item.end) if time is not None]
            if times and not (len(times) == 2 and 0 <= times[0] <= times[1] < math.inf):
                raise FormatError(f"is wrong at {key}.{index}: {item.start} to {item.end} s")
