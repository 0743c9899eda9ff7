"""The default recipe, and variants of it, on real studies: participant AUC and Brier score.

    python benchmarks/accuracy.py DATA [--variants]

DATA holds mci-narratives/ and parkinson-vowels/.
"""

import argparse
from pathlib import Path
from statistics import fmean

import pictale
from pictale.recipe import DEFAULT

# The corpus and its two classes. The first three are the headline.
TASKS = {
    "Cinderella": ("mci-narratives/cinderella.csv", "MCI", "Control"),
    "Dog": ("mci-narratives/dog.csv", "MCI", "Control"),
    "Parkinson": ("parkinson-vowels", "PD", "HC"),
    "Cinderella AD/MCI": ("mci-narratives/cinderella.csv", "AD", "MCI"),
    "Dog AD": ("mci-narratives/dog.csv", "AD", "Control"),
}
VARIANTS = {
    "without words": {"experts": [name for name in DEFAULT.experts if name != "words"]},
    "without markers": {"experts": [name for name in DEFAULT.experts if name != "markers"]},
    "one member, uncalibrated": {"training": {"inner_folds": 1}},
    "the product's loss only": {"loss": {"alone": 0}},
    "concatenation": {"network": {"fusion": "concat"}},
    "Adam's usual epsilon": {"training": {"epsilon": 1e-8, "learning_rate": 0.01}},
}


def row(title: str, changes: dict, data: Path, repeats: int) -> str:
    recipe, aucs, excesses = DEFAULT.changed(changes), [], []
    for corpus, positive, negative in TASKS.values():
        # A held vowel has no words to transcribe.
        experts = "speech,acoustic" if "vowels" in corpus else None
        options = {"positive": positive, "negative": negative, "experts": experts}
        metrics = pictale.evaluate(data / corpus, recipe=recipe, repeats=repeats, **options).metrics
        aucs.append(metrics.participant.auc.value)
        excesses.append(metrics.participant.brier.value - metrics.majority.brier.value)
    figures = (*aucs, fmean(aucs[:3]), max(excesses))
    return " | ".join([title, *(f"{each:.3f}" for each in figures)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--variants", action="store_true")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    print("Recipe", *TASKS, "Mean of three", "Worst Brier less the base rate's", sep=" | ")
    for title, changes in {"default": {}, **(VARIANTS if arguments.variants else {})}.items():
        print(row(title, changes, arguments.data, arguments.repeats), flush=True)


if __name__ == "__main__":
    main()
