import pytest

from pictale.errors import InputError
from pictale.pretrained import fetch
from pictale.progress import Progress
from pictale.transcription import conversion
from pictale.transcription.conversion import converted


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
    (tmp_path / "config.json").write_text(f'{{"model_type": "{kind}"}}')
    (tmp_path / "model.safetensors").write_bytes(b"damaged")
    with pytest.raises(InputError, match=message):
        converted(fetch(str(tmp_path)), Progress())
    assert not list(tmp_path.glob("cache/*/*"))
