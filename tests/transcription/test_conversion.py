import json
import shutil

import mockups
import pytest
import transformers

import pictale
from pictale.errors import InputError
from pictale.runtime.pretrained import fetch
from pictale.runtime.progress import Progress
from pictale.transcription import conversion
from pictale.transcription.conversion import converted

pytestmark = pytest.mark.slow

TINY, SPEECH = "openai/whisper-tiny", mockups.DEMO / "audio" / "en01-1.ogg"


class Notes(Progress, list):
    note = list.append


def test_a_model_is_converted_once_and_a_converted_one_is_used_as_it_is(tmp_path, monkeypatch):
    monkeypatch.setattr(conversion, "user_cache_path", lambda name: tmp_path)
    notes = Notes()
    folder = converted(fetch("openai/whisper-tiny"), notes)
    assert list(folder.parent.iterdir()) == [folder]
    assert converted(fetch("openai/whisper-tiny"), notes) == folder
    assert converted(fetch(str(folder)), notes) == folder
    assert len(notes) == 1


@pytest.mark.parametrize(
    ("kind", "message"), [("bert", "is not a Whisper"), ("whisper", "could not be converted")]
)
def test_another_kind_of_model_or_a_damaged_one_is_refused(tmp_path, monkeypatch, kind, message):
    monkeypatch.setattr(conversion, "user_cache_path", lambda name: tmp_path / "cache")
    shutil.copy(fetch(TINY).folder / "tokenizer.json", tmp_path)
    (tmp_path / "config.json").write_text(f'{{"model_type": "{kind}"}}')
    (tmp_path / "model.safetensors").write_bytes(b"damaged")
    with pytest.raises(InputError, match=message):
        converted(fetch(str(tmp_path)), Progress())
    assert not list(tmp_path.glob("cache/*/*"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A copy of a real Whisper, for a test to change."""
    monkeypatch.setattr(conversion, "user_cache_path", lambda name: tmp_path / "cache")
    return shutil.copytree(fetch(TINY).folder, tmp_path / "whisper")


def transcript(model, **options):
    return pictale.transcribe(SPEECH, asr=str(model), **options).transcripts[SPEECH.stem]


def test_a_whisper_without_its_tokenizer_is_refused_and_leaves_no_conversion(folder, tmp_path):
    model = transformers.WhisperForConditionalGeneration.from_pretrained(folder)
    model.save_pretrained(tmp_path / "bare")
    with pytest.raises(InputError, match="lacks its tokenizer"):
        transcript(tmp_path / "bare")
    assert not list(tmp_path.glob("cache/*/*"))


def test_a_whisper_without_its_generation_config_transcribes(folder):
    (folder / "generation_config.json").unlink()
    ours, usual = transcript(folder), transcript(TINY)
    assert (ours.language, ours.text.split()[:5]) == ("en", usual.text.split()[:5])


def test_a_distilled_whisper_with_its_teachers_alignment_heads_transcribes(folder):
    settings = transformers.GenerationConfig.from_pretrained(folder)
    settings.alignment_heads = [[7, 0], [25, 6]]
    settings.save_pretrained(folder)
    assert transcript(folder).text.split()[:5] == transcript(TINY).text.split()[:5]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"alignment_heads": [[25, 6]]}, "alignment heads"), ({"lang_ids": []}, "lists no languages")],
)
def test_someone_elses_faulty_conversion_is_refused(folder, tmp_path, change, message):
    theirs = shutil.copytree(converted(fetch(str(folder)), Progress()), tmp_path / "theirs")
    config = json.loads((theirs / "config.json").read_text())
    (theirs / "config.json").write_text(json.dumps(config | change))
    with pytest.raises(InputError, match=message):
        transcript(theirs)


def test_an_english_only_whisper_must_be_told_that_the_speech_is_english():
    with pytest.raises(InputError, match=r"only English.*--language en"):
        transcript(f"{TINY}.en")
    assert len(transcript(f"{TINY}.en", language="en").words) > 10
