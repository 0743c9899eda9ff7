"""TAUKADIAL 2024: three pictures a person, in English or Mandarin."""

import re
from pathlib import Path

from pictale.corpora.layouts.parts import descend, entry, facts, sounds, tables
from pictale.corpora.sheets import Row

_NAME = r"taukdial-(\d+)-(\d+)"
_COLUMNS = {"tkdname": "key", "age": "age", "sex": "sex", "mmse": "mmse", "dx": "label"}


def read(folder: Path) -> list[Row]:
    folder = descend(folder, "TAUKADIAL-24", "train")
    files = {path.stem.lower(): path for path, _ in sounds(folder, _NAME)}
    if not files:
        return []
    sheets = tables([folder], "groundtruth.csv")
    if not sheets and folder.name.lower() != "train":
        sheets = tables([folder, *folder.parents[:2]], "meta_test.csv", "testgroundtruth.csv")
    known = facts(sheets, _COLUMNS)
    rows = []
    for name in sorted(files | known):
        path = files.get(name, folder / f"{name}.wav")
        person, picture = match.groups() if (match := re.fullmatch(_NAME, name)) else (None, None)
        rows.append(entry(path, known.get(name), path=path, participant=person, picture=picture))
    return rows
