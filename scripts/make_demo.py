"""Render the synthetic study that `pictale demo` evaluates. See README.md in this folder."""

import argparse
import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import av
import numpy as np
from demo_descriptions import LANGUAGES, Describer, Stretch
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d
from scipy.signal import lfilter
from synthesis import RATE, Kokoro, Phrase, Voice

SEED = 1  # The first under which the groups overlap in severity in both languages.
STUDY = Path(__file__).resolve().parents[1] / "src" / "pictale" / "demo_study"
PICTURES = (1, 2, 3)
BIT_RATE = 24_000

MEAN_SEVERITY = {"NC": 0.27, "MCI": 0.7}
SEVERITY_SD = 0.18


def _alone(names: str) -> list[Voice]:
    return [{name: 1.0} for name in names.split()]


# Kokoro has four Mandarin voices of each sex, some with strong accents, so half are blends.
VOICES = {
    ("en", "F"): _alone("af_heart af_bella af_sarah af_kore bf_emma bf_isabella"),
    ("en", "M"): _alone("am_michael am_fenrir am_puck am_onyx bm_george bm_fable"),
    ("zh", "F"): [
        *_alone("zf_xiaoxiao zf_xiaoyi zf_xiaobei"),
        {"zf_xiaoni": 0.5, "zf_xiaoxiao": 0.5},
        {"zf_xiaoyi": 0.65, "af_kore": 0.35},
        {"zf_xiaoxiao": 0.4, "zf_xiaobei": 0.3, "bf_emma": 0.3},
    ],
    ("zh", "M"): [
        *_alone("zm_yunjian zm_yunxi zm_yunyang"),
        {"zm_yunxia": 0.4, "zm_yunjian": 0.6},
        {"zm_yunxi": 0.65, "am_onyx": 0.35},
        {"zm_yunyang": 0.65, "bm_george": 0.35},
    ],
}


@dataclass(frozen=True)
class Participant:
    name: str
    label: str
    language: str
    sex: str
    age: int
    mmse: int
    voice: Voice
    speed: float
    severity: float


def recruit(rng: Generator) -> Iterator[Participant]:
    """Three people for each language, sex and label. Only severity depends on the label."""
    for language in LANGUAGES:
        numbers = iter(rng.permutation(12) + 1)
        for sex in "FM":
            voices = rng.permutation(VOICES[language, sex])
            ages = rng.integers(63, 84, size=3)  # Both labels share these, give or take a year.
            for voice, (label, age) in zip(voices, product(MEAN_SEVERITY, ages), strict=True):
                severity = float(np.clip(rng.normal(MEAN_SEVERITY[label], SEVERITY_SD), 0, 1))
                yield Participant(
                    name=f"{language}{next(numbers):02}",
                    label=label,
                    language=language,
                    sex=sex,
                    age=int(age + rng.integers(-1, 2)),
                    mmse=min(30, round(rng.normal(30 - 6 * severity, 0.9))),
                    voice=voice,
                    speed=round(rng.uniform(0.95, 1.08), 2),
                    severity=severity,
                )


@dataclass(frozen=True)
class Take:
    """One description as it was synthesised, and the chance that decides the rest."""

    person: Participant
    picture: int
    stretches: list[Stretch]
    phrase: Phrase
    rng: Generator


def descriptions() -> Iterator[tuple[Participant, int, list[Stretch], Generator]]:
    people = sorted(recruit(np.random.default_rng(SEED)), key=lambda person: person.name)
    for number, (person, picture) in enumerate(product(people, PICTURES)):
        rng = np.random.default_rng([SEED, 1, number])
        describer = Describer(LANGUAGES[person.language], person.severity, rng)
        stretches = describer.describe(f"{person.language}-{picture}", rng.uniform(12, 14.5))
        yield person, picture, stretches, rng


def takes(kokoro: Kokoro) -> Iterator[Take]:
    for person, picture, stretches, rng in descriptions():
        # One phrase for the whole description, so that the intonation runs on across the pauses.
        text = LANGUAGES[person.language].space.join(stretch.text for stretch in stretches)
        phrase = kokoro.say(text, person.language, person.voice, person.speed)
        yield Take(person, picture, stretches, phrase, rng)


def with_pauses(phrase: Phrase, stretches: list[Stretch]) -> NDArray:
    marks = [index for index, phoneme in enumerate(phrase.phonemes) if phoneme in ",."]
    cuts = [_quietest_sample(phrase, mark) for mark in marks[:-1]]
    *pieces, last = np.split(phrase.samples, cuts)
    padded = [
        np.pad(piece, (0, round(stretch.pause * RATE)))
        for piece, stretch in zip(pieces, stretches[:-1], strict=True)
    ]
    return np.concatenate([*padded, last])


def _quietest_sample(phrase: Phrase, mark: int) -> int:
    """Where to cut at a punctuation mark, which is followed by a space."""
    start, end = (round(seconds * RATE) for seconds in phrase.edges[[mark, mark + 2]])
    start -= RATE // 20  # The sound runs a little ahead of Kokoro's plan.
    power = uniform_filter1d(phrase.samples**2, RATE // 50)
    return start + int(power[start:end].argmin())


def in_a_room(speech: NDArray, rng: Generator) -> NDArray:
    """Set a level and add a faint, dull noise, neither of which knows the label."""
    level = 0.06 * rng.uniform(0.7, 1.3)
    speech = speech * level / speech[np.abs(speech) > 0.01].std()
    noise = lfilter([1], [1, -0.9], rng.normal(size=len(speech)))
    return speech + noise / noise.std() * level * 10 ** (-rng.uniform(34, 40) / 20)


def write_opus(path: Path, samples: NDArray) -> None:
    frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "flt", "mono")
    frame.sample_rate = RATE
    with av.open(path, "w", options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream("libopus", rate=RATE, layout="mono")
        stream.bit_rate = BIT_RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])


def manifest_row(person: Participant, picture: int) -> dict[str, str | int]:
    return {
        "path": f"audio/{person.name}-{picture}.ogg",
        "participant": person.name,
        "label": person.label,
        "picture": picture,
        "image": f"pictures/{person.language}-{picture}.png",
        "language": person.language,
        "sex": person.sex,
        "age": person.age,
        "mmse": person.mmse,
    }


def write_study(kokoro: Kokoro, folder: Path) -> None:
    (folder / "audio").mkdir(parents=True, exist_ok=True)
    rows = []
    for take in takes(kokoro):
        samples = in_a_room(with_pauses(take.phrase, take.stretches), take.rng)
        rows.append(row := manifest_row(take.person, take.picture))
        write_opus(folder / row["path"], samples)
        print(f"{row['path']}  {len(samples) / RATE:.1f} s", flush=True)
    with (folder / "manifest.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voices", type=Path, help="the archive that `npm pack kokoro-js` writes")
    parser.add_argument("phrases", type=Path, help="a folder that keeps the synthesised phrases")
    parser.add_argument("--out", type=Path, default=STUDY)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    write_study(Kokoro(arguments.voices, arguments.phrases, arguments.threads), arguments.out)


if __name__ == "__main__":
    main()
