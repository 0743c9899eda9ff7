"""The addresses that the page's scripts call. Each hands over to one function."""

import mimetypes
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

import pictale
from pictale.corpora.editing import why_read_only
from pictale.errors import InputError, PictaleError
from pictale.records import Clip, Problem
from pictale.web import corrections, details, overview, pictures, sittings, takes, uploads, wav
from pictale.web.analysis import Analysis
from pictale.web.folder import ConflictError, StudyFolder, stamp
from pictale.web.messages import translator
from pictale.web.protocol import Protocol
from pictale.web.recorder import Piece, Recorder
from pictale.web.reports import COMMANDS, Groups, Kind, Report, adjustable
from pictale.web.sittings import Sitting
from pictale.web.takes import Slot
from pictale.web.tasks import Task

_api = APIRouter(prefix="/api")


def application(folder: StudyFolder, analysis: Analysis) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.folder, app.state.analysis, app.state.recorder = folder, analysis, Recorder()
    for kind in (PictaleError, OSError, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _explained)
    app.include_router(_api)
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it text, and no module loads.
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    return app


def _explained(request: Request, error: Exception) -> Response:
    folder, message = request.app.state.folder, str(error)
    if isinstance(error, RequestValidationError):
        message = "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
    elif isinstance(error, OSError):  # Other files' names may give a diagnosis away.
        is_manifest = str(folder.manifest) in map(str, (error.filename, error.filename2))
        message = (
            f"{folder.manifest.name if is_manifest else 'A file of the study'} cannot be used "
            f"({error.strerror}). If it is open in another program, close it and try again"
        )
    status = 409 if isinstance(error, ConflictError) else 503 if isinstance(error, OSError) else 400
    return JSONResponse({"error": translator(folder)(message)}, status)


def _shared(name: str) -> Any:
    async def value(request: Request) -> Any:
        return getattr(request.app.state, name)

    return Depends(value)


Folder = Annotated[StudyFolder, _shared("folder")]
Work = Annotated[Analysis, _shared("analysis")]
Who = Annotated[Sitting, Depends()]


def _slot(folder: Folder, sitting: Who, picture: str) -> Slot:
    return Slot(folder, sitting, picture)


def _task(work: Work, name: str) -> Task:
    if name not in work.tasks:
        raise InputError("No such work has been started")
    return work.tasks[name]


def _told(folder: StudyFolder, task: Task) -> Task:
    notes = task.notes if task.is_over else []
    return replace(task, notes=list(map(translator(folder), notes)) if notes else [])


Where = Annotated[Slot, Depends(_slot)]
Started = Annotated[Task, Depends(_task)]


@_api.get("/identity")
def identity(folder: Folder) -> str:
    return folder.identity


@_api.get("/study")
def study(folder: Folder, work: Work) -> dict[str, Any]:
    corpus = folder.corpus()
    return {
        "title": folder.root.name,
        "visits": overview.visits(folder, corpus),
        "readOnly": why_read_only(folder.manifest),
        "hasModel": work.has_model,
        "reports": {kind: Report(folder, kind).state(corpus) for kind in COMMANDS},
        "groups": work.groups(corpus),
        "adjustable": adjustable(corpus),
        "largestUpload": uploads.MAX_FILE_BYTES,
    }


@_api.get("/pulse")
def pulse(folder: Folder, work: Work) -> dict[str, Any]:
    """Cheap enough to ask every second. It tells when to ask for more."""
    return {
        "rows": stamp([folder.manifest, folder.groups]),
        "files": stamp([folder.transcripts, *(Report(folder, kind).page for kind in COMMANDS)]),
        "tasks": {name: task.state for name, task in work.on_the_study().items()},
    }


@_api.get("/flags")
def flags(folder: Folder) -> dict[str, int]:
    return overview.flag_counts(folder)


@_api.get("/findings")
def findings(folder: Folder, work: Work) -> list[Problem]:
    corpus, plain = folder.corpus(), translator(folder)
    sides = work.groups(corpus).model_dump(exclude={"covariates"})
    given: dict[str, Any] = {name: work.options.get(name) for name in ("visits", "table")}
    problems = list(pictale.check(folder.root, **sides | given).problems)
    try:
        Protocol.of(folder.root)
    except InputError as error:
        problems.insert(0, Problem("No visit can be recorded", str(error), stops=False))
    return [replace(x, where=plain(x.where), message=plain(x.message)) for x in problems]


@_api.put("/groups")
def choose_groups(folder: Folder, groups: Groups) -> None:
    groups.save(folder)


@_api.get("/protocol")
def protocol(folder: Folder) -> Protocol:
    return Protocol.of(folder.root)


@_api.get("/pictures")
def preview(folder: Folder, language: str) -> pictures.Preview:
    return pictures.preview(folder, language)


@_api.get("/picture")
def picture(folder: Folder, picture: str, language: str) -> Response:
    if not (path := pictures.pictures_for(folder, language).get(picture)):
        raise InputError(f"The study has no picture called {picture}")
    if path.suffix.lower() in pictures.FOR_BROWSERS:
        return FileResponse(path)
    return Response(pictures.as_png(path), media_type="image/png")


@_api.get("/history")
def history(folder: Folder, participant: str, visit: str = "") -> sittings.History:
    return sittings.history(folder.corpus().recordings, participant, visit)


@_api.get("/visit")
def visit(folder: Folder, sitting: Who) -> takes.Plan:
    return takes.plan(folder, sitting)


@_api.put("/visit/stream")
async def record(
    request: Request,
    slot: Where,
    piece: Annotated[Piece, Depends()],
    recorder: Annotated[Recorder, _shared("recorder")],
) -> str:
    samples = await uploads.piece_of(request)
    return (await run_in_threadpool(recorder.write, slot, piece, samples)).name


@_api.post("/visit/upload")
async def upload(request: Request, slot: Where, name: str) -> str:
    return (await uploads.receive_take(request, slot, name)).name


@_api.get("/visit/take")
def hear_take(slot: Where, name: str) -> Response:
    return Response(wav.as_heard(Clip(slot.take(name))), media_type="audio/wav")


@_api.put("/visit/take")
def choose_take(
    folder: Folder, work: Work, slot: Where, name: str, device: str | None = None
) -> None:
    """Work on this picture begins now, while the next is being described."""
    take = slot.take(name)
    slot.choose(take, device)
    slot.finish(take)
    recordings = folder.corpus().recordings
    if work.has_model:
        work.predict(slot.sitting.among(recordings))
    if (row := slot.row(recordings)) and not row.transcript_file:
        work.transcribe(row)


@_api.put("/visit/spare")
def finish_without_choosing(slot: Where, name: str) -> None:
    slot.finish(slot.take(name))


@_api.get("/recordings/{key}/audio")
def hear_recording(folder: Folder, key: str) -> Response:
    return Response(corrections.sound(folder, folder.recording(key)), media_type="audio/wav")


@_api.get("/recordings/{key}/transcript")
def proof(folder: Folder, key: str) -> corrections.Proof | None:
    return corrections.proof(folder, folder.recording(key))


@_api.post("/recordings/{key}/transcript")
def transcribe(folder: Folder, work: Work, key: str) -> str:
    return work.transcribe(folder.recording(key))


@_api.put("/recordings/{key}/transcript")
def correct(folder: Folder, key: str, correction: corrections.Correction) -> str:
    return corrections.save(folder, key, correction)


@_api.patch("/recordings/{key}/details")
def change_details(
    folder: Folder, key: str, changes: dict[details.Detail, details.Change]
) -> details.Undo:
    return details.change(folder, key, changes)


@_api.post("/undo")
def undo_details(folder: Folder, changes: details.Undo) -> None:
    details.undo(folder, changes)


@_api.post("/results")
def predict(folder: Folder, work: Work, person: str, visit: str = "") -> str:
    if own := sittings.visit_of(folder.corpus().recordings, person, visit):
        return work.predict(own)
    raise InputError(f"The study has no such visit of {person}")


@_api.get("/results/{name}")
def result(work: Work, name: str) -> Response:
    if name not in work.pages:
        raise InputError("This result is not ready")
    return HTMLResponse(work.pages[name])


@_api.post("/transcription")
def transcribe_all(work: Work) -> str:
    return work.transcribe_all()


@_api.post("/evaluation")
def evaluate(work: Work) -> str:
    return work.evaluate()


@_api.post("/comparison")
def compare(work: Work) -> str:
    return work.compare()


@_api.get("/reports/{kind}/{name:path}")
def report(folder: Folder, kind: Kind, name: str) -> Response:
    return FileResponse(Report(folder, kind).file(name))


@_api.get("/tasks/{name}")
def task(folder: Folder, task: Started) -> Task:
    return _told(folder, task)


@_api.delete("/tasks/{name}")
def cancel(task: Started) -> None:
    task.cancel()
