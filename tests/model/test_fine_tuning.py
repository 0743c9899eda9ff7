import mockups
import numpy as np
import pytest
import torch
from sklearn.metrics import silhouette_score
from studies import SMALL_TEXT_ENCODER, description, targets_of

from pictale import audio
from pictale.extractors.dataset import Features
from pictale.extractors.encoders import EncoderSpec
from pictale.extractors.protocol import Feature
from pictale.extractors.registry import load_extractors
from pictale.io.files import read_picture
from pictale.model.detector import fit_detector
from pictale.recipe import PAPER
from pictale.runtime.devices import torch_device
from pictale.runtime.pretrained import fetch

pytestmark = pytest.mark.slow

TEXT = {"kind": "text", "layer": 2}


def pending(spec, sources):
    return tuple(Feature(spec.prepare(source), encoder=spec) for source in sources)


def described(people):
    generator = np.random.default_rng(0)
    rows = [(person, picture) for person in range(people) for picture in range(3)]
    person, picture = np.transpose(rows)
    texts = [description(picture, person % 2, generator) for person, picture in rows]
    spec = EncoderSpec(model=fetch(SMALL_TEXT_ENCODER), **TEXT)
    return {"text": pending(spec, texts)}, targets_of(person % 2, person, picture=picture)


def features(inputs):
    unknown = (None,) * len(inputs["text"])
    return Features(
        load_extractors(PAPER.changed({"experts": list(inputs)})), inputs, unknown, unknown
    )


def tuned(inputs, targets, device="cpu", **changes):
    recipe = PAPER.changed({"training": {"epochs": 1}}).changed(changes)
    return fit_detector(inputs, targets, recipe, torch_device(device, 2))[0]


@pytest.fixture(scope="module")
def every_encoder():
    inputs, targets = described(2)
    whisper = EncoderSpec("speech", fetch("openai/whisper-tiny"))
    resnet = EncoderSpec("image", fetch("timm/resnet34.a1_in1k"))
    clips = (audio.decode(path, 1, 2) for path in sorted(mockups.DEMO.glob("audio/*"))[:6])
    pictures = [read_picture(mockups.DEMO / "pictures" / f"en-{n}.png") for n in (1, 2, 3)]
    inputs |= {"speech": pending(whisper, clips), "image": pending(resnet, pictures) * 2}
    return features(inputs), targets


def test_the_loss_moves_every_encoder_and_leaves_the_pretrained_weights_alone(every_encoder):
    # Without the L2 penalty, only a gradient from the loss can move a weight.
    (member,) = tuned(*every_encoder, training={"weight_decay": 0}).members
    assert len(member.encoders) == 3
    for spec, encoder in zip(member.specs, member.encoders, strict=True):
        pairs = zip(encoder.parameters(), spec.build().parameters(), strict=True)
        assert np.mean([not torch.equal(*pair) for pair in pairs]) > 0.9, spec.kind


def test_each_distinct_picture_is_encoded_once_a_batch(every_encoder):
    (member,) = tuned(*every_encoder).members
    sizes = []
    member.encoders[-1].register_forward_pre_hook(lambda _, given: sizes.append(len(given[0])))
    member.read_all(every_encoder[0], batch_size=6)
    assert sizes == [3]


@pytest.mark.parametrize(
    ("temperature", "gain", "epochs", "least"), [(0.07, 1, 4, 0.7), (1, 30, 40, -1)]
)
def test_the_contrastive_loss_separates_the_pictures_of_held_out_people(
    temperature, gain, epochs, least
):
    """Under the paper recipe's settings, the second, it is far weaker, but still at work."""
    inputs, targets = described(12)
    everyone, seen, unseen = features(inputs), np.arange(24), np.arange(24, 36)

    def separation(weight):
        changes = {
            "loss": {"contrastive_weight": weight, "temperature": temperature},
            "network": {"gain": gain},
            "training": {"epochs": epochs, "learning_rate": 1e-4},
        }
        hidden = tuned(everyone.take(seen), targets.take(seen), **changes).hidden(
            everyone.take(unseen)
        )
        return silhouette_score(hidden["text"], targets.picture[unseen], metric="cosine")

    assert separation(1) > max(separation(0) + 0.15, least)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
def test_a_gpu_agrees_with_the_cpu(every_encoder):
    on_cpu, on_gpu = (
        tuned(*every_encoder, device=x).predict(every_encoder[0]) for x in ("cpu", "cuda")
    )
    assert np.allclose(on_cpu.log_odds, on_gpu.log_odds, atol=0.1)
