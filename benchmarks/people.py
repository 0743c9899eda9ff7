"""How `evaluate` grows with the number of people, from typed transcripts and an empty cache.

    python benchmarks/people.py FOLDER [1000 10000]

FOLDER holds a study of English transcripts, from which the sentences are drawn. It needs Linux.
"""

import argparse
import tempfile
import time
from pathlib import Path

import doors
from scale_inputs import write_transcripts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("people", type=int, nargs="*", default=[1_000, 10_000])
    given = parser.parse_args()
    for people in given.people:
        with tempfile.TemporaryDirectory() as name:
            work = Path(name)
            study = write_transcripts(work / "study", given.folder, people)
            start = time.perf_counter()
            peak = doors.cli("evaluate", study, out=work / "out", cache=work / "cache")
            print(
                f"{people:,} people: {time.perf_counter() - start:.0f} s, {peak:.2f} GB", flush=True
            )


if __name__ == "__main__":
    main()
