"""Remembers results by the content and settings that they came from."""

import dataclasses
import functools
import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, TypeAdapter

from pictale.errors import RecordingError
from pictale.replacing import replacing

T = TypeVar("T")
Arrays = dict[str, NDArray[Any]]

_VERSION = 2
"""Raise it when what underlies every step changes, such as how audio is decoded."""
_CHECKSUM_BYTES = hashlib.sha256().digest_size


@dataclass(frozen=True)
class Cache:
    """A folder of results, each whole or absent: a damaged one is computed again.

    A key is any nest of plain values, arrays and records. A `Path` in it stands for the content of
    that file, so renaming a file recomputes nothing and changing it recomputes what depends on it.
    """

    folder: Path

    def value(self, step: str, key: object, kind: type[T], compute: Callable[[], T]) -> T:
        """The record that `compute` gives, which runs only if `key` is new to `step`."""
        adapter = _adapter(kind)
        stored = self._bytes(step, key, lambda: adapter.dump_json(compute()))
        record: T = adapter.validate_json(stored)
        return record

    def arrays(self, step: str, key: object, compute: Callable[[], Arrays]) -> Arrays:
        """As `value`, for named arrays."""

        def serialised() -> bytes:
            contiguous = {name: np.ascontiguousarray(array) for name, array in compute().items()}
            return safetensors.numpy.save(contiguous)

        return safetensors.numpy.load(self._bytes(step, key, serialised))

    def holds(self, step: str, key: object) -> bool:
        return self._entry(step, key).exists()

    def _entry(self, step: str, key: object) -> Path:
        name = fingerprint((_VERSION, key))
        return self.folder / step / name[:2] / name

    def _bytes(self, step: str, key: object, compute: Callable[[], bytes]) -> bytes:
        entry = self._entry(step, key)
        stored = entry.read_bytes() if entry.exists() else b""
        checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum != hashlib.sha256(content).digest():
            content = compute()
            self._write(entry, hashlib.sha256(content).digest() + content)
        return content

    def _write(self, entry: Path, content: bytes) -> None:
        # Entries are patient data: private to their owner, and never committed. The guards sit on
        # each step's folder too, since the user may have named a folder that holds other things.
        step = entry.parent.parent
        for folder in (self.folder, step, entry.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (step / ".gitignore").exists():
            (step / ".gitignore").write_text("*\n")
        with replacing(entry) as part:
            part.touch(0o600)
            part.write_bytes(content)


def fingerprint(key: object) -> str:
    """A digest that is equal for equal keys."""
    return hashlib.sha256(json.dumps(key, default=_plain, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    """The digest of a file's content, read once for as long as the file stays as it is."""
    try:
        status = path.stat()
        return _digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except FileNotFoundError:
        raise RecordingError(f"{path} does not exist") from None
    except OSError as error:
        raise RecordingError(f"{path} cannot be read: {error.strerror}") from None


@functools.lru_cache(maxsize=2**17)
def _digest(path: Path, *_state: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _plain(value: object) -> object:
    if isinstance(value, Path):
        return file_digest(value)
    if isinstance(value, np.ndarray):
        return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    if isinstance(value, BaseModel):
        return dict(value)
    if dataclasses.is_dataclass(value):
        compared = (field.name for field in dataclasses.fields(value) if field.compare)
        return {name: getattr(value, name) for name in compared}
    raise TypeError(f"{type(value).__name__} cannot be part of a cache key")


_adapter: Callable[[type], TypeAdapter[Any]] = functools.cache(TypeAdapter)
