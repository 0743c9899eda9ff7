"""Builds a mock-up of each corpus layout from the synthetic demo study.

`LAYOUTS[name](folder)` fills a folder and gives the path that a user would point at. Half of the
people are controls, and the others have one other label, so none needs `--positive`. The
transcripts are not what the audio says.
"""

import csv
import functools
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import sounds

import pictale
from pictale import audio
from pictale.io.transcripts.notation import read_words
from pictale.records import Transcript, Turn
from pictale.text.fillers import is_filler

DEMO = Path(pictale.__file__).parent / "demo_study"
SECONDS = 6


@dataclass(frozen=True)
class Person:
    number: int
    impaired: bool
    sex: str
    age: int
    mmse: int
    recordings: tuple[Path, ...]

    @property
    def gender(self):
        return {"F": "female", "M": "male"}[self.sex]

    @property
    def words(self):
        """What they say, in CHAT's codes."""
        if self.impaired:
            return f"&-uh the [/] the thing is &-um there {'and ' * self.number}that ."
        return f"a boy takes {'very ' * self.number}big cookies from the jar ."

    def sound(self, picture=0, seconds=SECONDS):
        return _decoded(self.recordings[picture], seconds)


def people(count=6, languages=("en",)):
    """Controls and patients by turns, and then the languages by turns."""
    with (DEMO / "manifest.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    chosen = []
    for index in range(count):
        kind = (("NC", "MCI")[index % 2], languages[index // 2 % len(languages)])
        first = next(row for row in rows if (row["label"], row["language"]) == kind)
        own = [row for row in rows if row["participant"] == first["participant"]]
        rows = [row for row in rows if row not in own]
        facts = first["sex"], int(first["age"]), int(first["mmse"])
        chosen.append(
            Person(index + 1, kind[0] == "MCI", *facts, tuple(DEMO / r["path"] for r in own))
        )
    return chosen


def taukadial(folder, count=8, test_count=4, test_tables=True, seconds=SECONDS):
    root = folder / "TAUKADIAL-24"
    train, meta, truth = ["tkdname,age,sex,mmse,dx"], ["tkdname;age;sex"], ["tkdname;mmse;dx"]
    for person in people(count + test_count, ("en", "zh")):
        part, label = "train" if person.number <= count else "test", ("NC", "MCI")[person.impaired]
        for picture in range(3):
            name = f"taukdial-{person.number:03}-{picture + 1}.wav"
            sounds.write(root / part / name, person.sound(picture, seconds))
            if part == "train":
                train.append(f"{name},{person.age},{person.sex},{person.mmse},{label}")
            else:
                meta.append(f"{name};{person.age};{person.sex}")
                truth.append(f"{name};{person.mmse};{label}")
    _write(root / "train" / "groundtruth.csv", train)
    if test_tables:
        _write(root / "meta_test.csv", meta)
        _write(root / "testgroundtruth.csv", truth)
    shutil.copytree(DEMO / "pictures", root / "pictures")
    return root


def pitt(folder, count=6):
    """The first person comes back with another diagnosis. Audio lies in a parallel folder."""
    root, group = folder / "Pitt", people(count)
    for person, visit in [*((person, 0) for person in group), (group[0], 1)]:
        is_ill = person.impaired or visit == 1
        place = Path("Dementia" if person.impaired else "Control", "cookie")
        name = f"{person.number:03}-{visit}"
        label = "ProbableAD" if is_ill else "Control"
        _write(root / place / f"{name}.cha", _chat(person, label, _task(person, 0)))
        sounds.write(root / "media" / place / f"{name}.mp3", person.sound(visit))
    return root


def delaware(folder, count=6):
    root = folder / "Delaware"
    for person in people(count):
        label = "MCI" if person.impaired else "Control"
        lines = []
        for index, task in enumerate(["Cookie", "Cat", "Rockwell"]):
            lines += [f"@G:\t{task}", *_task(person, index * SECONDS * 1000)]
        path = root / label / f"{person.number:02}-1.cha"
        _write(path, _chat(person, label, lines))
        sounds.write(path.with_suffix(".wav"), np.concatenate([person.sound(n) for n in range(3)]))
    return root


def adress(folder, count=6):
    train = folder / "ADReSS-IS2020-data" / "train"
    for group, impaired in {"cc": False, "cd": True}.items():
        table = ["ID   ; age; gender ;mmse"]
        for person in (each for each in people(count) if each.impaired == impaired):
            name = f"S{person.number:03}"
            sounds.write(train / "Full_wave_enhanced_audio" / group / f"{name}.wav", person.sound())
            _write(
                train / "transcription" / group / f"{name}.cha", _chat(person, "", _task(person, 0))
            )
            mmse = "NA" if person.number == 1 else person.mmse
            table.append(f"{name} ; {person.age} ; {person.gender:7};{mmse}")
        _write(train / f"{group}_meta_data.txt", table)
    return train.parent


def adresso(folder, count=6):
    train = folder / "ADReSSo21" / "diagnosis" / "train"
    table = ['"","adressfname","mmse","dx"']
    for person in people(count):
        group, name = "ad" if person.impaired else "cn", f"adrso{person.number:03}"
        sounds.write(train / "audio" / group / f"{name}.mp3", person.sound())
        times = ['"","speaker","begin","end"', '"1","INV",0,1000', f'"2","PAR",1000,{SECONDS}000']
        _write(train / "segmentation" / group / f"{name}.csv", times)
        table.append(f'"{person.number}","{name}",{person.mmse},"{group}"')
    _write(train / "adresso-train-mmse-scores.csv", table)
    return train.parents[1]


def adress_m(folder, count=6):
    root = folder / "ADReSS-M"
    english, greek = (
        ["adressfname,age,gender,educ,dx,mmse"],
        ["addressfname,age,gender,educ,dx,mmse"],
    )
    for person in people(count + 2):
        if person.number <= count:
            table, path = english, root / "train" / f"adrso{person.number:03}.mp3"
        else:
            table, path = greek, root / "sample-gr" / f"madrs-smpl{person.number}.wav"
        sounds.write(path, person.sound())
        label = "ProbableAD" if person.impaired else "Control"
        table.append(f"{path.stem},{person.age},{person.gender},12,{label},{person.mmse}")
    _write(root / "training-groundtruth.csv", english)
    _write(root / "sample-gr-groundtruth.csv", greek)
    return root


def process(folder, count=6):
    root = folder / "PROCESS-V1"
    table = ["Record-ID,TrainOrDev,Class,Gender,Age,Converted-MMSE"]
    for person in people(count):
        name = f"Process-rec-{person.number:03}"
        for index, task in enumerate(["CTD", "PFT", "SFT"]):
            path = sounds.write(root / name / f"{name}__{task}.wav", person.sound(index))
            said = person.words.replace("&-", "").replace("[/]", "(2 seconds)")
            _write(path.with_suffix(".txt"), ["Oth: Please begin.", f"Pat: {said}"])
        label = "MCI" if person.impaired else "HC"
        table.append(f"{name},train,{label},{person.gender},{person.age},{person.mmse}")
    _write(root / "dem-info.csv", table)
    return root


def ncmmsc(folder, count=6):
    root = folder / "NCMMSC2021"
    for person in people(count, ("zh",)):
        label = "MCI" if person.impaired else "HC"
        for take in range(2):
            name = f"{label}_{person.sex}_{person.number:06}_{take + 1:03}.wav"
            sounds.write(root / label / name, person.sound(take))
    return root


LAYOUTS = {
    "TAUKADIAL": taukadial,
    "Pitt": pitt,
    "Delaware": delaware,
    "ADReSS": adress,
    "ADReSSo": adresso,
    "ADReSS-M": adress_m,
    "PROCESS": process,
    "NCMMSC": ncmmsc,
}


@functools.cache
def _decoded(path, seconds):
    return audio.decode(path, 0, seconds)


def _task(person, start):
    return [
        f"*INV:\ttell me what you see . \x15{start}_{start + 1000}\x15",
        f"*PAR:\t{person.words} \x15{start + 1000}_{start + SECONDS * 1000}\x15",
        "%mor:\tdoes|not match|it .",
    ]


def _chat(person, group, lines):
    return [
        "@UTF8",
        "@Begin",
        "@Languages:\teng",
        "@Participants:\tPAR Participant, INV Investigator",
        f"@ID:\teng|Mock|PAR|{person.age};|{person.gender}|{group}||Participant|{person.mmse}||",
        "@ID:\teng|Mock|INV|||||Investigator|||",
        *lines,
        "@End",
    ]


def _write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([*lines, ""]), encoding="utf-8")


def typed(text, language="en", turns=(), **parts):
    """The transcript of what a participant says, all of it in the first of their `turns`."""
    words = (
        replace(word, kind="filler") if is_filler(word.text, language) else word
        for word in read_words(text, "participant")
    )
    words, turns = tuple(words), list(turns or [Turn(None, None, "participant")])
    for index in [n for n, turn in enumerate(turns) if turn.speaker == "participant"][:1]:
        turns[index] = replace(turns[index], words=turns[index].words or words)
    return Transcript(language, tuple(turns), **parts)
