"""Plain text: the participant's words, or turns that open with who speaks."""

import re

from pictale.io.transcripts.prose import speaker_named, without_remarks
from pictale.io.transcripts.utterances import FormatError, Utterance, assemble, utterances_of
from pictale.records import Recording, Speaker, Transcript, Turn

_OPENING = re.compile(r"\*?([^\W\d]\w{0,19}(?: \w{1,3})?) ?[:：](.*)")


def parse(text: str, recording: Recording) -> Transcript:
    lines = [line for line in map(without_remarks, text.splitlines()) if line]
    _refuse_unknown_speakers(lines)
    turns: list[tuple[Speaker, list[str]]] = [("participant", [])]
    for line in lines:
        opening = _OPENING.fullmatch(line)
        if opening and (speaker := speaker_named(opening[1])):
            turns.append((speaker, [opening[2]]))
        else:
            turns[-1][1].append(line)
    return assemble(Utterance.of_text(" ".join(said), Turn(None, None, who)) for who, said in turns)


def render(transcript: Transcript, name: str) -> str:
    said = [each for each in utterances_of(transcript) if each.words]
    is_alone = all(each.turn.speaker == "participant" for each in said)
    if is_alone and not _OPENING.fullmatch(transcript.text):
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
