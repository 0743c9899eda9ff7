"""Each command's time and peak memory on small and large inputs, from the CLI, Python and the page.

    python benchmarks/scale.py FOLDER 1x5 1x3600 400x60 4000x5 [--doors cli,python,page] [--warm]

A size is recordings x seconds. FOLDER holds English speech, from which the
recordings are put together. The commands run in turn on one cache, which is empty at first, so each
is timed for what it adds. With --warm, the later doors find the first one's cache. It needs Linux.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import doors
from scale_inputs import write_study

FEWEST_TO_TRAIN = 12
COLUMNS = ("check", "transcribe", "features", "evaluate", "again", "train", "predict", "ablate")


def cells(
    door: doors.Door, study: Path, recordings: int, model: Path, out: Path, **options: object
) -> Iterator[str]:
    calls = {
        "check": ("check", [study], {}),
        "transcribe": ("transcribe", [study], options | {"out": out / "transcripts"}),
        "features": ("features", [study], options | {"out": out / "features" / "table.csv"}),
        "predict": ("predict", [model, study], options | {"out": out / "predictions"}),
    }
    if recordings >= FEWEST_TO_TRAIN:
        calls |= {
            "evaluate": ("evaluate", [study], options | {"out": out / "evaluation"}),
            "again": ("evaluate", [study], options | {"out": out / "evaluation"}),
            "train": ("train", [study], options | {"out": out / "model"}),
            "ablate": ("ablate", [study], options | {"out": out / "ablation", "only": "3"}),
        }
    for column in COLUMNS:
        start, peak = time.perf_counter(), None
        if column in calls:
            command, arguments, named = calls[column]
            peak = door(command, *arguments, **named)
        yield f"{time.perf_counter() - start:.1f} s, {peak:.2f} GB" if peak else ""


def made(folder: Path, source: Path, recordings: int, seconds: int) -> Path:
    # Elsewhere, since a new process starts with the peak memory of the one that started it.
    with doors.fresh_process() as process:
        return process.submit(write_study, folder, source, recordings, seconds).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sizes", nargs="+")
    parser.add_argument("--asr", default="openai/whisper-tiny")
    parser.add_argument("--doors", default="cli,python,page")
    parser.add_argument("--warm", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        work, model = Path(name), Path(name) / "model"
        few = made(work / "few", given.folder, FEWEST_TO_TRAIN, 6)
        doors.cli("train", few, out=model, asr=given.asr, cache=work / "cache")
        print(f"| Input | Door | {' | '.join(COLUMNS)} |\n|---|---|{'---|' * len(COLUMNS)}")
        for size in given.sizes:
            recordings, seconds = map(int, size.split("x"))
            study = made(work / size / "study", given.folder, recordings, seconds)
            for way in given.doors.split(","):
                out = work / size / way
                options = {"asr": given.asr, "cache": (out.parent if given.warm else out) / "cache"}
                opened = {
                    "cli": nullcontext(doors.cli),
                    "python": doors.python(),
                    "page": doors.page(study, model=model, **options),
                }
                print(f"| {size} | {way} |", end="")
                with opened[way] as door:
                    for cell in cells(door, study, recordings, model, out, **options):
                        print(f" {cell} |", end="", flush=True)
                print()


if __name__ == "__main__":
    main()
