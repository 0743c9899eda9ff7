"""Remembers results by the content and settings that they came from."""

import dataclasses
import functools
import hashlib
import json
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, TypeAdapter

from pictale.arrays import Arrays
from pictale.audio import Samples
from pictale.audio.decoding import Decoded, decode_clip
from pictale.io.files import file_digest, replacing
from pictale.records import Clip

_VERSION = 4
"""Raise it when what underlies every step changes, such as how audio is decoded."""
_AUDIO, _SPARE_DISK_BYTES = "decoded-by-pictale", 2**32
_OWNERS, _OUTPUTS, _ENTRY = "owners", "outputs", re.compile("[0-9a-f]{64}")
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
    owner: Clip | None = None
    """The recording that new entries are of, so that it can be forgotten."""

    def of(self, owner: Clip | None) -> Cache:
        return replace(self, owner=owner)

    def value[T](self, step: str, key: object, kind: type[T], compute: Callable[[], T]) -> T:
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

    def note_output(self, folder: Path, owners: Iterable[Clip]) -> None:
        """Remembers where results of these recordings go, by their places alone."""
        path = self._list(_OUTPUTS, fingerprint(str(folder)))
        known = set(_lines(path))
        lines = [json.dumps(str(folder)), *(marks_of(each)[0] for each in owners)]
        if new := [line for line in lines if line not in known]:
            self._append(path, "\n".join(new))

    def outputs_of(self, owners: Iterable[Clip]) -> list[Path]:
        wanted, lists = (
            {marks_of(each)[0] for each in owners},
            map(_lines, (self.folder / _OUTPUTS).glob("*/*")),
        )
        return [Path(json.loads(lines[0])) for lines in lists if not wanted.isdisjoint(lines)]

    def files_of(self, owners: Iterable[Clip]) -> list[Path]:
        """Their entries, and those of no one recording, such as folds, which may hold them too."""
        own = {self._list(_OWNERS, mark) for each in owners for mark in marks_of(each)}
        lists = set((self.folder / _OWNERS).glob("*/*"))
        theirs, others = (
            {line for path in each for line in _lines(path)} for each in (own, lists - own)
        )
        entries = (
            x
            for x in self.folder.glob("*/??/*")
            if _ENTRY.fullmatch(x.name) and x.name[:2] == x.parent.name
        )
        named = (
            (x, x.relative_to(self.folder).as_posix())
            for x in entries
            if x.parts[-3] not in (_OWNERS, _OUTPUTS)
        )
        return [*(x for x, name in named if name in theirs or name not in others), *(own & lists)]

    def _list(self, kind: str, mark: str) -> Path:
        return self.folder / kind / mark[:2] / mark

    def _append(self, path: Path, line: str) -> None:
        self._prepare(path)
        with path.open("a", encoding="ascii") as file:
            file.write(line + "\n")

    def _entry(self, step: str, key: object) -> Path:
        name = fingerprint((_VERSION, key))
        return self.folder / step / name[:2] / name

    def _bytes(self, step: str, key: object, compute: Callable[[], bytes]) -> bytes:
        entry = self._entry(step, key)
        stored = entry.read_bytes() if entry.exists() else b""
        checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum != hashlib.sha256(content).digest():
            content = compute()
            for mark in marks_of(self.owner) if self.owner else ():
                self._append(self._list(_OWNERS, mark), entry.relative_to(self.folder).as_posix())
            with self._writing(entry) as file:
                file.write(hashlib.sha256(content).digest() + content)
        return content

    def _prepare(self, entry: Path) -> None:
        # Entries are patient data: private to their owner, and never committed. The guards sit on
        # each step's folder too, since the user may have named a folder that holds other things.
        step = entry.parent.parent
        for folder in (self.folder, step, entry.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (step / ".gitignore").exists():
            (step / ".gitignore").write_text("*\n")

    @contextmanager
    def _writing(self, entry: Path) -> Iterator[BinaryIO]:
        self._prepare(entry)
        with replacing(entry) as part:
            part.touch(0o600)
            with part.open("wb") as file:
                yield file


def marks_of(clip: Clip) -> list[str]:
    """By its place and by its content, since a file may be edited or moved."""
    names = [
        str(clip.path),
        *([clip.path] if os.access(clip.path, os.R_OK) and clip.path.is_file() else []),
    ]
    return [fingerprint((name, clip.start, clip.end)) for name in names]


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="ascii", errors="replace").splitlines() if path.exists() else []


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
