"""The acoustic measures beside DisVoice's: how fast they come, and how well they agree.

    python benchmarks/acoustic.py DATA DISVOICE_PYTHON [--only speed|agreement] [--cache FOLDER]

DATA holds monologues/*.flac and coin-flip/audio/*.flac. docs/acoustic.md says how to install
DisVoice.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import wavfile
from scipy.stats import spearmanr

from pictale.audio import decode
from pictale.extractors import acoustic

RATE = 16_000
SIGNAL_GROUPS = ("phonation", "articulation", "prosody")
# DisVoice is also set beside itself, on the same audio less its first 5 ms.
NUDGE = 80

Run = dict[str, Any]
"""One tool's `rows`, and its seconds by the `clock` and of `cpu`."""


def disvoice_names() -> dict[str, str]:
    """DisVoice's name for each of our mean-type columns."""
    names = {
        "phonation.f0_delta.mean": "avg DF0",
        "phonation.f0_delta2.mean": "avg DDF0",
        "phonation.jitter.mean": "avg Jitter",
        "phonation.shimmer.mean": "avg Shimmer",
        "phonation.apq.mean": "avg apq",
        "phonation.ppq.mean": "avg ppq",
        "phonation.energy.mean": "avg logE",
    }
    changes = {"": "", "_delta": "D", "_delta2": "DD"}
    for edge, short in {"onset": "on", "offset": "off"}.items():
        for n in range(1, 23):
            names[f"articulation.{edge}_bark{n}.mean"] = f"avg BBE{short}_{n}"
        for change, prefix in changes.items():
            for n in range(1, 13):
                names[f"articulation.{edge}_mfcc{n}{change}.mean"] = f"avg {prefix}MFCC{short}_{n}"
    for change, prefix in changes.items():
        for n in (1, 2):
            names[f"articulation.f{n}{change}.mean"] = f"avg {prefix}F{n}"
    names |= {
        "prosody.f0.mean": "F0avg",
        "prosody.f0_slope.mean": "F0tiltavg",
        "prosody.f0_error.mean": "F0mseavg",
        "prosody.f0_first.mean": "1F0mean",
        "prosody.f0_last.mean": "lastF0avg",
    }
    parts = {"": "", "_slope": "tilt", "_error": "mse", "_first": "1", "_last": "last"}
    for kind in ("voiced", "unvoiced"):
        for part, short in parts.items():
            names[f"prosody.{kind}_energy{part}.mean"] = f"avg{short}E{kind}"
    for kind in ("voiced", "unvoiced", "pause"):
        names[f"prosody.{kind}_duration.mean"] = f"avgdur{kind}"
    return names | {"prosody.voiced_rate": "Vrate"}


def as_wavs(paths: list[Path], folder: Path, skip: int = 0) -> list[Path]:
    """Both tools read the same 16-bit WAV files, the only kind that DisVoice takes."""
    wavs = [folder / f"{path.stem}-from-{skip}.wav" for path in paths]
    for path, wav in zip(paths, wavs, strict=True):
        samples = np.clip(np.round(decode(path)[skip:] * 32768), -32768, 32767)
        wavfile.write(wav, RATE, samples.astype(np.int16))
    return wavs


def run_disvoice(python: Path, groups: tuple[str, ...], wavs: list[Path], out: Path) -> Run:
    """DisVoice's rows and times. They are read from `out` if an earlier run left them there."""
    if not out.exists():
        worker = Path(__file__).with_name("acoustic_disvoice.py")
        command = [python, worker, out, ",".join(groups), *wavs]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if run.returncode:
            sys.exit(f"DisVoice failed:\n{run.stderr}")
    return json.loads(out.read_text())


def run_pictale(wavs: list[Path]) -> Run:
    acoustic.measure(decode(wavs[0]))  # Start-up is not timed.
    clock, cpu = time.perf_counter(), time.process_time()
    rows = [dict(zip(acoustic.NAMES, acoustic.measure(decode(wav)), strict=True)) for wav in wavs]
    return {"rows": rows, "clock": time.perf_counter() - clock, "cpu": time.process_time() - cpu}


def run_command(wavs: list[Path], scratch: Path) -> float:
    """The seconds that a user waits, with start-up and the search for an interviewer."""
    places = ["--out", scratch / "features.csv", "--cache", scratch / "cache"]
    clock = time.perf_counter()
    subprocess.run([sys.executable, "-m", "pictale", "features", *wavs, *places], check=True)
    return time.perf_counter() - clock


def compare_speed(paths: list[Path], python: Path, scratch: Path) -> None:
    wavs = as_wavs(paths, scratch)
    clock = time.perf_counter()
    theirs = run_disvoice(python, (*SIGNAL_GROUPS, "phonological"), wavs, scratch / "speed.json")
    process = time.perf_counter() - clock - theirs["first"]  # It measured that file twice.
    ours, command = run_pictale(wavs), run_command(wavs, scratch)
    print(f"\n{len(wavs)} recordings, {sum(len(decode(wav)) for wav in wavs) / RATE:.0f} s\n")
    print("| Tool | Measures | Clock, s | CPU, s |\n|---|---|---|---|")
    for tool, run in {"DisVoice": theirs, "pictale": ours}.items():
        print(f"| {tool} | {len(run['rows'][0])} | {run['clock']:.2f} | {run['cpu']:.2f} |")
    clock, cpu = (theirs[kind] / ours[kind] for kind in ("clock", "cpu"))
    print(f"| Times as fast | | {clock:.1f} | {cpu:.1f} |")
    print(f"\nThe whole command takes {command:.1f} s, from an empty cache.")
    for what, seconds in {"whole process": process, "measuring alone": theirs["clock"]}.items():
        print(
            f"That is {seconds / command:.1f} times as fast as DisVoice's {what}: {seconds:.1f} s."
        )


def column(run: Run, name: str) -> np.ndarray:
    """DisVoice writes 0 for what it cannot measure."""
    return np.array([row[name] or np.nan for row in run["rows"]])


def compare_values(paths: list[Path], python: Path, scratch: Path, cache: Path) -> None:
    wavs = as_wavs(paths, scratch)
    ours = run_pictale(wavs)
    theirs = run_disvoice(python, SIGNAL_GROUPS, wavs, cache / "disvoice.json")
    nudged = run_disvoice(
        python, SIGNAL_GROUPS, as_wavs(paths, scratch, NUDGE), cache / "disvoice-nudged.json"
    )
    groups, families = defaultdict(list), defaultdict(list)
    for name, their_name in disvoice_names().items():
        pair = [
            spearmanr(column(theirs, their_name), other, nan_policy="omit").statistic
            for other in (column(ours, name), column(nudged, their_name))
        ]
        groups[name.split(".")[0]].append(pair)
        families[re.sub(r"(?<=bark)\d+|(?<=mfcc)\d+", "N", name)].append(pair)
    print(f"\nSpearman correlation with DisVoice across {len(wavs)} recordings")
    print_correlations(groups)
    print_correlations(families)


def print_correlations(table: dict[str, list[list[float]]]) -> None:
    print("\n| Columns | Count | At 0.9 or more | Median | Lowest | DisVoice with itself |")
    print("|---|---|---|---|---|---|")
    for name, pairs in table.items():
        ours, itself = np.transpose(pairs)
        figures = f"{np.median(ours):.2f} | {ours.min():.2f} | {np.median(itself):.2f}"
        print(f"| `{name}` | {len(ours)} | {np.sum(ours >= 0.9)} | {figures} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("disvoice_python", type=Path)
    parser.add_argument("--only", choices=["speed", "agreement"])
    parser.add_argument("--cache", type=Path, help="keeps DisVoice's values, never its times")
    options = parser.parse_args()

    monologues = sorted(options.data.glob("monologues/*.flac"))
    sentences = sorted(options.data.glob("coin-flip/audio/*-2.flac"))
    if not monologues:
        parser.error(f"{options.data} holds no monologues/*.flac")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if options.only != "agreement":
            compare_speed(monologues, options.disvoice_python, scratch)
        if options.only != "speed":
            cache = options.cache or scratch
            cache.mkdir(parents=True, exist_ok=True)
            compare_values(sentences + monologues, options.disvoice_python, scratch, cache)


if __name__ == "__main__":
    main()
