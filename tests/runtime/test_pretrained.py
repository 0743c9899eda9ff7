from pathlib import Path

import huggingface_hub.constants
import pytest
from huggingface_hub import snapshot_download

from pictale.errors import ModelUnavailableError
from pictale.runtime import pretrained
from pictale.runtime.pretrained import fetch


@pytest.mark.slow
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


def test_one_shard_of_several_is_no_model(tmp_path):
    for name in ("config.json", "model.safetensors.index.json", "model-00001-of-00002.safetensors"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(ModelUnavailableError, match="all of its weights"):
        fetch(str(tmp_path))
    (tmp_path / "model-00002-of-00002.safetensors").write_text("{}")
    assert fetch(str(tmp_path)).folder == tmp_path


@pytest.mark.slow
def test_a_hub_cache_that_another_program_half_filled_is_completed(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    name = "openai/whisper-tiny"
    whole = snapshot_download(name, allow_patterns=["config.json", "model.safetensors"])
    assert not (Path(whole) / "tokenizer.json").exists()
    pretrained._from_hub.forget()
    try:
        assert len(fetch(name).tokenizer()) > 50_000
    finally:
        pretrained._from_hub.forget()
