"""TAUKADIAL 2024: three pictures a person, in English or Mandarin."""

import re
from pathlib import Path

from pictale.corpora.files import child, children
from pictale.corpora.layouts.parts import Entries, by_stem, descend, entry, facts, tables

_NAME = r"taukdial-(\d+)-(\d+)"
_COLUMNS = {"age": "age", "sex": "sex", "mmse": "mmse", "dx": "label"}


def read(folder: Path) -> Entries:
    folder = descend(folder, "TAUKADIAL-24", "train")
    sounds = by_stem(children(folder), _NAME)
    if not sounds:
        return
    is_train = folder.name.lower() == "train" or child(folder, "groundtruth.csv")
    names = ["groundtruth.csv"] if is_train else ["meta_test.csv", "testgroundtruth.csv"]
    known = facts(tables(folder, *names), ["tkdname"], _COLUMNS)
    for name in sorted(sounds | known):
        path = sounds.get(name, folder / f"{name}.wav")
        person, picture = match.groups() if (match := re.fullmatch(_NAME, name)) else (None, None)
        yield entry(path, known.get(name), path=path, participant=person, picture=picture)
