"""Finds a study's files, and names recordings after them."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pictale.errors import InputError
from pictale.io.cells import fold
from pictale.io.sheets import MAX_ROWS

_ON_WINDOWS_DRIVE = re.compile(r"[A-Za-z]:/|//")


@dataclass(frozen=True)
class Locator:
    """Finds the file that a cell names, also if the cell was typed on Windows or a Mac."""

    folder: Path
    _listings: dict[Path, dict[str, list[Path]]] = field(default_factory=dict)

    def find(self, cell: str) -> Path:
        """The file, or where it should be if it is not there."""
        if os.path.exists(self.folder / cell):  # noqa: PTH110 (pathlib raises over a long name)
            return absolute(self.folder / cell)
        text = os.path.expanduser(cell.strip('"').replace("\\", "/"))  # noqa: PTH111 (likewise)
        parts = Path(text).parts
        # The study has moved here from another machine: its own folders are the end of the path.
        starts = range(1, len(parts)) if _ON_WINDOWS_DRIVE.match(text) else [0]
        found = (self._in_any_case(parts[start:]) for start in starts)
        return absolute(next(filter(None, found), self.folder / text))

    def holds(self, cell: str) -> bool:
        return os.path.isfile(self.find(cell))  # noqa: PTH113

    def _in_any_case(self, parts: Sequence[str]) -> Path | None:
        path = self.folder
        for part in parts:
            exact = os.path.exists(path / part)  # noqa: PTH110
            matches = [path / part] if exact else self._listing(path).get(fold(part), [])
            if len(matches) != 1:
                return None
            (path,) = matches
        return path

    def _listing(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            for child in children(folder):
                listing.setdefault(fold(child.name), []).append(child)
        return self._listings[folder]


def absolute(path: Path) -> Path:
    """An absolute path that keeps its own name even if it is a link."""
    return path.parent.resolve() / path.name if ".." in path.parts[:-1] else path.absolute()


def unfinished_mark(take: Path) -> Path:
    """A file that lies beside a take until it is finished, and so outlasts a crash."""
    return take.parent / f".{take.name}.unfinished"


def children(folder: Path) -> list[Path]:
    """What a folder holds, less hidden files and what Office and macOS leave behind."""
    try:
        return sorted(each for each in folder.iterdir() if not _is_clutter(each.name))
    except FileNotFoundError, NotADirectoryError:
        return []
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", folder) from None


def child(folder: Path, *names: str) -> Path | None:
    """The first of these that is in a folder, in any case."""
    try:
        present = {each.name.lower(): each for each in children(folder)}
    except InputError:  # We also look in folders above the user's own.
        return None
    return next((present[name.lower()] for name in names if name.lower() in present), None)


def files_under(folder: Path, endings: Collection[str] | None = None) -> list[Path]:
    """The files in a folder and below it, or those of them with one of the `endings`."""
    found = []
    for path in _walk(folder, set()):
        if endings is None or path.suffix.lower() in endings:
            found.append(path)
        if len(found) > 3 * MAX_ROWS:
            raise InputError(f"holds more than the limit of {3 * MAX_ROWS:,} files", folder)
    return found


def unique_names(paths: Collection[Path]) -> dict[Path, str]:
    """Each file's name without its ending, with as much of its folder as makes it unique."""
    stems = {path: path.with_suffix("") if path.name else path for path in paths}
    shared = Counter(stems.values())
    parts = {path: (stem if shared[stem] == 1 else path).parts for path, stem in stems.items()}
    names: dict[Path, str] = {}
    depth = 0
    while len(names) < len(parts):
        depth += 1
        tails = {path: "/".join(each[-depth:]).lstrip("/") for path, each in parts.items()}
        counts = Counter(tail.casefold() for tail in tails.values())
        for path, tail in tails.items():
            if counts[tail.casefold()] == 1 or depth >= len(parts[path]):
                # An archive from another system can leave bytes in a name that are not text.
                raw = tail.encode(errors="surrogateescape")
                names.setdefault(path, raw.decode(errors="backslashreplace"))
    return names


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    for path in children(folder):
        if not path.is_dir():
            yield path
        elif path.resolve() not in seen:
            yield from _walk(path, seen)


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in {
        "__MACOSX",
        "lost+found",
        "Thumbs.db",
        "desktop.ini",
    }
