"""A CUDA GPU gives what the CPU gives. `make gpu-check` runs these."""

import difflib

import mockups
import numpy as np
import pytest
import torch
from studies import SMALL, read_rows, write_rows

import pictale
from pictale import audio
from pictale.extractors.encoders import EncoderSpec
from pictale.io.files import read_picture
from pictale.recipe import PAPER
from pictale.runtime.pretrained import fetch

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")

DEVICES = ("cpu", "cuda")
SPOKEN = mockups.DEMO / "audio" / "en01-1.ogg"
FROZEN = SMALL.changed({"experts": PAPER.experts})
FINE_TUNED = FROZEN.changed(
    PAPER.model_dump(include={"network", "loss"})
    | {"training": PAPER.training.model_dump() | {"epochs": 2}}
)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    rows = [
        row | {column: mockups.DEMO / row[column] for column in ("path", "image")}
        for row in read_rows(mockups.DEMO / "manifest.csv")
        if row["participant"] <= "en08"
    ]
    return write_rows(tmp_path_factory.mktemp("study") / "manifest.csv", rows)


def probabilities(results):
    return [each.probability for each in results]


@pytest.mark.parametrize(
    ("kind", "model"),
    [
        ("speech", SMALL.speech.encoder),
        ("text", SMALL.text.encoder),
        ("image", SMALL.image.encoder),
    ],
)
def test_an_embedding_is_the_same_on_either_device(kind, model):
    spec = EncoderSpec(kind, fetch(model), pad=True)
    source = {
        "speech": audio.decode(SPOKEN),
        "text": "the boy is taking a cookie",
        "image": read_picture(mockups.DEMO / "pictures" / "en-1.png"),
    }[kind]
    on_cpu, on_gpu = (spec.embed(source, device) for device in DEVICES)
    assert np.abs(on_cpu - on_gpu).max() < 1e-4 * np.abs(on_cpu).max()


def test_whisper_hears_the_same_on_either_device(tmp_path):
    on_cpu, on_gpu = (
        pictale.transcribe(SPOKEN, recipe=SMALL, device=x, cache=tmp_path / x).transcripts["en01-1"]
        for x in DEVICES
    )
    assert on_gpu.language == on_cpu.language == "en"
    assert difflib.SequenceMatcher(None, on_cpu.text.split(), on_gpu.text.split()).ratio() > 0.9


@pytest.mark.parametrize("recipe", [FROZEN, FINE_TUNED], ids=["frozen", "fine-tuned"])
def test_the_same_seed_gives_the_same_result(study, recipe, tmp_path):
    first, second = (
        pictale.evaluate(study, recipe=recipe, device="cuda", cache=tmp_path / run).predictions
        for run in "ab"
    )
    assert probabilities(first) == probabilities(second)


@pytest.mark.parametrize("recipe", [FROZEN, FINE_TUNED], ids=["frozen", "fine-tuned"])
def test_a_model_from_the_gpu_serves_on_the_cpu(study, recipe, tmp_path):
    model = pictale.train(study, tmp_path / "model", recipe=recipe, device="cuda").out
    on_cpu, on_gpu = (pictale.predict(model, study, device=x).recordings for x in DEVICES)
    assert probabilities(on_cpu) == pytest.approx(probabilities(on_gpu), abs=0.01)
