"""A transcript that is laid out as a table: which column has the speakers, and which the speech."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

from pictale.io.transcripts.lines import TIMES
from pictale.io.transcripts.speakers import is_role
from pictale.text.words import letters, tidy

_SPEECH = re.compile(r"text|transcri\w*|utterances?|speech|content|words|dialogue|[内內]容|文本")
_SPEAKER = re.compile(
    r"speakers?(?:name|id)?|who|names?|role|tier\w*|[说說][话話][人者]|[发發]言人"
)
_SIDES = {"question": "Interviewer", "prompt": "Interviewer"}
_SIDES |= {"answer": "Participant", "response": "Participant"}
_FIGURE = re.compile(rf"{TIMES}|[\d.,\\]+", re.IGNORECASE)
_TIME = re.compile(r"[\d:]+[.,]\d+")

Row = list[str]


def as_labelled_lines(lines: Sequence[str]) -> tuple[list[str], tuple[str, ...]]:
    """Each row as its speaker, its times and its speech, and a note on any column left out.

    Lines that are no rows of a table stay as they are.
    """
    for separator in "\t|;,":
        rows = [_cells(line, separator) for line in lines]
        widths = Counter(len(row) for row in rows if sum(map(bool, row)) > 1)
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        places = [n for n, row in enumerate(rows) if len(row) == width and any(map(letters, row))]
        table = [rows[n] for n in places]
        # Speech has commas too.
        is_set_off = separator in "\t|" or 2 * sum(any(map(_is_speaker, x)) for x in table) > count
        if count > 1 and is_set_off and (found := _rewritten(table)):
            by_line = dict(zip(places, found[0], strict=True))
            return [x for n, line in enumerate(lines) for x in by_line.get(n, [line])], found[1]
    return list(lines), ()


def _cells(line: str, separator: str) -> Row:
    try:
        (cells,) = csv.reader([line.strip("| ")], delimiter=separator, strict=True)
    except csv.Error, ValueError:
        cells = line.split(separator)
    return list(map(tidy, cells))


def _is_speaker(cell: str) -> bool:
    is_name = len(cell) < 30 and not re.search("[:：].", cell)
    return is_name and (is_role(cell) or bool(re.fullmatch(r"speaker\d+", letters(cell))))


def _rewritten(table: Sequence[Row]) -> tuple[list[list[str]], tuple[str, ...]] | None:
    titles = [letters(cell) for cell in table[0]]
    sides = [cell if is_role(cell) else _SIDES.get(letters(cell).rstrip("s")) for cell in table[0]]
    is_speech = [bool(_SPEECH.fullmatch(title)) for title in titles]
    if len(set(filter(None, sides))) > 1:  # A column for each speaker.
        rows = (zip(sides, row, strict=True) for row in table[1:])
        return [[], *([f"{who}: {x}" for who, x in row if who and x] for row in rows)], ()
    has_titles = any(is_speech) or any(map(_SPEAKER.fullmatch, titles))
    body = table[has_titles:]
    columns = list(zip(*body, strict=True))
    worded = [n for n, x in enumerate(columns) if not all(map(_FIGURE.fullmatch, filter(None, x)))]
    speaker = next((n for n in worded if _holds_speakers(columns[n], titles[n] * has_titles)), None)
    names = () if speaker is None else columns[speaker]
    sizes = {n: len("".join(set(columns[n])).encode()) for n in worded if columns[n] != names}
    # Notes and translations stand to the right of the speech.
    fullest = next((n for n in sizes if 3 * sizes[n] >= max(sizes.values())), None)
    if (speech := is_speech.index(True) if any(is_speech) else fullest) is None:
        return None
    others = [n for n in worded if n != speech]
    if speaker is None and others and not any(is_speech):
        return None
    lines = [["\t".join(table[0])]] if has_titles and speaker is not None else [[]] * has_titles
    for row in body:
        times = [cell for n, cell in enumerate(row) if n not in worded and _TIME.fullmatch(cell)]
        name = row[speaker].rstrip(":：") if speaker is not None else ""
        lines.append(["\t".join(filter(None, [name, *times, row[speech]]))])
    extra = [columns[n] for n in others if columns[n] != names]
    return lines, tuple(f"the column that holds '{max(each)}'" for each in extra)


def _holds_speakers(cells: Sequence[str], title: str) -> bool:
    names = [cell for cell in cells if cell]
    if _SPEAKER.fullmatch(title) or 2 * sum(map(_is_speaker, names)) >= len(names):
        return True
    return max(map(len, names)) < 30 and 1 < len(set(names)) <= min(4, len(names) / 2)
