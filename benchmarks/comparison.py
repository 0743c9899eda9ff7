"""`compare` on simulated studies: false findings, power, and the time for a large study.

python benchmarks/comparison.py [--studies 1000]
"""

import argparse
import tempfile
import time

import numpy as np
import pandas as pd

import pictale
from pictale.comparison.differences import differences
from pictale.comparison.models import LEVEL, with_q
from pictale.comparison.sample import Sample

MEASURES, PICTURES = 25, 3


def findings(
    seed: int, sizes: tuple[int, int], age_gap: float, effect: float, spread: float, skewed: bool
) -> list[bool]:
    """Every measure follows age. The first has the `effect`, in deviations of a person's mean."""
    random, group = np.random.default_rng(seed), np.repeat([0, 1], sizes)
    age = random.normal(70 + age_gap * group, 7)
    person, picture = np.repeat(range(len(group)), PICTURES), np.tile(range(PICTURES), len(group))
    own = random.normal(size=(len(group), MEASURES))[person] + random.normal(
        size=(len(person), MEASURES)
    )
    own = np.exp(own / 2) if skewed else own
    values = (own - own.mean()) * np.where(group, spread, 1)[person, None] + 0.05 * age[
        person, None
    ]
    values[:, 0] += effect * (4 / 3 + (0.05 * 7) ** 2) ** 0.5 * group[person]
    values += random.normal(size=(PICTURES, MEASURES))[picture]
    names = [f"m{number}" for number in range(MEASURES)]
    sample = Sample(
        names,
        ["NC", "MCI"],
        values,
        person,
        picture,
        np.arange(len(group)),
        group,
        0 * age,
        age[:, None] / 7,
        {},
    )
    return [
        x.q < LEVEL for x in with_q([x for m in range(MEASURES) for x in differences(sample, m)])
    ]


def large(people: int = 500, measures: int = 765) -> float:
    random, names = np.random.default_rng(0), [f"r{number}" for number in range(3 * people)]
    person = np.arange(3 * people) // 3
    manifest = pd.DataFrame(
        {
            "recording": names,
            "participant": person,
            "label": np.array(["NC", "MCI", "AD"])[person % 3],
            "picture": np.arange(3 * people) % 3,
        }
    )
    manifest = manifest.assign(
        age=random.integers(60, 90, people)[person], mmse=random.integers(20, 31, people)[person]
    )
    values = random.normal(size=(3 * people, measures)) + 0.3 * (person % 3)[:, None]
    table = pd.DataFrame(values.round(4)).add_prefix("m").assign(recording=names)
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        pictale.compare(manifest, folder, table=table, covariates="age", cache=folder)
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    seeds = range(parser.parse_args().studies)
    print(f"500 people, 765 measures: {large():.0f} s")
    designs = {
        "50 against 50, 8 years apart": ((50, 50), 8, 0, 1, False),
        "20 against 20, 8 years apart": ((20, 20), 8, 0, 1, False),
        "12 against 80, twice the spread": ((80, 12), 8, 0, 2, False),
        "50 against 50, skewed": ((50, 50), 8, 0, 1, True),
        "12 against 80, skewed": ((80, 12), 8, 0, 1, True),
    }
    for title, design in designs.items():
        print(
            f"{title}: any finding in {np.mean([any(findings(x, *design)) for x in seeds]):.1%}",
            flush=True,
        )
    power = np.mean([findings(x, (50, 50), 0, 1, 1, False)[0] for x in seeds])
    print(f"One deviation, 50 against 50: found in {power:.1%}")


if __name__ == "__main__":
    main()
