"""A study from audio to scores: pictale beside the baseline that a researcher would glue together.

    python benchmarks/study.py FOLDER DISVOICE_PYTHON [--asr MODEL] [--participants N]

FOLDER holds a manifest.csv with path, participant and label (NC and one other), and no images.
Each label needs three people or more.
docs/acoustic.md says how to install DisVoice. Both sides use every core and no GPU. Downloading
and converting models is not timed; starting Python and loading them is.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

STAGES = Path(__file__).with_name("study_stages.py")
CORES = os.process_cpu_count()
ROWS = ("Transcription", "Acoustic measures", "Encoders", "Cross-validation", "Everything else")

Cost = tuple[float, float]
Result = tuple[dict[str, Cost], float]
"""Each stage's cost, and the AUC."""


def write_manifest(folder: Path, participants: int | None, work: Path) -> tuple[int, int]:
    with (folder / "manifest.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    people = list(dict.fromkeys(row["participant"] for row in rows))[:participants]
    rows = [row | {"path": folder / row["path"]} for row in rows if row["participant"] in people]
    with (work / "manifest.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return len(people), len(rows)


def run(work: Path, *calls: Sequence[object], python: str = sys.executable) -> Cost:
    """Run stages side by side: the seconds that they took, and the sum of their peaks in GB."""
    print(f"Running {calls[0][0]}", file=sys.stderr)
    log, start, peak = work / "log.txt", time.perf_counter(), 0
    with log.open("w") as out:
        commands = [[python, STAGES, work, *map(str, call)] for call in calls]
        for process in [subprocess.Popen(each, stdout=out, stderr=out) for each in commands]:
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit(f"{calls[0][0]} failed:\n{log.read_text()[-4000:]}")
            peak += usage.ru_maxrss
    return time.perf_counter() - start, peak / 2**20


def read(work: Path, name: str) -> Any:
    return json.loads((work / f"{name}.json").read_text())


def baseline(work: Path, disvoice: str) -> Result:
    shards = [("measure", shard, CORES) for shard in range(CORES)]
    stages = {
        "Everything else": run(work, ["decode"]),
        "Transcription": run(work, ["transcribe", CORES]),
        "Acoustic measures": run(work, *shards, python=disvoice),
        "Encoders": run(work, ["embed"]),
        "Cross-validation": run(work, ["validate", CORES]),
    }
    seconds, peaks = zip(*stages.values(), strict=True)
    return stages | {"Whole": (sum(seconds), max(peaks))}, read(work, "validate")


def ours(work: Path, asr: str) -> Result:
    whole = run(work, ["evaluate", asr])
    result = read(work, "evaluate")
    stages = {name: tuple(result["stages"].get(name, (0, 0))) for name in ROWS[:-1]}
    rest = whole[0] - sum(seconds for seconds, _ in stages.values())
    return stages | {"Everything else": (rest, whole[1]), "Whole": whole}, result["auc"]


def show(results: dict[str, Result]) -> None:
    print(f"| Stage | {' | '.join(results)} |\n|---|{'---|' * len(results)}")
    for row in (*ROWS, "Whole"):
        cells = ("{:.1f} s, {:.2f} GB".format(*stages[row]) for stages, _ in results.values())
        print(f"| {row} | {' | '.join(cells)} |")
    print(f"| Participant AUC | {' | '.join(f'{auc:.2f}' for _, auc in results.values())} |")
    theirs, first, again = (stages["Whole"][0] for stages, _ in results.values())
    print("\npictale is one process: its memory is the peak up to the end of each stage.")
    print(f"pictale is {theirs / first:.2f} times as fast. Again takes {again / first:.1%} of it.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("disvoice", help="a Python that has DisVoice")
    parser.add_argument("--asr", default="openai/whisper-small")
    parser.add_argument("--participants", type=int, metavar="N", help="only the first N people")
    arguments = parser.parse_args()
    if Path(arguments.asr).is_dir():
        arguments.asr = Path(arguments.asr).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        counts = write_manifest(arguments.folder.resolve(), arguments.participants, work)
        run(work, ["prepare", arguments.asr])
        results = {
            "Baseline": baseline(work, arguments.disvoice),
            "pictale, empty cache": ours(work, arguments.asr),
            "pictale, full cache": ours(work, arguments.asr),
        }
    print("{} participants, {} recordings,".format(*counts), f"{arguments.asr}, {CORES} cores\n")
    show(results)


if __name__ == "__main__":
    main()
