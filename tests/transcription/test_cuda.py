import pytest

from pictale.errors import InputError
from pictale.transcription import cuda


def test_a_missing_library_is_named_and_auto_goes_on_without_it(monkeypatch):
    monkeypatch.setattr(cuda, "_has_gpu", lambda: True)
    monkeypatch.setattr(cuda, "_library", lambda name: None)
    assert not cuda.is_chosen("auto")
    assert "nvidia-cublas-cu12" in cuda.why_unused("auto")
    with pytest.raises(InputError, match=r"cublas.*12"):
        cuda.is_chosen("cuda")


def test_without_a_gpu_only_asking_for_one_is_an_error(monkeypatch):
    monkeypatch.setattr(cuda, "_library", lambda name: None)
    assert (cuda.is_chosen("auto"), cuda.why_unused("auto")) == (False, None)
    with pytest.raises(InputError, match="No CUDA GPU"):
        cuda.is_chosen("cuda")
