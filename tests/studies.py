"""Builds small synthetic studies, on disk and in memory."""

import csv
import itertools
import subprocess
import sys

import numpy as np

from pictale.extractors.dataset import Features
from pictale.extractors.embeddings import Text
from pictale.extractors.protocol import Feature
from pictale.extractors.table import Table
from pictale.model.targets import Targets
from pictale.recipe import DEFAULT

SMALL_TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SMALL = DEFAULT.changed(
    {
        "transcription": {"model": "openai/whisper-tiny"},
        "speech": {"pad": False},
        "text": {"encoder": SMALL_TEXT_ENCODER, "layer": 3},
        "validation": {"folds": 2},
    }
)
"""The default recipe on small real models."""

_SCENES = (
    "boy cookie jar stool mother sink water dishes window curtain",
    "cat tree girl ladder dog fireman branch bird father bicycle",
    "family car lake canoe grandmother children road balloon roof holiday",
)


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def table_study(folder, people=40, takes=2, effect=1.5, seed=0, prefix="p", **columns):
    """A manifest and a feature table. Each of `columns` is a function of a person's number.

    Odd numbers are patients, whose first three features are higher by `effect`. Everyone also has
    a voice of their own, which is what a split by recording recognises.
    """
    folder.mkdir(parents=True, exist_ok=True)
    generator = np.random.default_rng(seed)
    manifest, table = [], []
    for person in range(people):
        voice = generator.normal(size=30)
        voice[:3] += effect * (person % 2)
        facts = {"participant": f"{prefix}{person:03}", "label": ("NC", "MCI")[person % 2]}
        facts |= {name: value(person) for name, value in columns.items()}
        for take in range(takes):
            name = f"{prefix}{person:03}-{take}"
            values = voice + 0.3 * generator.normal(size=30)
            manifest.append({"recording": name, **facts})
            table.append({"recording": name, **{f"f{i}": x for i, x in enumerate(values)}})
    return write_rows(folder / "manifest.csv", manifest), write_rows(folder / "table.csv", table)


def description(picture, is_patient, generator):
    """Patients name fewer things, and say "thing" instead."""
    nouns = generator.choice(_SCENES[picture].split(), 4 if is_patient else 8, replace=False)
    vague = ["um that thing"] * generator.integers(1, 5) * is_patient
    return " and ".join([*(f"there is a {noun}" for noun in nouns), *vague])


def text_study(folder, people=16, seed=0, prefix="p", **columns):
    """A manifest of transcripts, three pictures a person."""
    folder.mkdir(parents=True, exist_ok=True)
    generator = np.random.default_rng(seed)
    rows = []
    for person in range(people):
        facts = {"participant": f"{prefix}{person:03}", "label": ("NC", "MCI")[person % 2]}
        facts |= {"language": "en"} | {name: value(person) for name, value in columns.items()}
        for picture in range(3):
            name = f"{prefix}{person:03}-{picture}.txt"
            (folder / name).write_text(description(picture, person % 2, generator))
            rows.append({"transcript": name, "picture": picture, **facts})
    return write_rows(folder / "manifest.csv", rows)


def features_of(languages=None, **matrices):
    count = len(next(iter(matrices.values())))
    by_expert = {name: tuple(Feature(row) for row in matrix) for name, matrix in matrices.items()}
    extractors = {name: Table() if name == "table" else Text() for name in matrices}
    if "table" in matrices:
        extractors["table"].columns = [f"f{n}" for n in range(matrices["table"].shape[1])]
    return Features(extractors, by_expert, tuple(languages or [None] * count), (None,) * count)


def targets_of(positive, person=None, language=None, picture=None, mmse=None):
    count = len(positive)
    person = np.arange(count) if person is None else np.array(person)
    return Targets(
        np.array(positive, dtype=bool),
        person,
        person,
        np.zeros(count, dtype=np.intp) if language is None else np.array(language),
        np.full(count, -1) if picture is None else np.array(picture),
        np.full(count, np.nan) if mmse is None else np.array(mmse, dtype=float),
    )


def command(*arguments):
    return [sys.executable, "-m", "pictale", *map(str, arguments)]


def run(*arguments):
    """The command line, in a process of its own."""
    return subprocess.run(command(*arguments), capture_output=True, text=True, check=False)


def visits_study(people=45, visits=3, seed=0):
    """A synthetic manifest and feature table. In AD, `rate` is lower and falls by 1 a year more.

    `ageing` follows age alone, in which the groups differ.
    """
    import pandas as pd

    random, rows = np.random.default_rng(seed), []
    for person in range(people):
        stage = person % 3
        age, level, slope = (
            round(random.normal(66 + 6 * stage, 4)),
            random.normal(-stage),
            random.normal(-0.5 * stage, 0.4),
        )
        about = {
            "participant": f"p{person:02}",
            "label": ("NC", "MCI", "AD")[stage],
            "age": age,
            "site": "AB"[person % 2],
        }
        about |= {"moca": round(random.normal(26 + level, 1.5))}
        for visit, picture in itertools.product(range(visits), (1, 2)):
            measures = {"rate": level + slope * visit + picture, "ageing": age / 5, "noise": 0}
            rows.append(
                {
                    "recording": f"p{person:02}-{visit}-{picture}",
                    "visit": f"month {12 * visit}",
                    "picture": picture,
                    **about,
                }
                | {
                    name: round(value + random.normal(0, 0.6), 4)
                    for name, value in measures.items()
                }
            )
    whole, columns = pd.DataFrame(rows), ["rate", "ageing", "noise"]
    return whole.drop(columns=columns), whole[["recording", *columns]]
