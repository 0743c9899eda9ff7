"""Who speaks when: the examiner in one room, two microphones, soft speech, and what survives.

    python benchmarks/speakers.py DATA [--only speakers|agreement|words] [--model NAME]

DATA holds one-room/, interviews/, two-speakers/, monologues/, fillers/ and hard-speech/.
The rooms of one-room/ are simulated. See docs/speakers.md.
"""

import argparse
import json
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import pictale
from pictale.corpora.inputs import read_inputs
from pictale.evaluation.error_rates import error_rates
from pictale.extractors.acoustic import NAMES
from pictale.io.transcripts.notation import read_words
from pictale.recipe import DEFAULT
from pictale.records import Recording, Transcript, Turn
from pictale.runtime.executor import Executor
from pictale.spans import Span, merged, total, within, without
from pictale.transcription.pauses import find_pauses, find_turns
from pictale.transcription.pipeline import transcribe
from pictale.transcription.speaker_times import read_rttm

TIMING = 11
"""The markers of time come first."""


def true_turns(path: Path) -> list[dict]:
    beside = (path.parents[1] / "truth" / f"{path.stem}.json", path.with_suffix(".truth.json"))
    return next((json.loads(x.read_bytes())["turns"] for x in beside if x.exists()), [])


def truth(recording: Recording) -> tuple[list[Span], list[Span]]:
    """The participant's speech and the examiner's. Only one-room's turns hold no silence."""
    path, speech = recording.audio.path, recording.sound.speech
    turns = true_turns(path)
    own, other = (
        [Span(x["start"], x["end"]) for x in turns if x["role"] == who]
        for who in ("participant", "interviewer")
    )
    if "one-room" in path.parts:
        return own, [] if "alone" in path.parts else other
    if (rttm := path.with_suffix(".rttm")).exists():
        *others, most = sorted(read_rttm(rttm, [path.stem]).values(), key=total)
        other = without([span for spans in others for span in spans], most)
    return list(without(speech, other)), list(within(speech, other))


def score(title: str, recordings: list[Recording], executor: Executor, alone: bool = False) -> None:
    """Speech that is taken for a pause is not kept."""
    groups = [[each] for each in recordings] if alone else [recordings]
    heard = [
        x for each in groups for x in transcribe(each, DEFAULT, executor, "speakers").done.values()
    ]
    sums, flags = np.zeros(5), Counter()
    for each in heard:
        (own, other), speech = truth(each), each.sound.speech
        floors = find_turns(speech, each.interviewer)
        theirs = [Span(x.start, x.end) for x in floors if x.speaker == "interviewer"]
        lost = merged([*theirs, *find_pauses(speech, each.interviewer)])
        sums += [
            total(x)
            for x in (
                within(other, each.omitted),
                other,
                within(own, lost),
                own,
                within(own, theirs),
            )
        ]
        flags.update({flag.kind for flag in each.flags})
    removed = f"{sums[0] / sums[1]:.1%}" if sums[1] else "-"
    print(
        f"{title:44} removed {removed:>6}  kept {1 - sums[2] / sums[3]:6.1%}  "
        f"given to the examiner {sums[4] / sums[3]:5.1%}  {dict(flags) or ''}"
    )


def speakers(data: Path, executor: Executor) -> None:
    def of(*sources: Path) -> list[Recording]:
        return [
            replace(x, transcript_file=None, speakers=None) for x in read_inputs(sources).recordings
        ]

    for name in ("room", "phone", "two-channels", "alone"):
        study = of(data / "one-room" / name)
        score(f"{name}, with the examiner column", study, executor)
        score(f"{name}, without it", [replace(x, details={}) for x in study], executor)
        score(f"{name}, each file alone", study, executor, alone=True)
    for pattern in (
        "interviews/*",
        "two-speakers/*",
        "monologues/en*",
        "fillers/*",
        "hard-speech/soft-en*",
    ):
        score(pattern, of(*sorted(data.glob(f"{pattern}.flac"))), executor)
    score("the synthetic demo", of(Path(pictale.__file__).with_name("demo_study")), executor)


def icc(one: np.ndarray, other: np.ndarray) -> float:
    """ICC(2,1): absolute agreement of two measurements."""
    table = np.column_stack([one, other])
    table = table[~np.isnan(table).any(axis=1)]
    rows, columns, count = (
        2 * table.mean(axis=1).var(ddof=1),
        len(table) * table.mean(axis=0).var(ddof=1),
        len(table),
    )
    error = np.diff(table).var(ddof=1) / 2
    return (rows - error) / (rows + error + 2 * (columns - error) / count)


def agreement(data: Path, folder: Path, model: str) -> None:
    room = data / "one-room" / "room"
    given = pd.read_csv(room / "manifest.csv")
    given["speakers"] = [folder / f"{Path(name).stem}.rttm" for name in given["path"]]
    given["path"] = [room / name for name in given["path"]]
    for path, rttm in zip(given["path"], given["speakers"], strict=True):
        lines = (
            f"SPEAKER a 1 {x['start']} {x['end'] - x['start']:.2f} <NA> <NA> {x['role']}\n"
            for x in true_turns(path)
        )
        rttm.write_text("".join(lines))
    found, true = (
        pictale.features(x, set="markers", asr=model, cache=folder).to_frame()
        for x in (room, given)
    )
    for name in [x for x in found if x.startswith("markers.")][:TIMING]:
        varies = true[name].nunique() > 1
        print(f"{name:32}", f"ICC {icc(found[name], true[name]):.2f}" if varies else "constant")
    one, other = (
        pictale.features(x, cache=folder).to_frame()[list(NAMES)]
        for x in (room, room.with_name("phone"))
    )
    table = pd.DataFrame(
        {
            "shift": ((other - one).mean() / one.std()).abs(),
            "ICC": {x: icc(one[x], other[x]) for x in one},
        }
    )
    print(table.groupby(lambda name: name.split(".")[0]).median().round(2))


def words(data: Path, executor: Executor, model: str) -> None:
    recipe = DEFAULT.changed({"transcription": {"model": model}})
    for kind in ("level-en", "soft-en", "level-zh", "soft-zh", "switch-en", "switch-zh"):
        files = sorted(data.glob(f"hard-speech/{kind}*.flac"))
        is_one = kind in ("level-en", "soft-en")
        settings = recipe.changed({"transcription": {"remove_interviewer": is_one}})
        heard = transcribe(read_inputs(files).recordings, settings, executor).done
        said = []
        for each in heard.values():
            text = " ".join(turn["text"] for turn in true_turns(each.audio.path))
            turn = Turn(None, None, "participant", tuple(read_words(text, "participant")))
            said.append(replace(each, transcript=Transcript(each.language, (turn,))))
        rate = error_rates(said, heard)[0][-1].errors.value
        paused = sum(total(each.transcript.pauses) for each in heard.values())
        flags = Counter(flag.kind for each in heard.values() for flag in each.flags)
        print(f"{kind:10} errors {rate:.1%}, {paused:.1f} s of pauses, flags {dict(flags)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["speakers", "agreement", "words"])
    parser.add_argument("--model", default="openai/whisper-small")
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    with tempfile.TemporaryDirectory() as folder, Executor.of({"cache": folder}) as executor:
        if arguments.only in (None, "speakers"):
            speakers(data, executor)
        if arguments.only in (None, "agreement"):
            agreement(data, Path(folder), arguments.model)
        if arguments.only in (None, "words"):
            words(data, executor, arguments.model)


if __name__ == "__main__":
    main()
