"""DisVoice's side of acoustic.py, run by the Python that has DisVoice.

python acoustic_disvoice.py OUT.json GROUP,GROUP... WAV...
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import disvoice


def measure(extractors: list[Any], path: str) -> dict[str, float]:
    return {
        name: float(value)
        for extractor in extractors
        for name, value in zip(
            extractor.head_st, extractor.extract_features_file(path).ravel(), strict=True
        )
    }


def main(out: str, groups: str, *paths: str) -> None:
    extractors = [getattr(disvoice, group.capitalize())() for group in groups.split(",")]
    measure(extractors, paths[0])  # Start-up is not timed.
    clock, cpu = time.perf_counter(), time.process_time()
    rows = [measure(extractors, paths[0])]
    first = time.perf_counter() - clock
    rows += [measure(extractors, path) for path in paths[1:]]
    times = {"clock": time.perf_counter() - clock, "cpu": time.process_time() - cpu, "first": first}
    Path(out).write_text(json.dumps({"rows": rows, **times}))


if __name__ == "__main__":
    main(*sys.argv[1:])
