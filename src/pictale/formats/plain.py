"""Plain text: the participant's words, or lines that open with who speaks."""

import re

from pictale.formats.speech import (
    FormatError,
    assemble,
    speaker_named,
    untimed,
    utterances,
    without_notes,
)
from pictale.transcript import Speaker, Transcript, Turn

_OPENING = re.compile(r"\*?(\w+(?: \w+)?) ?[:：](?!\d)(.*)")


def parse(text: str) -> Transcript:
    lines = [line for line in map(without_notes, text.splitlines()) if line]
    _refuse_unknown_speakers(lines)
    turns: list[tuple[Speaker, list[str]]] = [("participant", [])]
    for line in lines:
        opening = _OPENING.fullmatch(line)
        if opening and (speaker := speaker_named(opening[1])):
            turns.append((speaker, [opening[2]]))
        else:
            turns[-1][1].append(line)
    return assemble(untimed(" ".join(said), Turn(None, None, who)) for who, said in turns)


def render(transcript: Transcript, name: str) -> str:
    said = utterances(transcript)
    if all(each.turn.speaker == "participant" for each in said):
        return f"{transcript.text}\n"
    return "".join(f"{each.turn.speaker.capitalize()}: {each.text}\n" for each in said)


def _refuse_unknown_speakers(lines: list[str]) -> None:
    names = [opening[1] for opening in map(_OPENING.fullmatch, lines) if opening]
    unknown = sorted({name for name in names if not speaker_named(name)})
    is_dialogue = len(set(names)) > 1 and 2 * len(names) > len(lines)
    if unknown and is_dialogue:
        raise FormatError(
            f"has lines that open with {', '.join(unknown[:5])}, and it is unclear who that is: "
            "open each turn with 'Participant:' or 'Interviewer:'"
        )
