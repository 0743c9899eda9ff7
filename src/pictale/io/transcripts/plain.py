"""Plain text and Word documents: the participant's words, or turns that open with who speaks."""

import io
import re
import zipfile
from dataclasses import replace
from typing import Any

from pictale.io.transcripts import chat
from pictale.io.transcripts.columns import as_labelled_lines
from pictale.io.transcripts.dialogue import as_dialogue
from pictale.io.transcripts.labels import labelled
from pictale.io.transcripts.lines import Line
from pictale.io.transcripts.margins import without_margins
from pictale.io.transcripts.notation import write_words
from pictale.io.transcripts.speakers import role_of
from pictale.io.transcripts.turns import FormatError, by_speaker
from pictale.records import Recording, Transcript, Turn, Word

_LARGEST_UNPACKED = 200_000_000
_ROWS = ".//w:p[not(ancestor::w:tr)] | .//w:tr"
_PIECES = "(.//w:t | .//w:r/w:tab | .//w:br | .//w:noBreakHyphen | .//w:tc | .//w:p)"
_STRUCK = "parent::w:r/w:rPr/w:strike[not(@w:val='0' or @w:val='false')]"
_SIGNS = {"tab": "\t", "br": "\n", "noBreakHyphen": "-", "tc": "\t", "p": " "}


def parse(text: str, recording: Recording) -> Transcript:
    if text.startswith("{\\rtf"):
        raise FormatError("is rich text: save it as plain text, or as .docx")
    if re.search(r"(?m)^@Begin\s*$", text):
        return chat.parse(text, recording)
    rows, columns = as_labelled_lines(text.splitlines())
    lines = [Line(number, row) for number, row in enumerate(rows, start=1)]
    speech, margins = without_margins(labelled(lines, recording), recording)
    transcript = as_dialogue(speech, recording)
    return replace(transcript, left_out=(*margins, *columns, *transcript.left_out))


def render(transcript: Transcript, recording: Recording) -> str:
    floors = by_speaker(turn for turn in transcript.turns if turn.words)
    said = [(x[0].speaker, write_words(_sentences(x), transcript.language)) for x in floors]
    dialogue = "".join(f"{speaker.capitalize()}: {text}\n" for speaker, text in said)
    if [speaker for speaker, _ in said] != ["participant"]:
        return dialogue
    words = _sentences(floors[0])
    alone = write_words([*words[:-1], replace(words[-1], final=False)], transcript.language)
    # It needs a label only if its own opening could pass for one, or for a time stamp.
    return dialogue if re.search(r"[:：]|^\W*\d", alone) else f"{alone}\n"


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
    is_titled = body.xpath("w:p[1]/w:pPr/w:pStyle[@w:val='Title' or @w:val='Heading1']")
    text = "\n".join(map(_text_of_row, body.xpath(_ROWS)))
    title, _, rest = text.partition("\n")
    return f"Title: {title}\n\n{rest}" if is_titled and not role_of(title) else text


def _text_of_row(row: Any) -> str:
    # python-docx's own `text` leaves out what was typed with Track Changes on.
    pieces = row.xpath(f"{_PIECES}[not(ancestor::w:moveFrom or ancestor::w:del or {_STRUCK})]")
    text = "".join(_SIGNS.get(x.tag.rpartition("}")[2]) or x.text or "" for x in pieces)
    return text.removeprefix("\t") if row.tag.endswith("}tr") else text


def _sentences(turns: list[Turn]) -> list[Word]:
    """Their words, each utterance with its full stop."""
    return [
        replace(word, final=index == len(each))
        for turn in turns
        for each in turn.utterances
        for index, word in enumerate(each, start=1)
    ]
