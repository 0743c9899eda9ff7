"""Remembers results by the content and settings that they came from."""

import dataclasses
import functools
import hashlib
import json
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, TypeAdapter

from pictale.arrays import Arrays
from pictale.audio import Samples
from pictale.audio.decoding import Decoded, decode_clip
from pictale.io.files import file_digest, replacing
from pictale.records import Clip

T = TypeVar("T")

_VERSION = 3
"""Raise it when what underlies every step changes, such as how audio is decoded."""
_AUDIO, _SPARE_DISK_BYTES = "decoded-by-pictale", 2**32
_CHECKSUM_BYTES = hashlib.sha256().digest_size


@dataclass(frozen=True)
class Cache:
    """A folder of results, each whole or absent: a damaged one is computed again.

    A key is any nest of plain values, arrays and records. A `Path` in it stands for the content of
    that file, so renaming a file recomputes nothing and changing it recomputes what depends on it.
    """

    folder: Path
    run: str = field(default_factory=secrets.token_hex)
    """Decoded audio serves only the run that decoded it."""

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

    def samples(self, clip: Clip) -> Samples:
        """A clip's audio. It is decoded only if this run has not kept it."""
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(self._entry(_AUDIO, (self.run, clip))))
        return self.decode(clip).samples

    def decode(self, clip: Clip) -> Decoded:
        """A clip's audio waits on disk for later steps, room allowing."""
        decoded = decode_clip(clip)
        with suppress(OSError), self._writing(self._entry(_AUDIO, (self.run, clip))) as file:
            if shutil.disk_usage(self.folder).free > decoded.samples.nbytes + _SPARE_DISK_BYTES:
                np.save(file, decoded.samples)
        return decoded

    def drop_audio(self) -> None:
        """With what a killed run left. A run that is still going has only to decode again."""
        shutil.rmtree(self.folder / _AUDIO, ignore_errors=True)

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
            with self._writing(entry) as file:
                file.write(hashlib.sha256(content).digest() + content)
        return content

    @contextmanager
    def _writing(self, entry: Path) -> Iterator[BinaryIO]:
        # Entries are patient data: private to their owner, and never committed. The guards sit on
        # each step's folder too, since the user may have named a folder that holds other things.
        step = entry.parent.parent
        for folder in (self.folder, step, entry.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (step / ".gitignore").exists():
            (step / ".gitignore").write_text("*\n")
        with replacing(entry) as part:
            part.touch(0o600)
            with part.open("wb") as file:
                yield file


def fingerprint(key: object) -> str:
    """A digest that is equal for equal keys."""
    return hashlib.sha256(json.dumps(key, default=_plain, sort_keys=True).encode()).hexdigest()


@functools.cache
def library_versions(*names: str) -> dict[str, str]:
    """Of installed packages, for a key or a report."""
    return {name: version(name) for name in names}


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
