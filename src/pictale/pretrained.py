"""Finds a pretrained model by hub name or folder, and keeps it loaded."""

import functools
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

from pictale.cache import fingerprint
from pictale.errors import ModelUnavailableError, first_line

P = ParamSpec("P")
T = TypeVar("T")

_SETTINGS_FILES = ["*.json", "*.txt", "*.model"]
_WEIGHTS_FILES = ("model*.safetensors", "pytorch_model*.bin", "model.bin")
"""In order of preference. The last is a Whisper that is already converted to CTranslate2."""

_loading = threading.RLock()


@dataclass(frozen=True)
class Pretrained:
    """A model on this machine. It is the same model wherever it lies, if its revision is."""

    name: str = field(compare=False)
    folder: Path = field(compare=False)
    revision: str
    """The hub's commit, or the digest of a folder's files."""

    @property
    def pinned(self) -> str:
        """A name that will find these very weights again."""
        return f"{self.name}@{self.revision}"


class LoadedOnce(Generic[P, T]):
    """Remembers what `load` returns, and lets one thread at a time load a model."""

    def __init__(self, load: Callable[P, T]) -> None:
        self._remembered: Any = functools.cache(load)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        with _loading:
            loaded: T = self._remembered(*args, **kwargs)
        return loaded

    def forget(self) -> bool:
        """Returns whether there was anything to forget."""
        count: int = self._remembered.cache_info().currsize
        self._remembered.cache_clear()
        return count > 0


def fetch(name: str) -> Pretrained:
    """The model called `name` or `name@revision`, downloaded only if it is not here yet."""
    source, _, revision = (name, "", "") if Path(name).is_dir() else name.rpartition("@")
    source, revision = (source, revision) if source else (name, "")
    if Path(source).is_dir():
        return _from_folder(Path(source).resolve(), revision)
    return _from_hub(source, revision or None)


def _from_folder(folder: Path, revision: str) -> Pretrained:
    if not _is_whole(folder):
        raise ModelUnavailableError(f"{folder} holds no model: it needs config.json and weights")
    patterns = (*_SETTINGS_FILES, *_WEIGHTS_FILES)
    found = fingerprint({file.name: file for each in patterns for file in folder.glob(each)})[:40]
    if revision and revision != found:
        raise ModelUnavailableError(f"the model in {folder} is no longer the one that was pinned")
    return Pretrained(str(folder), folder, found)


@LoadedOnce
def _from_hub(name: str, revision: str | None) -> Pretrained:
    try:
        folder = _downloaded(name, revision) or _download(name, revision)
    except Exception as error:  # The hub's errors and its HTTP client's share no other base.
        answer = getattr(error.__cause__ or error, "response", None)
        cause = first_line(error) if answer is None else f"the hub answered {answer.status_code}"
        raise ModelUnavailableError(
            f"the model {name} could not be downloaded ({cause})",
            f"Check its name and the network. Or run `hf download {name} --local-dir FOLDER` on "
            "another machine, and give that folder in place of the name: with --asr for Whisper, "
            "or in a recipe for an encoder.",
        ) from error
    return Pretrained(name, folder, folder.name)


def _downloaded(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json", revision=revision)
    folder = Path(config).parent if isinstance(config, str) else None
    return folder if folder and _is_whole(folder) else None


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    # The weights come last, so that their presence shows that the download finished.
    for patterns in (_SETTINGS_FILES, *_WEIGHTS_FILES):
        folder = Path(
            snapshot_download(
                name, revision=revision, allow_patterns=patterns, ignore_patterns=["*/*", "*fp32*"]
            )
        )
        if patterns in _WEIGHTS_FILES and _is_whole(folder):
            return folder
    raise FileNotFoundError("it has no weights that pictale can read")


def _is_whole(folder: Path) -> bool:
    has_weights = any(any(folder.glob(pattern)) for pattern in _WEIGHTS_FILES)
    return has_weights and (folder / "config.json").exists()
