"""Writes results so that nothing is lost: no mixed folder, and no one else's file touched."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from filelock import FileLock

from pictale.errors import InputError, PictaleError
from pictale.io.files import delete, file_digest
from pictale.options import PathLike

_LEDGER, _LOCK, _STAGE = ".pictale.json", ".pictale.lock", ".pictale.part"
_SOURCES = "sources"

Ledger = dict[str, dict[str, list[str]]]
"""By command and file name, the digests of what pictale wrote. Under `_SOURCES`, marks."""


@dataclass(frozen=True)
class Output:
    """The files that one command keeps in one folder."""

    folder: Path
    command: str
    accumulates: bool = False
    """Whether files from earlier runs stay, as transcripts do. If not, a run replaces them."""
    sources: Mapping[str, list[str]] = field(default_factory=dict)
    """By file name without its ending, the marks of what it is made from.

    Files whose source shares no mark with the new one are of something else, and are kept.
    """

    @classmethod
    def of(cls, out: PathLike | None, command: str, *names: str) -> Self | None:
        """The folder `out`, if there is one, with these files reserved."""
        return cls(Path(out), command).reserve(*names) if out else None

    def reserve(self, *names: str) -> Self:
        """Fail before the work is done if these files, or the last run's, could not be written."""
        try:
            last = () if self.accumulates else self._ledger().get(self.command, ())
            self._check(dict.fromkeys([*names, *filter(self.has_changed, last)]))
            nearest = next(each for each in (self.folder, *self.folder.parents) if each.exists())
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            raise InputError(f"cannot write to {self.folder}: {error.strerror}") from None
        return self

    def publish(self, files: Mapping[str, bytes | str]) -> None:
        """Write the files. The last goes first and comes last, so it vouches for the rest."""
        contents = {name: x.encode() if isinstance(x, str) else x for name, x in files.items()}
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
        try:
            with self._stage() as stage:
                self._check(digests)
                for number, content in enumerate(contents.values()):
                    (stage / str(number)).write_bytes(content)
                self._swap(stage, digests)
        except OSError as error:
            raise PictaleError(f"cannot write to {self.folder}: {error.strerror}") from None

    def has_changed(self, name: str) -> bool:
        """Whether a file that this command is known to have written is now another."""
        written = self._ledger().get(self.command, {}).get(name, [])
        return bool(written) and self._digest(name) not in (None, *written)

    @staticmethod
    def written(folder: Path) -> dict[str, list[str]]:
        """By command, the files that pictale has written into a folder."""
        ledger = Output(folder, "")._ledger()
        is_inside = Output(folder, "")._is_inside
        return {x: list(filter(is_inside, own)) for x, own in ledger.items() if x != _SOURCES}

    @staticmethod
    def folders_under(root: Path) -> list[Path]:
        return [path.parent for path in root.rglob(_LEDGER)]

    def amend(self, files: Mapping[str, bytes | None], stems: Container[str]) -> None:
        """Rewrite some files, or with None delete them, and forget the sources of these `stems`."""
        with self._stage() as stage:
            ledger = self._ledger()
            own = ledger.get(self.command, {})
            for name, content in files.items():
                was_intact = not self.has_changed(name)
                if content is None:
                    own.pop(name, None)
                    delete(self.folder / name, self.folder)
                else:
                    (stage / "0").write_bytes(content)
                    (stage / "0").replace(self.folder / name)
                    own[name] = [hashlib.sha256(content).hexdigest()] if was_intact else own[name]
            sources = {stem: x for stem, x in ledger.pop(_SOURCES, {}).items() if stem not in stems}
            self._record(stage, ledger | ({_SOURCES: sources} if sources else {}), own)

    @contextmanager
    def _stage(self) -> Iterator[Path]:
        self.folder.mkdir(parents=True, exist_ok=True)
        stage = self.folder / _STAGE
        with FileLock(self.folder / _LOCK):
            stage.mkdir(exist_ok=True)
            try:
                yield stage
            finally:
                shutil.rmtree(stage)

    def _swap(self, stage: Path, digests: Mapping[str, str]) -> None:
        ledger = self._ledger()
        if self.sources:
            ledger[_SOURCES] = {**ledger.get(_SOURCES, {}), **self.sources}
        old = ledger.get(self.command, {})
        new = {name: [digest] for name, digest in digests.items()}
        # Until the swap ends, the ledger claims both, so a run after a kill may replace either.
        self._record(stage, ledger, old | {name: old.get(name, []) + new[name] for name in new})
        shared = {
            name for command, own in ledger.items() if command != self.command for name in own
        }
        for name in [] if self.accumulates else reversed(old):
            if name not in shared and self._digest(name) in old[name]:
                delete(self.folder / name, self.folder)
        for number, name in enumerate(digests):
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / str(number)).replace(self.folder / name)
        self._record(stage, ledger, old | new if self.accumulates else new)

    def _check(self, digests: Mapping[str, str | None]) -> None:
        ledger = self._ledger()
        if "train" in (commands := {*ledger, self.command}) and len(commands) > 1:
            raise InputError(
                f"{self.folder} cannot hold both a model and results, since a model's folder is "
                "shared and must name no participant: choose another --out"
            )
        own = ledger.get(self.command, {})
        for name in own:
            stem = name.rpartition(".")[0]
            old, new = ledger.get(_SOURCES, {}).get(stem), self.sources.get(stem)
            if old and new and set(old).isdisjoint(new) and (self.folder / name).exists():
                raise InputError(
                    f"{self.folder / name} is of another recording with the same name, and is "
                    "kept: choose another --out, or give both in one call"
                )
        for name, digest in digests.items():
            path = self.folder / name
            if not self._is_inside(name):
                raise InputError(f"would lie outside {self.folder}", path)
            is_free = not path.exists() or (path.is_file() and not path.stat().st_size)
            if not is_free and self._digest(name) not in filter(None, (digest, *own.get(name, ()))):
                whose = "has been edited" if name in own else f"was not written by {self.command}"
                raise InputError(f"{whose}, and is kept: move it, or choose another --out", path)

    def _is_inside(self, name: str) -> bool:
        return (self.folder / name).resolve().is_relative_to(self.folder.resolve())

    def _digest(self, name: str) -> str | None:
        path = self.folder / name
        return file_digest(path) if path.is_file() and self._is_inside(name) else None

    def _ledger(self) -> Ledger:
        try:
            ledger: Ledger = json.loads((self.folder / _LEDGER).read_bytes())
        except FileNotFoundError, ValueError:
            return {}
        return ledger

    def _record(self, stage: Path, ledger: Ledger, own: dict[str, list[str]]) -> None:
        (stage / _LEDGER).write_text(json.dumps(ledger | {self.command: own}, indent=1))
        (stage / _LEDGER).replace(self.folder / _LEDGER)
