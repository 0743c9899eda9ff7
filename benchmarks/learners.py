"""Real picture descriptions: the default against nine counts, and the paper's ideas.

    python benchmarks/learners.py DATA/learners [--only small|ideas|variants|repairs|paper]

The folder holds CHAT transcripts of learners of English, with a manifest. L4 is compared with L5.
`paper` fine-tunes BERT, and is run only if it is named.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pictale
from pictale.api.datasets import split_study
from pictale.corpora.cohort import load_cohort
from pictale.evaluation.cross_validation import cross_validate
from pictale.evaluation.intervals import Score
from pictale.evaluation.scorer import Scorer
from pictale.extractors.markers.wording import Wording
from pictale.io.transcripts import read_transcript
from pictale.model.detector import fit_detector
from pictale.model.targets import Targets, numbered
from pictale.recipe import DEFAULT, Recipe
from pictale.records import Recording
from pictale.runtime.devices import torch_device
from pictale.runtime.executor import Executor
from pictale.text.fillers import is_filler

CLASSES = {"positive": "L4", "negative": "L5"}
BASE = DEFAULT.changed({"validation": {"repeats": 3}})


def shown(score: Score) -> str:
    return f"{score.value:.3f} ({score.low:.3f} to {score.high:.3f})"


def scorers(folder: Path, recipe: Recipe) -> tuple[Scorer, Scorer]:
    """By participant, and by recording among descriptions of the same picture."""
    with Executor.of({}) as executor:
        cohort = load_cohort(folder, CLASSES, {"words"})
        dataset, splits = split_study(cohort, {}, recipe, executor)
        predictions = cross_validate(dataset, cohort.classes, splits, recipe, executor)
    everyone = predictions.by_recording
    return everyone.by_visit(), everyone.among_alike(
        numbered([x.stimulus for x in dataset.recordings])
    )


def compare(folder: Path, base: dict, variants: dict[str, dict]) -> None:
    before = scorers(folder, BASE.changed(base))
    print(f"{base or 'default'}: by participant | within pictures")
    print("   ", *(shown(x.score("auc")) for x in before), sep=" | ")
    for title, changes in variants.items():
        after = scorers(folder, BASE.changed(base).changed(changes))
        cells = (
            f"{x.score('auc').value:.3f}, {shown(x.gain('auc', y))}"
            for x, y in zip(after, before, strict=True)
        )
        print(f"    {title}", *cells, sep=" | ", flush=True)


def ideas(folder: Path) -> None:
    weights = {f"λ = {x}": {"loss": {"contrastive_weight": x}} for x in (0.01, 1)}
    for experts in (["text"], list(DEFAULT.experts)):
        compare(folder, {"experts": experts, "loss": {"contrastive_weight": 0}}, weights)
    compare(
        folder, {"network": {"fusion": "concat"}}, {"product": {"network": {"fusion": "product"}}}
    )


def variants(folder: Path) -> None:
    changes = {f"{x} alone": {"experts": [x]} for x in ("markers", "text", "words")}
    changes |= {f"with {x}": {"experts": [*DEFAULT.experts, x]} for x in ("discourse", "syntax")}
    compare(folder, {}, changes)


def coded(path: Path) -> str:
    return "".join(x for x in path.read_text("utf-8").splitlines() if x.startswith("*PAR"))


def nine_counts(recording: Recording) -> list[float]:
    text, said = Wording(recording.transcript), coded(recording.transcript_file)
    fluent = sum(map(len, text.repairs.fluent))
    counts = [text.fillers, *map(said.count, ("[/]", "[//]", "(..)", "(...)"))]
    sizes = [
        fluent,
        text.different_words(),
        text.moving_ttr(),
        fluent / max(len(text.repairs.fluent), 1),
    ]
    return [*sizes, *(count / max(fluent, 1) for count in counts)]


def small(folder: Path, rounds: int = 100) -> None:
    """Train on 60 people and score the rest, many times."""
    with Executor.of({}) as executor:
        cohort = load_cohort(folder, CLASSES, {"words"})
        dataset, _ = split_study(cohort, {}, DEFAULT, executor)
    targets = Targets.of(dataset.recordings, cohort.classes)
    truth, counts = (
        targets.by_visit().positive,
        targets.visit_means(np.array(list(map(nine_counts, dataset.recordings)))),
    )
    simple = make_pipeline(
        SimpleImputer(),
        StandardScaler(),
        LogisticRegressionCV(
            Cs=np.logspace(-2, 1, 4),
            l1_ratios=[0],
            scoring="neg_log_loss",
            use_legacy_attributes=False,
        ),
    )
    aucs = []
    for seen, new in StratifiedShuffleSplit(rounds, train_size=60, random_state=0).split(
        truth, truth
    ):
        new = np.sort(new)
        train, test = (np.flatnonzero(np.isin(targets.visit, x)) for x in (seen, new))
        detector, _ = fit_detector(
            dataset.features.take(train), targets.take(train), DEFAULT, torch_device("cpu")
        )
        ours = targets.take(test).visit_means(
            detector.predict(dataset.features.take(test)).log_odds
        )
        theirs = simple.fit(counts[seen], truth[seen]).decision_function(counts[new])
        aucs.append([roc_auc_score(truth[new], each) for each in (ours, theirs)])
    ours, theirs = np.transpose(aucs)
    print(f"60 people: default {ours.mean():.3f}, nine counts {theirs.mean():.3f}")
    print(f"    better in {np.mean(ours > theirs):.0%} of {rounds} rounds")


def repairs(folder: Path) -> None:
    """What is found once the codes are stripped, against the codes."""

    def counts() -> Iterator[list[float]]:
        for path in sorted(folder.rglob("*.cha")):
            transcript = read_transcript(Recording("", transcript_file=path, language="en"))
            plain = (
                replace(
                    x,
                    retraced=False,
                    pauses=(),
                    kind="filler" if is_filler(x.text, "en") else "word",
                )
                for x in transcript.words
            )
            text, said = Wording(transcript.with_words(plain)), coded(path)
            yield [
                said.count("[/]"),
                text.repairs.repetitions,
                said.count("[//]"),
                text.repairs.revisions,
                max(text.length, 1),
            ]

    table = np.array(list(counts())).T
    for name, pair in (("repetitions", table[:2]), ("revisions", table[2:4])):
        r, of_rates = np.corrcoef(pair)[0, 1], np.corrcoef(pair / table[4])[0, 1]
        share = pair[1].sum() / pair[0].sum()
        print(f"{name}: r = {r:.2f}, of rates {of_rates:.2f}; {share:.0%} as many as were coded")


def paper(folder: Path) -> None:
    """Fine-tune the text expert on 120 people, and score the others."""
    rows = pd.read_csv(folder / "manifest.csv").query("label in ['L4', 'L5']")
    rows["transcript"] = [folder / name for name in rows["transcript"]]
    people = rows.drop_duplicates("participant").groupby("label").sample(60, random_state=0)
    seen = rows["participant"].isin(people["participant"])
    found = pictale.evaluate(
        rows[seen], test=rows[~seen], recipe="paper", experts="text", **CLASSES
    ).metrics.participant
    print(f"paper: AUC {shown(found.auc)}, UAR {shown(found.uar)}")


def main() -> None:
    parts = {x.__name__: x for x in (small, ideas, variants, repairs, paper)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else list(parts)[:-1]:
        parts[name](arguments.folder.resolve())


if __name__ == "__main__":
    main()
