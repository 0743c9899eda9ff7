"""`pictale transcribe` beside faster-whisper: speed, errors, pauses and fillers.

    python benchmarks/transcription.py DATA [--model NAME]... [--only speed|quality|harder]
        [--device cuda]

DATA holds monologues/ and fillers/. `speed` times both programs on
monologues/ and scores what they wrote. `quality` does not run the peer, and scores every set.
`harder` scores both on simulated noisy and reverberant copies, and on the synthetic demo,
whose words need the packages that scripts/README.md names.
Scoring needs `pip install jiwer`.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cn2an
import jiwer
from transcription_inputs import CONDITIONS, degraded, demo
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

from pictale.runtime.executor import Executor
from pictale.runtime.pretrained import fetch
from pictale.runtime.progress import Progress
from pictale.text.script import simplified
from pictale.transcription.conversion import converted
from pictale.transcription.speaker_encoder import weights, weights_file

MODELS = ["openai/whisper-small", "openai/whisper-large-v3-turbo"]
PEER = Path(__file__).with_name("transcription_peer.py")
FILLER = re.compile(r"\b(?:u+m+|u+h+)\b|[嗯呃]", re.IGNORECASE)

Command = list[str | Path]
ByName = dict[str, Any]
"""A JSON file's content for each recording."""


class Model(NamedTuple):
    name: str
    device: str


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", action="append", help="default: small and large-v3-turbo")
    parser.add_argument("--only", choices=["speed", "quality", "harder"])
    parser.add_argument("--language", choices=["en", "zh"], default="zh", help="for harder")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    arguments = parser.parse_args()
    # Importing pictale set these. Each program is to run with its own defaults.
    for name in ("CT2_CPU_ALLOCATOR_CACHE_MB", "CT2_FORCE_CPU_ISA"):
        os.environ.pop(name, None)
    weights(weights_file())
    for name in arguments.model or MODELS:
        print(f"\n{name}")
        model = Model(name, arguments.device)
        folder, with_peer = arguments.data / "monologues", arguments.only != "quality"
        if arguments.only == "harder":
            harder(folder, model, arguments.language)
            continue
        monologues(folder, model, with_peer)
        if arguments.only != "speed":
            fillers(arguments.data / "fillers", model)


def monologues(folder: Path, model: Model, with_peer: bool) -> None:
    files = sorted(folder.glob("*.flac"))
    truths = {file.stem: read_json(file.with_suffix(".truth.json")) for file in files}
    converted(fetch(model.name), Progress())
    ours, seconds = run("pictale", lambda out: pictale_command(files, model, out))
    print_errors(ours, truths, model)
    print_pauses(ours, truths)
    invented = sum(len(FILLER.findall(each["text"])) for each in ours.values())
    print(
        f"    fillers invented: {invented} in {sum(len(t['words']) for t in ours.values())} words"
    )
    print(
        f"    flags: {flags_by_kind({n: [f['kind'] for f in t['flags']] for n, t in ours.items()})}"
    )
    if with_peer:
        theirs, peer_seconds = run("faster-whisper", partial(peer_command, files, model))
        print_errors(theirs, truths, model)
        print(f"  pictale is {peer_seconds / seconds:.2f} times as fast, by the clock")


def harder(folder: Path, model: Model, language: str) -> None:
    files = sorted(folder.glob(f"{language}*.flac"))
    truths = {file.stem: read_json(file.with_suffix(".truth.json")) for file in files}
    with tempfile.TemporaryDirectory() as scratch:
        sets = {x: (list(degraded(files, x, Path(scratch, x))), truths) for x in CONDITIONS}
        sets["demo"] = demo(language, Path(scratch))
        # Each Mandarin file mixes voices, and all their words are scored.
        recipe = Path(scratch, "recipe.toml")
        recipe.write_text("[transcription]\nremove_interviewer = false\n")
        ours = partial(pictale_command, recipe=recipe)
        for name, (own, said) in sets.items():
            for tool, command in (("pictale", ours), ("faster-whisper", peer_command)):
                print_errors(run(f"{name}, {tool}", partial(command, own, model))[0], said, model)


def peer_command(files: Sequence[Path], model: Model, out: Path) -> Command:
    ready = converted(fetch(model.name), Progress())
    return [sys.executable, PEER, ready, model.device, str(Executor.of({}).jobs), out, *files]


def fillers(folder: Path, model: Model) -> None:
    files = sorted(folder.glob("*.flac"))
    ours, _ = run("pictale on fillers/", lambda out: pictale_command(files, model, out))
    said = [len(FILLER.findall(file.with_suffix(".txt").read_text())) for file in files]
    written = [len(FILLER.findall(ours[file.stem]["text"])) for file in files]
    right = sum(map(min, said, written, strict=True))
    print(f"    um and uh: {right} of {sum(said)}; {sum(written)} written")


def pictale_command(
    files: Sequence[Path], model: Model, out: Path, recipe: Path | str = "default"
) -> Command:
    options = ["--asr", model.name, "--device", model.device, "--cache", out.parent / "cache"]
    options += ["--recipe", recipe]
    return [sys.executable, "-m", "pictale", "transcribe", *files, "--out", out, *options]


def run(title: str, command: Callable[[Path], Command]) -> tuple[ByName, float]:
    """The transcripts that a whole process writes, and its seconds by the clock."""
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "out"
        before, start = os.times(), time.perf_counter()
        done = subprocess.run(command(out), capture_output=True, text=True)
        seconds, after = time.perf_counter() - start, os.times()
        if done.returncode:
            sys.exit(f"{title} failed:\n{done.stderr}")
        print(f"  {title}: {seconds:.1f} s, {sum(after[2:4]) - sum(before[2:4]):.1f} s of CPU")
        return {file.stem: read_json(file) for file in out.glob("[!.]*.json")}, seconds


def print_errors(transcripts: ByName, truths: ByName, model: Model) -> None:
    spellings = read_json(fetch(model.name).folder / "normalizer.json")
    for language, normalise in (("en", EnglishTextNormalizer(spellings)), ("zh", characters)):
        names = [name for name, truth in truths.items() if truth["language"] == language]
        if not names:
            continue
        said = [normalise(" ".join(turn["text"] for turn in truths[n]["turns"])) for n in names]
        errors = jiwer.process_words(said, [normalise(transcripts[n]["text"]) for n in names])
        print(f"    {language} errors: {errors.wer:.1%} ({errors.deletions} left out)")
    right = sum(transcripts[name]["language"] == truths[name]["language"] for name in truths)
    print(f"    languages right: {right} of {len(truths)}")


def print_pauses(transcripts: ByName, truths: ByName) -> None:
    inside = [
        any(p["start"] <= gap["start"] and gap["end"] <= p["end"] for p in transcripts[n]["pauses"])
        for n, truth in truths.items()
        for gap in truth["gaps"]
        if gap["end"] - gap["start"] > 0.79  # The truth is rounded to 10 ms.
    ]
    print(f"    gaps of 0.8 s or more wholly inside a pause: {sum(inside)} of {len(inside)}")


def characters(text: str) -> str:
    """Mandarin in Simplified, digits spelt out and without punctuation, a character a word."""
    return " ".join(filter(str.isalnum, cn2an.transform(simplified(text), "an2cn").lower()))


def flags_by_kind(kinds: dict[str, list[str]]) -> str:
    found = sorted({kind for each in kinds.values() for kind in each})
    lists = (
        f"{kind} in {' '.join(n for n in sorted(kinds) if kind in kinds[n])}" for kind in found
    )
    return "; ".join(lists) or "none"


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


if __name__ == "__main__":
    main()
