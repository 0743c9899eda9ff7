import mockups
import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from studies import SMALL_TEXT_ENCODER

from pictale import audio
from pictale.errors import InputError, RecordingError
from pictale.extractors.encoders import EncoderSpec
from pictale.io.files import read_picture
from pictale.recipe import DEFAULT
from pictale.runtime.pretrained import fetch

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def speech():
    return audio.decode(mockups.DEMO / "audio" / "en01-1.ogg", 0, 4)


def whisper(**settings):
    return EncoderSpec("speech", fetch("openai/whisper-tiny"), **settings)


def cosine(first, second):
    return first @ second / np.linalg.norm(first) / np.linalg.norm(second)


def test_padded_whisper_gives_the_real_frames_of_whispers_own_forward(speech):
    spec = whisper(pad=True, spread=True)
    mels = transformers.WhisperFeatureExtractor()(
        speech * 0.05 / speech.std(), sampling_rate=16_000, return_tensors="pt"
    )
    with torch.no_grad():
        frames = (
            spec.build().model(mels["input_features"]).last_hidden_state[0, : len(speech) // 320]
        )
    expected = torch.cat([frames.mean(dim=0), frames.std(dim=0)]).numpy()
    assert cosine(spec.embed(speech, "cpu"), expected) > 0.9995


def test_loudness_changes_nothing(speech):
    assert np.allclose(
        whisper().embed(speech, "cpu"), whisper().embed(speech / 50, "cpu"), atol=0.01
    )


def test_audio_past_thirty_seconds_counts(speech):
    opening, noise = np.tile(speech, 8), np.random.default_rng(0).normal(0, 0.05, 160_000)
    spec = whisper(layer=1)
    ends = [
        spec.embed(np.r_[opening, end].astype("f4"), "cpu") for end in (noise, opening[:160_000])
    ]
    assert not np.allclose(*ends, atol=0.01)


def test_text_past_512_tokens_counts():
    spec, opening = EncoderSpec("text", fetch(SMALL_TEXT_ENCODER)), "the boy runs " * 200
    same, other = (
        spec.embed(opening + end * 100, "cpu") for end in ("the boy runs ", "rain in May ")
    )
    assert cosine(same, other) < 0.98


@pytest.mark.parametrize("kind", ["speech", "text"])
def test_padding_in_a_batch_changes_no_embedding(kind, speech):
    if kind == "speech":
        encoder, sources = whisper().build().eval(), [speech, speech[:56_100]]
    else:
        encoder = EncoderSpec("text", fetch(SMALL_TEXT_ENCODER)).build().eval()
        sources = [
            "a boy is on the stool and it tips over",
            "the girl asks him for one more cookie",
        ]
    inputs = [encoder.prepare(each) for each in sources]
    with torch.no_grad():
        assert torch.allclose(encoder(inputs), torch.cat([encoder([x]) for x in inputs]), atol=1e-3)


def test_recomputing_activations_gives_the_same_gradient(speech):
    gradients = []
    for kept_length in (10**9, 0):
        encoder = whisper(layer=1).build().eval()
        encoder.kept_length = kept_length
        encoder([encoder.prepare(speech)]).square().sum().backward()
        gradients.append(encoder.model.conv1.weight.grad)
    assert gradients[0].abs().sum() > 0
    assert torch.allclose(*gradients)


@pytest.mark.parametrize("family", ["Hubert", "Wav2Vec2"])
def test_waveform_models_load_from_a_folder(tmp_path, family, speech):
    config = getattr(transformers, f"{family}Config")(
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        conv_dim=[16] * 7,
    )
    getattr(transformers, f"{family}Model")(config).save_pretrained(tmp_path)
    spec = EncoderSpec("speech", fetch(str(tmp_path)))
    embedding = spec.embed(speech, "cpu")
    assert embedding.shape == (32,)
    assert not np.allclose(embedding, spec.embed(speech[:8000], "cpu"))


def test_resnet_knows_a_picture_from_its_mirror_image():
    spec = EncoderSpec("image", fetch("timm/resnet34.a1_in1k"))
    first, second = (read_picture(mockups.DEMO / "pictures" / f"en-{n}.png") for n in (1, 2))
    mirrored = first.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    first, second, mirrored = (spec.embed(each, "cpu") for each in (first, second, mirrored))
    assert first.shape == (512,)
    assert cosine(first, mirrored) > max(cosine(first, second), 0.9)


def test_a_file_that_is_no_picture_is_named(tmp_path):
    (tmp_path / "x.png").write_text("no")
    with pytest.raises(RecordingError, match=r"x\.png"):
        read_picture(tmp_path / "x.png")


@pytest.mark.parametrize(("kind", "layer"), [("speech", -1), ("image", -1), ("text", 40)])
def test_an_unsuitable_model_or_layer_is_named(kind, layer):
    with pytest.raises(InputError, match=f"MiniLM.* cannot serve as the {kind} encoder"):
        EncoderSpec(kind, fetch(SMALL_TEXT_ENCODER), layer).build()


def test_a_text_encoder_without_its_tokenizer_is_refused(tmp_path):
    transformers.AutoModel.from_pretrained(SMALL_TEXT_ENCODER).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="lacks its tokenizer"):
        EncoderSpec("text", fetch(str(tmp_path))).build()


def test_an_encoder_whose_file_lacks_some_weights_is_refused(tmp_path):
    model = transformers.AutoModel.from_pretrained(SMALL_TEXT_ENCODER)
    model.encoder.layer = model.encoder.layer[:2]
    model.save_pretrained(tmp_path)
    with pytest.raises(InputError, match=r"lack \d+ of its weights"):
        EncoderSpec("text", fetch(str(tmp_path))).build()


def test_fixed_silence_gives_nearly_what_a_sounds_own_gives(speech):
    whole, sampled, without = (
        whisper(spread=True, **x).embed(speech, "cpu")
        for x in ({"pad": True}, {"pad": True, "fixed_silence": True}, {})
    )
    assert np.linalg.norm(sampled - whole) < np.linalg.norm(without - whole) / 5


def test_the_default_text_encoder_gives_what_transformers_gives():
    spec = EncoderSpec("text", fetch(DEFAULT.text.encoder), DEFAULT.text.layer)
    library = spec.build().eval()
    for text in ("Um, the Boy's [SEP] naïve… cookie", "小男孩在拿饼干。", "", "a jar " * 300):
        np.testing.assert_allclose(spec.embed(text, "cpu"), library.embed(text), atol=1e-4)
