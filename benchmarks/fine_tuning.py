"""One epoch of fine-tuning Whisper-tiny and BERT-base: pictale beside a plain transformers loop.

    python benchmarks/fine_tuning.py DATA [--recordings 16] [--seconds 57] [--device cpu]

The recordings are cut from the English files in DATA/monologues, with the words spoken in them.
The plain loop is fp32, and pads to 30 s and 512 tokens. It takes each batch a few recordings at a
time, since a whole one would not fit in memory. Loading, and making spectrograms and tokens, is
left out of both times.
"""

import argparse
import functools
import json
import os
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch
import transformers

from pictale import audio
from pictale.extractors.dataset import Features
from pictale.extractors.encoders import EncoderSpec
from pictale.extractors.protocol import Feature
from pictale.extractors.registry import load_extractors
from pictale.model.ensemble import shape_of
from pictale.model.targets import Targets
from pictale.model.training import train_member
from pictale.recipe import PAPER
from pictale.runtime.devices import torch_device
from pictale.runtime.pretrained import fetch

WHISPER, BERT = PAPER.speech.encoder, PAPER.text.encoder_for("en")
WINDOW, BATCH, AT_ONCE = 30 * audio.SAMPLE_RATE, PAPER.training.batch_size, 4
TAUKADIAL_STEPS = 10 * 10 * 22
"""Ten folds of ten epochs, on 348 of its 387 recordings."""

Recordings = list[tuple[np.ndarray, str]]


def recordings(data: Path, count: int, seconds: float) -> Recordings:
    """Their lengths spread evenly from half of `seconds` to one and a half times it."""
    files = islice(cycle(sorted(data.glob("monologues/en*.flac"))), count)
    cut, decode = [], functools.cache(audio.decode)
    for file, length in zip(files, np.linspace(0.5, 1.5, count) * seconds, strict=True):
        turns = json.loads(file.with_suffix(".truth.json").read_bytes())["turns"]
        start = turns[0]["start"]
        samples = decode(file)[round(start * audio.SAMPLE_RATE) :]
        words = [
            turn["text"] for turn in turns if (turn["start"] + turn["end"]) / 2 < start + length
        ]
        cut.append((samples[: round(length * audio.SAMPLE_RATE)], " ".join(words)))
    return cut


def clock(device: torch.device) -> float:
    if device.type == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter()


def ours(study: Recordings, wanted: str) -> float:
    speech, text = EncoderSpec("speech", fetch(WHISPER)), EncoderSpec("text", fetch(BERT))
    inputs = {
        "speech": tuple(Feature(speech.prepare(samples), encoder=speech) for samples, _ in study),
        "text": tuple(Feature(text.prepare(words), encoder=text) for _, words in study),
    }
    person, unknown = np.arange(len(study)), (None,) * len(study)
    features = Features(
        load_extractors(PAPER.changed({"experts": list(inputs)})), inputs, unknown, unknown
    )
    targets = Targets(person % 2 == 0, person, person, 0 * person, person % 3, np.nan * person)
    recipe, times = PAPER.changed({"training": {"epochs": 2}}), []
    device = torch_device(wanted, os.cpu_count())  # Only now: loading an encoder leaves one thread.
    train_member(
        shape_of(features),
        features,
        targets,
        recipe,
        0,
        device,
        lambda: times.append(clock(device)),
    )
    return times[-1] - times[len(times) // 2 - 1]  # The second epoch, which has no loading in it.


def plain(study: Recordings, device: torch.device) -> float:
    whisper = transformers.WhisperModel.from_pretrained(WHISPER, dtype=torch.float32).encoder
    bert, head = transformers.AutoModel.from_pretrained(BERT), torch.nn.Linear(384 + 768, 2)
    model = torch.nn.ModuleList([whisper, bert, head]).to(device).train()
    optimiser = torch.optim.Adam(model.parameters(), 1e-5, weight_decay=0.01)
    extract = transformers.WhisperFeatureExtractor()
    windows = [np.split(samples, range(WINDOW, len(samples), WINDOW)) for samples, _ in study]
    mels = [
        extract(each, sampling_rate=16_000, return_tensors="pt").input_features for each in windows
    ]
    tokens = transformers.AutoTokenizer.from_pretrained(BERT)(
        [words for _, words in study], padding="max_length", truncation=True, return_tensors="pt"
    ).to(device)

    def step(batch: torch.Tensor) -> None:
        optimiser.zero_grad()
        for rows in batch.split(BATCH if device.type == "cuda" else AT_ONCE):
            frames = whisper(torch.cat([mels[row] for row in rows]).to(device)).last_hidden_state
            heard = [
                each.mean(dim=(0, 1)) for each in frames.split([len(mels[row]) for row in rows])
            ]
            read = bert(**{name: each[rows] for name, each in tokens.items()}).pooler_output
            logits = head(torch.cat([torch.stack(heard), read], dim=1))
            torch.nn.functional.cross_entropy(logits, (rows % 2).to(device)).backward()
        optimiser.step()

    step(torch.arange(2))  # The first step loads kernels and makes Adam's state.
    start = clock(device)
    for batch in torch.arange(len(study)).split(BATCH):
        step(batch)
    return clock(device) - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--recordings", type=int, default=BATCH)
    parser.add_argument("--seconds", type=float, default=57, help="their mean; TAUKADIAL's is 57")
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    study = recordings(arguments.data, arguments.recordings, arguments.seconds)
    # The plain loop goes first, while PyTorch still has its own settings.
    their_time = plain(study, torch.device(arguments.device))
    our_time = ours(study, arguments.device)
    hours = our_time / len(study) * BATCH * TAUKADIAL_STEPS / 3600
    print(f"pictale {our_time:.1f} s, plain {their_time:.1f} s")
    print(f"{their_time / our_time:.2f} times as fast. At TAUKADIAL's size: {hours:.1f} hours.")


if __name__ == "__main__":
    main()
