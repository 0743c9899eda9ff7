"""NCMMSC 2021: Mandarin, with everything in the file's name."""

import re
from pathlib import Path

from pictale import audio
from pictale.corpora.files import files_under
from pictale.corpora.layouts.parts import Entries, entry

_NAME = re.compile(r"(HC|MCI|AD)_([FM])_([^_]+)_([^_]+)", re.IGNORECASE)


def read(folder: Path) -> Entries:
    sounds = files_under(folder, audio.ENDINGS)
    named = [(path, match) for path in sounds if (match := _NAME.fullmatch(path.stem))]
    if 2 * len(named) > len(sounds):
        for path, match in named:
            label, sex, person, _take = match.groups()
            yield entry(path, path=path, participant=person, label=label, sex=sex, language="zh")
