"""The reports on the whole study: what they compare, and whether they are still true of it."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from pictale.corpora.classes import Classes, choose_classes
from pictale.errors import InputError
from pictale.io.files import replacing
from pictale.io.outputs import Output
from pictale.records import Corpus
from pictale.runtime.progress import Progress
from pictale.web.folder import StudyFolder, files_of

Kind = Literal["evaluation", "comparison"]
COMMANDS: dict[Kind, str] = {"evaluation": "evaluate", "comparison": "compare"}
ADJUSTABLE = ("age", "sex", "education")


class Groups(BaseModel):
    """What staff have chosen. The study remembers it."""

    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    covariates: tuple[str, ...] = ()

    @classmethod
    def of(cls, folder: StudyFolder, corpus: Corpus, usual: Classes) -> Self:
        """Without a label that the study has lost. Until they choose, the `usual` ones count."""
        labels = {each.label for each in corpus.recordings}
        try:
            chosen = cls.model_validate_json(folder.groups.read_bytes())
        except FileNotFoundError, ValidationError:
            with suppress(InputError):
                usual = choose_classes(corpus, usual.positive, usual.negative)
            chosen = cls(**vars(usual.as_in(corpus)))
        return cls(
            positive=tuple(x for x in chosen.positive if x in labels),
            negative=tuple(x for x in chosen.negative if x in labels),
            covariates=tuple(x for x in chosen.covariates if x in adjustable(corpus)),
        )

    def save(self, folder: StudyFolder) -> None:
        with replacing(folder.groups) as part:
            part.write_text(self.model_dump_json(), encoding="utf-8")


def adjustable(corpus: Corpus) -> list[str]:
    return [
        x for x in ADJUSTABLE if any(getattr(each, x) is not None for each in corpus.recordings)
    ]


@dataclass(frozen=True)
class Report:
    folder: StudyFolder
    kind: Kind

    @property
    def page(self) -> Path:
        return self.folder.root / self.kind / "report.html"

    def state(self, corpus: Corpus) -> Literal["none", "current", "outdated"]:
        if not self.page.exists():
            return "none"
        sources = (self.folder.manifest, self.folder.groups, *files_of(corpus.recordings))
        latest = max(path.stat().st_mtime_ns for path in sources if path.exists())
        return "outdated" if latest > self.page.stat().st_mtime_ns else "current"

    def file(self, name: str) -> Path:
        """The page, or a file that it links to."""
        if name not in self._written:
            raise InputError("The report has no such file")
        return self.folder.own(self.page.parent / name)

    @contextmanager
    def making(self, progress: Progress) -> Iterator[Path]:
        """Its folder, in which no edited file is in the way."""
        place, began = self.folder.own(self.page.parent), time.time_ns()
        for name in filter(Output(place, COMMANDS[self.kind]).has_changed, self._written):
            path = place / name
            kept = path.rename(
                path.with_stem(f"{path.stem} (edited {time.strftime('%Y-%m-%d %H.%M.%S')})")
            )
            progress.note(f"{name} had been edited, and is kept as {self.folder.cell(kept)}")
        yield place
        os.utime(self.page, ns=(began, began))  # It knows nothing of a change made meanwhile.

    @property
    def _written(self) -> list[str]:
        return Output.written(self.page.parent).get(COMMANDS[self.kind], [])
