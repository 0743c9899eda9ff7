"""More test speech: copies in simulated noise and simulated rooms, and the synthetic demo."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scale_inputs import write_wav
from scipy import signal

from pictale import audio

CONDITIONS = ("noisy", "reverberant")


def degraded(files: Sequence[Path], condition: str, folder: Path) -> Iterator[Path]:
    """Noise that falls with frequency, 10 dB under the speech, or an echo that lasts 0.6 s."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, file in enumerate(files):
        samples, random = audio.decode(file), np.random.default_rng(number)
        if condition == "noisy":
            noise = signal.lfilter([1], [1, -0.9], random.normal(size=len(samples)))
            loud = samples[np.abs(samples) > np.abs(samples).mean() / 2]
            sound = samples + noise * loud.std() / noise.std() / 10 ** (10 / 20)
        else:
            seconds = np.arange(int(0.6 * audio.SAMPLE_RATE)) / audio.SAMPLE_RATE
            echo = random.normal(size=len(seconds)) * 1000 ** (-seconds / 0.6)
            response = np.concatenate([[np.linalg.norm(echo)], echo])
            sound = signal.fftconvolve(samples, response)[: len(samples)]
        write_wav(path := folder / f"{file.stem}.wav", 0.7 * sound / np.abs(sound).max())
        yield path


def demo(language: str, folder: Path) -> tuple[list[Path], dict[str, Any]]:
    """Six of the synthetic demo's people, with their descriptions joined, and their words."""
    sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))
    from make_demo import STUDY, descriptions

    truths: dict[str, Any] = {}
    for person, _, stretches, _ in descriptions():
        if person.language == language and int(person.name[2:]) <= 6:
            truth = truths.setdefault(person.name, {"language": language, "turns": []})
            truth["turns"] += [{"text": each.text} for each in stretches]
    for name in truths:
        parts = map(audio.decode, sorted((STUDY / "audio").glob(f"{name}-*")))
        write_wav(folder / f"{name}.wav", np.concatenate(list(parts)))
    return [folder / f"{name}.wav" for name in truths], truths
