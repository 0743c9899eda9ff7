"""Finds a pretrained model by hub name or folder, and keeps it loaded."""

import functools
import json
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pictale.errors import ModelUnavailableError, first_line
from pictale.runtime.cache import fingerprint

_SETTINGS_FILES = ["*.json", "*.txt", "*.model"]
_WEIGHTS_FILES = ("model*.safetensors", "pytorch_model*.bin", "model.bin")
"""In order of preference. The last is a Whisper that is already converted to CTranslate2."""

_SHARD = re.compile(r"(.*)-\d+-of-(\d+)(\.\w+)")
_VOCABULARY_FILES = ("tokenizer.json", "vocab.txt", "merges.txt", "*.model")
_HUB_NAME = re.compile(r"\w[\w.-]*(/[\w.-]+)?")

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

    def config(self) -> dict[str, Any]:
        return _config(self.folder)

    def tokenizer(self) -> Any:
        """Without its files, transformers would give one with no words in it, and no error."""
        from transformers import AutoTokenizer

        lacks = "lacks its tokenizer"
        advice = "Copy tokenizer.json and tokenizer_config.json into it from the original model"
        try:
            tokenizer = AutoTokenizer.from_pretrained(self.folder, trust_remote_code=False)
        except Exception as error:  # Each kind of tokenizer fails in a way of its own.
            raise ModelUnavailableError(
                f"{lacks} ({first_line(error)}). {advice}", self.name
            ) from None
        if len(tokenizer) < _config(self.folder).get("vocab_size", 0) / 2:
            raise ModelUnavailableError(f"{lacks} in {self.folder}. {advice}", self.name)
        return tokenizer


class LoadedOnce[**P, T]:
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


def public_name(name: str) -> str:
    """A model's name for a page that may be sent on: of a folder, only its last part."""
    source = name.rpartition("@")[0] or name
    is_on_hub = _HUB_NAME.fullmatch(source) and not Path(source).is_dir()
    return name if is_on_hub else Path(name).name


def plain_name(name: str) -> str:
    """As `public_name`, without a revision."""
    return public_name(fetch(name).name)


def _from_folder(folder: Path, revision: str) -> Pretrained:
    if not _has_weights(folder):
        cause = "holds no whole model: it needs config.json and all of its weights"
        raise ModelUnavailableError(cause, folder)
    patterns = (*_SETTINGS_FILES, *_WEIGHTS_FILES)
    found = fingerprint({file.name: file for each in patterns for file in folder.glob(each)})[:40]
    if revision and revision != found:
        raise ModelUnavailableError("no longer holds the model that was pinned", folder)
    return Pretrained(str(folder), folder, found)


@LoadedOnce
def _from_hub(name: str, revision: str | None) -> Pretrained:
    folder = None
    try:
        folder = _downloaded(name, revision)
        if not (folder and _has_weights(folder) and _has_settings(folder)):
            # Another program may have fetched only the files that it needed.
            folder = _download(name, folder.name if folder else revision)
    except Exception as error:  # The hub's errors and its HTTP client's share no other base.
        # Offline, the weights may be all that is needed. Whoever needs more will say so.
        if not (folder and _has_weights(folder)):
            raise _not_downloaded(name, error) from error
    return Pretrained(name, folder, folder.name)


def _not_downloaded(name: str, error: Exception) -> ModelUnavailableError:
    answer = getattr(error.__cause__ or error, "response", None)
    cause = first_line(error) if answer is None else f"the hub answered {answer.status_code}"
    return ModelUnavailableError(
        f"could not be downloaded ({cause}). Check its name and the network. Or "
        f"run `hf download {name} --local-dir FOLDER` on another machine, and give that folder in "
        "place of the name: with --asr for Whisper, or in a recipe for an encoder.",
        name,
    )


def _downloaded(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json", revision=revision)
    return Path(config).parent if isinstance(config, str) else None


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    for patterns in (_SETTINGS_FILES, *_WEIGHTS_FILES):
        folder = Path(
            snapshot_download(
                name, revision=revision, allow_patterns=patterns, ignore_patterns=["*/*", "*fp32*"]
            )
        )
        if _has_weights(folder):
            return folder
    raise FileNotFoundError("it has no weights that pictale can read")


def _has_weights(folder: Path) -> bool:
    """Whether it has config.json, and weights in one file or in all of their shards."""

    def is_whole(file: Path) -> bool:
        if not (shard := _SHARD.fullmatch(file.name)):
            return True
        stem, count, ending = shard.groups()
        found = sum(each.exists() for each in folder.glob(f"{stem}-*-of-{count}{ending}"))
        return found == int(count) and (folder / f"{stem}{ending}.index.json").exists()

    files = (file for pattern in _WEIGHTS_FILES for file in folder.glob(pattern) if file.exists())
    return (folder / "config.json").exists() and any(map(is_whole, files))


def _has_settings(folder: Path) -> bool:
    """Whether a model that reads or writes text has the files that go with that."""
    config = _config(folder)
    if "vocab_size" not in config or "conv_dim" in config:  # A ResNet, or the wav2vec 2.0 family.
        return True
    needed = ["tokenizer_config.json"]
    needed += ["generation_config.json"] if config.get("model_type") == "whisper" else []
    has_words = any(any(folder.glob(pattern)) for pattern in _VOCABULARY_FILES)
    return has_words and all((folder / name).exists() for name in needed)


def _config(folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
    return config
