"""Plain text and Word documents: the participant's words, or turns that open with who speaks."""

import io
import re
import zipfile
from dataclasses import replace
from typing import Any

from pictale.io.transcripts.dialogue import as_dialogue
from pictale.io.transcripts.labels import Line, labelled
from pictale.io.transcripts.notation import write_words
from pictale.io.transcripts.turns import FormatError, by_speaker
from pictale.records import Recording, Transcript, Turn, Word
from pictale.text.words import tidy

_LARGEST_UNPACKED = 200_000_000
_ROWS = ".//w:p[not(ancestor::w:tr)] | .//w:tr"
_PIECES = "(.//w:t | .//w:r/w:tab | .//w:br | .//w:noBreakHyphen | .//w:tc | .//w:p)"
_SIGNS = {"tab": "\t", "br": "\n", "noBreakHyphen": "-", "tc": "\t", "p": " "}


def parse(text: str, recording: Recording) -> Transcript:
    lines = [Line(n, _tidy_cells(line)) for n, line in enumerate(text.splitlines(), start=1)]
    return as_dialogue(labelled(lines, recording), recording)


def render(transcript: Transcript, recording: Recording) -> str:
    floors = by_speaker(turn for turn in transcript.turns if turn.words)
    said = [(x[0].speaker, write_words(_sentences(x), transcript.language)) for x in floors]
    labelled = "".join(f"{speaker.capitalize()}: {text}\n" for speaker, text in said)
    if [speaker for speaker, _ in said] != ["participant"]:
        return labelled
    words = _sentences(floors[0])
    alone = write_words([*words[:-1], replace(words[-1], final=False)], transcript.language)
    # It needs a label only if its own opening could pass for one, or for a time stamp.
    return labelled if re.search(r"[:：]|^\W*\d", alone) else f"{alone}\n"


def text_of_document(content: bytes) -> str:
    """A line for each paragraph or table row of a Word file, with its tracked changes accepted."""
    import docx

    try:
        if (
            sum(x.file_size for x in zipfile.ZipFile(io.BytesIO(content)).infolist())
            > _LARGEST_UNPACKED
        ):
            raise FormatError(
                f"is larger than the limit of {_LARGEST_UNPACKED // 10**6} MB unpacked"
            )
        body = docx.Document(io.BytesIO(content)).element.body
    except FormatError:
        raise
    except Exception:  # Damage fails in any of three libraries.
        raise FormatError("is not a Word document: save it as .docx, with no password") from None
    return "\n".join(map(_text_of_row, body.xpath(_ROWS)))


def _text_of_row(row: Any) -> str:
    # python-docx's own `text` leaves out what was typed with Track Changes on.
    pieces = row.xpath(f"{_PIECES}[not(ancestor::w:moveFrom or ancestor::w:del)]")
    return "".join(_SIGNS.get(x.tag.rpartition("}")[2]) or x.text or "" for x in pieces)


def _tidy_cells(line: str) -> str:
    """Columns are also lined up with spaces or bars."""
    return "\t".join(filter(None, map(tidy, re.split(r"[\t|]|\s{3,}", line))))


def _sentences(turns: list[Turn]) -> list[Word]:
    """Their words, each utterance with its full stop."""
    return [
        replace(word, final=index == len(each))
        for turn in turns
        for each in turn.utterances
        for index, word in enumerate(each, start=1)
    ]
