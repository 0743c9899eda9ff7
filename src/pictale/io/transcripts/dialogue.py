"""From lines with their labels to a transcript: whose speech is which."""

import re
from collections.abc import Sequence

from pictale.io.transcripts.lines import Line, is_finished
from pictale.io.transcripts.notation import read_words
from pictale.io.transcripts.speakers import participants, role_of, strangers
from pictale.io.transcripts.turns import FormatError, extent, turn_at
from pictale.records import Recording, Speaker, Transcript, Turn

_ASIDE = re.compile(r"[\[(][^\[\]()]*:[^\[\]()]+[\])]")
_UNREAD_LABEL = re.compile(r"(?<!the )\b(\w{7,})\"?(?: ?[:：]|[\])]\W*$)", re.IGNORECASE)


def as_dialogue(lines: Sequence[Line], recording: Recording) -> Transcript:
    """A line without a label goes on with the speaker before it, at first the participant."""
    names = list(dict.fromkeys(line.name for line in lines if line.name))
    own = participants(names, recording)
    for line in () if names else lines:
        if any(
            role_of(name) == "interviewer"
            for name in _UNREAD_LABEL.findall(_ASIDE.sub("", line.whole))
        ):
            raise FormatError(
                f"names the interviewer in a way that is unclear ('{line.whole[:70]}'): open each "
                "turn with 'Participant:' or 'Interviewer:'"
            )
    is_punctuated = any(is_finished(line.text) for line in lines)
    passages: list[tuple[Speaker, list[Line]]] = []
    speaker: Speaker = "participant"
    for line in lines:
        if line.name:
            speaker = "participant" if line.name in own else "interviewer"
        last = passages[-1][1][-1] if passages and passages[-1][0] == speaker else None
        # Subtitles break inside sentences, and so does a line that is typed to the margin.
        is_cut_off = last and is_punctuated and not is_finished(last.text)
        if last and (is_cut_off or line.span in (None, last.span)):
            passages[-1][1].extend([line] if line.text or line.span else [])
        elif line.text or line.name or line.span:
            passages.append((speaker, [line]))
    turns = tuple(_turn(*passage) for passage in passages)
    return Transcript(None, turns, left_out=strangers(names, own))


def _turn(speaker: Speaker, lines: Sequence[Line]) -> Turn:
    words = read_words(" ".join(line.text for line in lines), speaker)
    return turn_at(extent(line.span for line in lines if line.span), speaker, words)
