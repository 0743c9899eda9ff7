import pytest

from pictale.errors import ModelUnavailableError
from pictale.pretrained import fetch


def test_a_pinned_name_finds_the_same_weights():
    model = fetch("openai/whisper-tiny")
    assert len(model.revision) == 40
    assert fetch(model.pinned).folder == model.folder


def test_a_model_that_cannot_be_downloaded_is_named_with_a_way_out():
    with pytest.raises(ModelUnavailableError, match=r"no such model .* FOLDER"):
        fetch("no such model")


def test_a_pinned_folder_must_keep_its_content(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "model.safetensors").write_text("one")
    pinned = fetch(str(tmp_path)).pinned
    assert fetch(pinned).folder == tmp_path
    (tmp_path / "model.safetensors").write_text("other")
    with pytest.raises(ModelUnavailableError, match="no longer"):
        fetch(pinned)
