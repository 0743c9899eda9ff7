"""Whether the same speech gives the same measures, whoever typed it, and how exact word times are.

    python benchmarks/alignment.py DATA [--model NAME]

DATA holds `interviews/` and `fillers/`. See docs/transcription.md.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np

import pictale
from pictale.io.transcripts import read_transcript
from pictale.records import Recording, Transcript

MARKERS = ["markers.speaking_time", "markers.speech_rate", "markers.pause_share"]


def as_typed(truth: Path, ours: Transcript) -> dict[str, str]:
    """The true words by file ending. The interviewer's are not known, so ours stand in."""
    turns = json.loads(truth.read_bytes())["turns"]
    own = [turn for turn in turns if turn["role"] == "participant"]

    def heard(turn: dict) -> str:
        return " ".join(x.text for x in ours.words if turn["start"] <= x.start < turn["end"])

    return {
        "plain.txt": " ".join(turn["text"] for turn in own),
        "dialogue.txt": "".join(f"{x['role']}: {x.get('text') or heard(x)}\n" for x in turns),
        "participant.cha": "".join(
            f"*PAR:\t{x['text']} . {round(x['start'] * 1000)}_{round(x['end'] * 1000)}\n"
            for x in own
        ),
    }


def study(folder: Path, kind: str, texts: dict[Path, str]) -> Path:
    """A manifest of audio files, each with a transcript."""
    for audio, text in texts.items():
        (folder / f"{audio.stem}.{kind}").write_text(text, encoding="utf-8")
    rows = (f"{audio},{audio.stem}.{kind}\n" for audio in texts)
    (manifest := folder / f"{kind}.csv").write_text("".join(["path,transcript\n", *rows]))
    return manifest


def agreement(data: Path, folder: Path, options: dict) -> None:
    def timed(source: Path | list[Path]) -> tuple[np.ndarray, float]:
        start, cache = time.perf_counter(), tempfile.mkdtemp(dir=folder)
        table = pictale.features(source, set="markers", cache=cache, **options).to_frame()
        return table[MARKERS].to_numpy(), time.perf_counter() - start

    files = sorted((data / "interviews").glob("*.flac"))
    ours = pictale.transcribe(files, cache=folder, **options).transcripts
    typed = {x: as_typed(x.with_suffix(".truth.json"), ours[x.stem]) for x in files}
    reference, seconds = timed(files)
    print(f"transcribed: {seconds:.1f} s")
    for kind in typed[files[0]]:
        found, seconds = timed(study(folder, kind, {x: typed[x][kind] for x in files}))
        worst = np.abs(found / reference - 1).max(axis=0)
        print(
            f"{kind}: {seconds:.1f} s, worst file",
            *(f"{x} {y:.1%}" for x, y in zip(MARKERS, worst, strict=True)),
        )


def exactness(data: Path, folder: Path, options: dict) -> None:
    truths = {
        path.with_suffix(".flac"): read_transcript(Recording("", transcript_file=path))
        for path in sorted((data / "fillers").glob("*.TextGrid"))
    }
    manifest = study(folder, "txt", {audio: truth.text for audio, truth in truths.items()})
    found = pictale.transcribe(manifest, cache=folder, **options).transcripts
    errors = [
        round(abs(ours.start - theirs.start), 3)
        for audio, truth in truths.items()
        for ours, theirs in zip(found[audio.stem].words, truth.words, strict=True)
    ]
    share, median = np.mean(np.array(errors) <= 0.1), np.median(errors)
    print(f"{share:.1%} of {len(errors)} words start within 0.1 s; median error {median:.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    options = {"asr": arguments.model, "language": "en"}
    with tempfile.TemporaryDirectory() as folder:
        exactness(arguments.data.resolve(), Path(folder), options)
        agreement(arguments.data.resolve(), Path(folder), options)


if __name__ == "__main__":
    main()
