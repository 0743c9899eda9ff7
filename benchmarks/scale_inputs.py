"""Makes studies of any size from pieces of real English speech."""

import csv
import wave
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pictale import audio
from pictale.corpora.inputs import read_inputs
from pictale.io.transcripts import read_transcript

PICTURES = 3


def write_study(folder: Path, source: Path, recordings: int, seconds: int) -> Path:
    """Three recordings a person, with labels that mean nothing. No two files are the same."""
    sounds = [
        audio.decode(each.audio.path, each.audio.start, each.audio.end)
        for each in read_inputs([source]).recordings
        if each.audio
    ]
    generator = np.random.default_rng([recordings, seconds])
    folder.mkdir(parents=True)
    with (folder / "manifest.csv").open("w", newline="") as file:
        manifest = csv.writer(file)
        manifest.writerow(["path", "participant", "label", "picture", "language", "sex", "age"])
        for number in range(recordings):
            person, picture = divmod(number, PICTURES)
            write_wav(folder / f"r{number}.wav", _speech(sounds, seconds, generator))
            facts = ("NC", "MCI")[person % 2], picture + 1, "en", "FM"[person // 2 % 2]
            manifest.writerow([f"r{number}.wav", f"p{person}", *facts, 60 + person % 29])
    return folder


def write_wav(path: Path, samples: audio.Samples) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, audio.SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())


def _speech(
    sounds: Sequence[audio.Samples], seconds: int, generator: np.random.Generator
) -> audio.Samples:
    """Drawn at random, and each a little faster or slower than it was spoken."""
    parts, missing = [], seconds * audio.SAMPLE_RATE
    while missing:
        sound = sounds[generator.integers(len(sounds))]
        places = np.arange(0, len(sound) - 1, generator.uniform(0.96, 1.04))
        places = places[generator.integers(max(len(places) - missing, 1)) :][:missing]
        parts.append(np.interp(places, np.arange(len(sound)), sound).astype(np.float32))
        missing -= len(places)
    return np.concatenate(parts)


def write_transcripts(folder: Path, source: Path, people: int) -> Path:
    """One typed description a person, of 12 sentences drawn at random. The labels mean nothing."""
    recordings = read_inputs([source]).recordings[:200]
    sentences = [
        " ".join(word.text for word in utterance).rstrip(".?!") + "."
        for each in recordings
        for utterance in read_transcript(each).utterances
    ]
    generator = np.random.default_rng(people)
    folder.mkdir(parents=True)
    with (folder / "manifest.csv").open("w", newline="") as file:
        manifest = csv.writer(file)
        manifest.writerow(
            ["transcript", "participant", "label", "picture", "language", "sex", "age"]
        )
        for n in range(people):
            text = " ".join(sentences[x] for x in generator.integers(len(sentences), size=12))
            (folder / f"p{n}.txt").write_text(text, encoding="utf-8")
            facts = ("NC", "MCI")[n % 2], n % PICTURES + 1, "en", "FM"[n // 2 % 2], 60 + n % 29
            manifest.writerow([f"p{n}.txt", f"p{n}", *facts])
    return folder
