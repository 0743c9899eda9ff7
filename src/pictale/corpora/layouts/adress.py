"""The ADReSS challenges of 2020, 2021 and 2023: one description of one picture a person."""

from pathlib import Path

from pictale.corpora.files import children
from pictale.corpora.layouts.parts import (
    Entries,
    by_stem,
    descend,
    entry,
    facts,
    inside,
    tables,
    without_files,
)
from pictale.io.sheets import Row

_KEYS = ["adressfname", "addressfname"]
_COLUMNS = {"age": "age", "gender": "sex", "educ": "education", "mmse": "mmse", "dx": "label"}


def read_2020(folder: Path) -> Entries:
    folder = descend(folder, "ADReSS-IS2020-data", "train")
    for group, label in {"cc": "Control", "cd": "AD"}.items():
        sounds = by_stem(inside(folder, "Full_wave_enhanced_audio", group))
        chats = by_stem(inside(folder, "transcription", group), endings=[".cha"])
        files = chats | sounds
        if files:
            known = facts(tables(folder, f"{group}_meta_data.txt"), ["id"], _COLUMNS)
            for name, file in files.items():
                own = {"path": sounds.get(name), "transcript": chats.get(name)}
                yield _person(file, known.get(name), "en", label=label, **own)
            yield from without_files(known, files)


def read_2021(folder: Path) -> Entries:
    folder = descend(folder, "ADReSSo21", "diagnosis", "train")
    groups = {each: by_stem(inside(folder, "audio", each), r"adrs\w+") for each in ("ad", "cn")}
    if not any(groups.values()):
        return
    known = facts(tables(folder, "adresso-train-mmse-scores.csv"), _KEYS, _COLUMNS)
    for group, sounds in groups.items():
        times = by_stem(inside(folder, "segmentation", group), endings=[".csv"])
        for name, path in sounds.items():
            own = {"path": path, "speakers": times.get(name)}
            yield _person(path, known.get(name), "en", label=group, **own)
    yield from without_files(known, groups["ad"] | groups["cn"])


def read_2023(folder: Path) -> Entries:
    folder = descend(folder, "ADReSS-M", "train")
    english = by_stem(children(folder), r"adrso\d+")
    if english and (sheets := tables(folder, "training-groundtruth.csv")):
        known = facts(sheets, _KEYS, _COLUMNS)
        yield from (
            _person(path, known.get(name), "en", path=path) for name, path in english.items()
        )
        yield from without_files(known, english)
    elif greek := by_stem(children(folder), r"madrs.*"):
        # The Greek tables go by many names, and each set's may lie beside the other's.
        near = [*children(folder), *children(folder.parent)]
        sheets = [path for path in near if path.suffix.lower() == ".csv" and _is_greek(path)]
        known = facts(sheets, _KEYS, _COLUMNS)
        yield from (_person(path, known.get(name), "el", path=path) for name, path in greek.items())


def _person(file: Path, known: Row | None, language: str, **cells: str | Path | None) -> Row:
    return entry(file, known, participant=file.stem, language=language, **cells)


def _is_greek(table: Path) -> bool:
    with table.open("rb") as file:
        top = file.read(4096).lower()
    return b"ressfname" in top and b"madrs" in top
