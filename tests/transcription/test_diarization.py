import json
from itertools import pairwise, product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from pictale.audio import decode
from pictale.audio.frames import conditioned, mel_power
from pictale.errors import ModelUnavailableError
from pictale.spans import Span, total, within, without
from pictale.transcription import speaker_encoder
from pictale.transcription.casting import Heard, diarize
from pictale.transcription.diarization import viterbi
from pictale.transcription.speaker_encoder import embed
from pictale.transcription.vad import detect_speech
from pictale.transcription.voices import Voices, describe_voices

pytestmark = pytest.mark.slow


def roles_in(samples):
    samples = conditioned(samples)
    speech = detect_speech(samples)
    return speech, diarize({"a": Heard(Voices(**describe_voices(samples, speech)), None)})["a"]


def test_the_interviewer_goes_and_the_participant_stays(shared_data):
    speech, roles = roles_in(decode(shared_data / "interviews/en3.flac", 0, 68))
    turns = json.loads((shared_data / "interviews/en3.truth.json").read_text())["turns"]
    theirs = within(speech, [Span(t["start"], t["end"]) for t in turns if "text" not in t])
    ours = without(speech, theirs)
    assert total(within(theirs, roles.interviewer)) > 0.9 * total(theirs)
    assert total(within(ours, roles.interviewer)) < 0.03 * total(ours)
    assert roles.flags == ()


@pytest.mark.parametrize("name", ["acoustic_corpus", "cold_corpus", "cold_corpus3"])
def test_one_voice_loses_nothing_though_it_hesitates_or_coughs(shared_data, name):
    _, roles = roles_in(decode(shared_data / f"fillers/{name}.flac"))
    assert (roles.interviewer, roles.flags) == ((), ())


def test_nothing_is_removed_from_many_voices_or_two_equal_ones(shared_data):
    equal = [decode(shared_data / f"monologues/{name}.flac", 10, 28) for name in ("en0", "en2")]
    for samples in (np.concatenate(equal), decode(shared_data / "monologues/zh1.flac")):
        _, roles = roles_in(samples)
        assert roles.interviewer == ()
        assert [flag.kind for flag in roles.flags] == ["unclear_speakers"]


def test_the_encoder_equals_pytorchs_lstm_whatever_is_in_its_batch():
    weights = speaker_encoder.weights(speaker_encoder.weights_file())
    network = torch.nn.ModuleDict(
        {"lstm": torch.nn.LSTM(40, 256, 3), "linear": torch.nn.Linear(256, 256)}
    )
    network.load_state_dict({name: torch.tensor(weights[name]) for name in network.state_dict()})
    noise = np.random.default_rng(0).normal(size=9000).astype(np.float32)
    powers = [mel_power(part) for part in (noise[:3000], noise, np.diff(noise)[:5000])]
    marks = (10, 25, 99)
    for power, vectors in zip(powers, embed(powers, marks).swapaxes(0, 1), strict=True):
        states, _ = network["lstm"](torch.tensor(power * 0.386 / power.sum(axis=1).mean()))
        for mark, vector in zip(marks, vectors, strict=True):
            expected = network["linear"](states[:mark][-1]).relu().detach().numpy()
            assert vector == pytest.approx(expected / np.linalg.norm(expected), abs=1e-4)


def test_an_installed_package_with_other_weights_is_refused(tmp_path, monkeypatch):
    (tmp_path / "resemblyzer").mkdir()
    (tmp_path / "resemblyzer/__init__.py").write_text("raise ImportError")
    (tmp_path / "resemblyzer/pretrained.pt").write_bytes(b"something else")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ModelUnavailableError, match="not the one expected"):
        speaker_encoder.weights(tmp_path / "weights")


def test_a_failed_download_says_how_to_go_on(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setattr(speaker_encoder, "_installed", lambda: None)
    with pytest.raises(ModelUnavailableError, match="pip install --no-deps Resemblyzer"):
        speaker_encoder.weights(tmp_path / "weights")


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(0, 4)), min_size=1, max_size=7))
def test_no_choice_of_steps_beats_the_best(steps):
    gains, costs = [gain for gain, _ in steps], [cost for _, cost in steps[1:]]

    def worth(taken):
        return np.dot(gains, taken) - np.dot(costs, [a != b for a, b in pairwise(taken)])

    assert worth(viterbi(gains, costs)) == max(map(worth, product([0, 1], repeat=len(gains))))
