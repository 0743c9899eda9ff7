"""How well the phonological posteriors match the aligned phones of real speech, and how fast.

python benchmarks/phonological.py DATA [--clip acoustic_corpus] [--phonet PYTHON]
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from praatio import textgrid
from scipy.io import wavfile
from sklearn.metrics import roc_auc_score

from pictale.audio import SAMPLE_RATE, decode
from pictale.extractors.acoustic.phonological import CLASSES, measure, posteriors
from pictale.extractors.acoustic.waveform import STEP_SECONDS

PAUSE = "SIL"
UNKNOWN = "spn"
DIPHTHONGS = {"AW": "AA UH", "AY": "AA IH", "EY": "EH IH", "OW": "AO UH", "OY": "AO IH"}

VOCALIC = "AA AE AH AO EH ER IH IY UH UW W Y"
ENGLISH = {
    "vocalic": VOCALIC,
    "consonantal": "B CH D DH F G HH JH K L M N NG P R S SH T TH V Z ZH",
    "back": "AA AH AO UH UW W",
    "anterior": "AE EH IH IY Y",
    "open": "AA AE AH AO EH ER",
    "close": "IH IY UH UW W Y",
    "nasal": "M N NG",
    "stop": "B CH D G JH K P T",
    "continuant": "CH DH F HH JH S SH TH V Z ZH",
    "lateral": "L",
    "flap": "R",
    "voice": f"{VOCALIC} B D DH G JH L M N NG R V Z ZH",
    "strident": "CH F JH S SH TH V Z ZH",
    "labial": "B F M P V",
    "dental": "D DH T TH",
    "velar": "G K NG",
    "pause": PAUSE,
}
# Where Phonet's own table, made for Spanish, says otherwise of the nearest Spanish phone.
AS_PHONET = ENGLISH | {
    "back": "AA AE AH AO UH UW W",
    "anterior": "EH ER IH IY Y",
    "stop": "B CH D DH G JH K P T V",
    "continuant": "B CH D DH F G HH JH S SH TH V Z ZH",
    "voice": f"{VOCALIC} B D DH G L M N NG V",
    "strident": "CH F JH S SH TH Z ZH",
    "dental": "D DH T",
    "velar": "G K",
}

RUN_PHONET = """
import sys, numpy, phonet
numpy.random.seed(0)
wav, out, *classes = sys.argv[1:]
numpy.save(out, phonet.Phonet(["all"]).get_phon_wav(wav, plot_flag=False)[classes].to_numpy())
"""
# Phonet dates a frame by its start. That also scores it higher than the centre would.
PHONET_FIRST_TIME = 0.0


def phones_at(times: np.ndarray, path: Path) -> np.ndarray:
    """The phone at each time, without its stress. A diphthong is two vowels of equal length."""
    phones = np.full(len(times), PAUSE, dtype=object)
    for start, end, label in textgrid.openTextgrid(path, False).getTier("phones").entries:
        phone = label.rstrip("012")
        parts = DIPHTHONGS.get(phone, phone).split()
        for part, onset in zip(parts, np.linspace(start, end, len(parts), False), strict=True):
            phones[(onset <= times) & (times < end)] = part
    return phones


def class_aucs(
    probabilities: np.ndarray, first_time: float, path: Path, table: dict[str, str]
) -> dict[str, float]:
    phones = phones_at(first_time + STEP_SECONDS * np.arange(len(probabilities)), path)
    known = phones != UNKNOWN
    members = {name: np.isin(phones[known], table[name].split()) for name in table}
    return {
        name: roc_auc_score(member, probabilities[known, CLASSES.index(name)])
        for name, member in members.items()
        if member.any()
    }


def phonet_posteriors(python: str, samples: np.ndarray) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        wav, out = Path(folder, "clip.wav"), Path(folder, "posteriors.npy")
        wavfile.write(wav, SAMPLE_RATE, samples)
        command = [python, "-c", RUN_PHONET, wav, out, *CLASSES]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return np.load(out)


def print_table(title: str, columns: dict[str, dict[str, float]]) -> None:
    print(f"\n{title:<24}" + "".join(f"{system:>9}" for system in columns))
    for name in columns["pictale"]:
        print(f"{name:<24}" + "".join(f"{aucs[name]:9.3f}" for aucs in columns.values()))
    means = (np.mean(list(aucs.values())) for aucs in columns.values())
    print(f"{'mean':<24}" + "".join(f"{mean:9.3f}" for mean in means))


def print_speed(folder: Path) -> None:
    recordings = [decode(path) for path in sorted(folder.glob("*.flac"))]
    measure(recordings[0])  # Start-up is not timed.
    start = time.process_time()
    for samples in recordings:
        measure(samples)
    cpu, seconds = time.process_time() - start, sum(map(len, recordings)) / SAMPLE_RATE
    print(f"\n{seconds:.0f} s of audio in {cpu:.2f} s of CPU time: {cpu / seconds:.3%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds fillers/ and monologues/")
    parser.add_argument("--clip", default="acoustic_corpus")
    parser.add_argument("--phonet", metavar="PYTHON", help="a Python that has Phonet installed")
    arguments = parser.parse_args()
    grid = arguments.data / "fillers" / f"{arguments.clip}.TextGrid"
    samples = decode(grid.with_suffix(".flac"))
    systems = {"pictale": (posteriors(samples), STEP_SECONDS / 2)}
    if arguments.phonet:
        systems["Phonet"] = phonet_posteriors(arguments.phonet, samples), PHONET_FIRST_TIME
    for title, table in ("Frame AUC, our classes", ENGLISH), ("By Phonet's table", AS_PHONET):
        print_table(title, {name: class_aucs(*run, grid, table) for name, run in systems.items()})
    print_speed(arguments.data / "monologues")


if __name__ == "__main__":
    main()
