"""A study as a plain folder: its manifest, and where the page keeps what it makes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pictale import audio
from pictale.corpora.editing import Draft, editing
from pictale.corpora.files import files_under
from pictale.corpora.headers import KNOWN, under_usual_names
from pictale.corpora.inputs import read_inputs
from pictale.corpora.reading import corpus_of, manifest_in, survey
from pictale.errors import InputError, PictaleError
from pictale.io.files import file_name
from pictale.io.results import to_csv
from pictale.io.sheets import read_sheet
from pictale.records import CORRECTED, Corpus, Recording
from pictale.runtime.cache import fingerprint

_NEW_COLUMNS = ("path", "transcript", "participant", "visit", "label", "picture", "language")


class ConflictError(PictaleError):
    """Someone else has changed what a request would overwrite."""


def key_of(recording: Recording) -> str:
    """Stands for a recording in addresses, since its name may give the diagnosis away."""
    return fingerprint(recording.name)[:16]


def files_of(recordings: Iterable[Recording]) -> Iterator[Path]:
    return (
        path for x in recordings for path in (x.audio and x.audio.path, x.transcript_file) if path
    )


def stamp(paths: Iterable[Path], *more: object) -> str:
    """Changes whenever one of the files does."""
    states = [(path.stat().st_mtime_ns, path.stat().st_size) for path in paths if path.exists()]
    return fingerprint([states, *more])[:16]


@dataclass(frozen=True)
class StudyFolder:
    root: Path

    @classmethod
    def at(cls, path: Path) -> Self:
        if path.exists() and not path.is_dir():
            raise InputError("is a file: give the study's folder", path)
        return cls(path.resolve())

    @property
    def manifest(self) -> Path:
        return manifest_in(self.root) or self.root / "manifest.csv"

    @property
    def transcripts(self) -> Path:
        return self.root / "transcripts"

    @property
    def groups(self) -> Path:
        return self.root / ".pictale-groups.json"

    @property
    def identity(self) -> str:
        """The same at every start, and for no other study."""
        return fingerprint(str(self.root))[:16]

    def create(self) -> None:
        """Give the folder a manifest if it has none, with any audio that it holds already."""
        if self.manifest.exists():
            return
        self.root.mkdir(parents=True, exist_ok=True)
        if known := survey(self.root):
            raise InputError(
                f"{self.root} is laid out as {known.layout}, and a new manifest would hide that: "
                "give a folder with a manifest, or a new one"
            )
        found = read_inputs([self.root]).recordings if files_under(self.root, audio.ENDINGS) else ()
        files = ((each.audio.path if each.audio else None, each.transcript_file) for each in found)
        blanks = [None] * (len(_NEW_COLUMNS) - 2)
        rows = ([*(self.cell(x) if x else None for x in pair), *blanks] for pair in files)
        # Without the byte-order mark, Excel garbles names that are not ASCII.
        self.manifest.write_bytes(to_csv(_NEW_COLUMNS, rows).encode("utf-8-sig"))

    def corpus(self) -> Corpus:
        return corpus_of(under_usual_names(read_sheet(self.manifest, KNOWN)))

    def recording(self, key: str) -> Recording:
        for each in self.corpus().recordings:
            if key_of(each) == key:
                return each
        raise ConflictError("This recording is no longer in the manifest")

    @contextmanager
    def editing(self) -> Iterator[Draft]:
        """A change that would spoil the study is refused."""
        with editing(self.manifest) as draft:
            yield draft
            draft.checked()

    def automatic(self, recording: Recording) -> Path:
        return self.transcripts / f"{file_name(recording.name)}.json"

    def corrected(self, recording: Recording) -> Path:
        return self.transcripts / f"{file_name(recording.name)}{CORRECTED}"

    def transcript(self, recording: Recording) -> Path | None:
        """The best that a recording has."""
        automatic = self.automatic(recording)
        return recording.transcript_file or (automatic if automatic.is_file() else None)

    def cell(self, path: Path) -> str:
        """How the manifest names a file of the study."""
        return path.relative_to(self.root).as_posix()

    def holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.root)

    def own(self, path: Path) -> Path:
        """The path, if it is in the study. The page shows and writes nothing else."""
        if not self.holds(path):
            raise InputError("This file lies outside the study's folder: copy it in to use it here")
        return path
