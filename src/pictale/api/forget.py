"""`forget`: removes a participant who has withdrawn from the study, the cache and the results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pictale.corpora.editing import editing, why_read_only
from pictale.corpora.reading import survey
from pictale.corpora.withdrawal import Withdrawal
from pictale.errors import InputError, PictaleError, counted
from pictale.io.files import delete, file_name
from pictale.io.outputs import Output
from pictale.io.results import Cell, Tabular
from pictale.options import PathLike
from pictale.records import Clip
from pictale.report.erasure import erasures, rows_of
from pictale.runtime.executor import Executor

_AGAIN = {
    "train": "is a model that learnt from them: delete it, and train again",
    **{
        x: f"has figures that include them: run {x} again"
        for x in ("evaluate", "ablate", "compare")
    },
}


@dataclass(frozen=True)
class Trace:
    path: Path
    what: str


@dataclass(frozen=True, repr=False)
class Forgetting(Tabular):
    """As a table, it has a row for each file or folder."""

    participant: str
    removed: tuple[Trace, ...]
    """What goes or, once `done`, went."""
    remaining: tuple[Trace, ...]
    """What you must see to yourself."""
    done: bool = False

    @property
    def gist(self) -> str:
        state = "forgotten" if self.done else "not yet forgotten"
        return f"{self.participant} is {state}. Left to you: {len(self.remaining)}"

    def table_rows(self) -> Iterator[dict[str, Cell]]:
        for by, traces in (("pictale", self.removed), ("you", self.remaining)):
            for each in traces:
                yield {"path": str(each.path), "what": each.what, "by": by}


def forget(
    study: PathLike,
    participant: str,
    *,
    yes: bool = False,
    outputs: Sequence[PathLike] = (),
    cache: PathLike | None = None,
) -> Forgetting:
    """List all that is kept of a participant and, with `yes`, delete it for good.

    Results are found through the cache and in the study's folder. `outputs` names any others.
    """
    if (corpus := survey(Path(study), ("participant",))) is None:
        raise InputError("holds no manifest.csv, and is no known corpus", study)
    given = [Path(x).resolve() for x in ([outputs] if isinstance(outputs, str | Path) else outputs)]
    if strange := [folder for folder in given if not Output.written(folder)]:
        raise InputError("holds no results of pictale", strange[0])
    gone = [x for folder in given for x in rows_of(folder, str(participant))]
    who, store = Withdrawal.of(corpus, str(participant), gone), Executor.of({"cache": cache}).cache
    sources = [
        *filter(None, (x.source for x in who.rows)),
        *map(Clip, who.files),
        *corpus.places(who.rows),
    ]
    folders = dict.fromkeys([*given, *store.outputs_of(sources), *Output.folders_under(who.folder)])
    written = {
        (folder, x): names for folder in folders for x, names in Output.written(folder).items()
    }
    changes = {key: erasures(*key, names, who.person, who.names) for key, names in written.items()}
    entries, is_editable = (
        store.files_of(sources),
        corpus.layout == "manifest" and not why_read_only(corpus.source),
    )
    is_listed = any(each.row for each in who.rows) or corpus.layout != "manifest"
    rows = Trace(corpus.source, f"their {counted(len(who.rows), 'row')}")
    removed = [
        *[rows] * (is_editable and is_listed),
        *(Trace(path, "the file") for path in who.files),
        *(
            Trace(folder / x, "the file" if rest is None else "their rows")
            for (folder, _), own in changes.items()
            for x, rest in own.items()
            if folder / x not in who.files
        ),
        *[Trace(store.folder, f"{counted(len(entries), 'cached file')}: theirs, and all folds")]
        * bool(entries),
    ]
    handled = {
        corpus.source,
        *who.files,
        *(folder / x for (folder, _), names in written.items() for x in names),
    }
    remaining = [
        *[replace(rows, what=f"cannot be edited safely: delete {rows.what}")]
        * (is_listed and not is_editable),
        *(Trace(path, "holds someone else too: cut them out of it") for path in who.shared),
        *(Trace(path, "bears or holds their id: look at it") for path in who.traces(handled)),
        *(Trace(folder, _AGAIN[command]) for folder, command in written if command in _AGAIN),
    ]
    if yes:
        try:
            for (folder, command), own in changes.items():
                Output(folder, command).amend(own, set(map(file_name, who.names)))
            store.drop_audio()
            for path in entries:
                path.unlink(missing_ok=True)
            for path in who.files:
                delete(path, who.folder)
            if (
                is_editable and is_listed
            ):  # Last, so that a run that was broken off can be repeated.
                with editing(corpus.source) as draft:
                    draft.remove({x.row for x in Withdrawal.of(draft.corpus, who.person).rows})
        except OSError as error:
            raise PictaleError(
                f"cannot be changed ({error.strerror}): see to that, and run this again",
                error.filename,
            ) from None
    return Forgetting(who.person, tuple(removed), tuple(remaining), yes)
