"""The addresses that the page's scripts call. Each hands over to one function."""

import mimetypes
import tempfile
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

import pictale
from pictale.corpora.editing import why_read_only
from pictale.errors import InputError, PictaleError
from pictale.io.outputs import Output
from pictale.records import Clip, Problem
from pictale.web import corrections, overview, takes, uploads, wav
from pictale.web.analysis import Analysis
from pictale.web.folder import ConflictError, StudyFolder
from pictale.web.pictures import pictures_for
from pictale.web.takes import Recorder, Sitting, Slot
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


def _explained(_: Request, error: Exception) -> Response:
    message = str(error)
    if isinstance(error, RequestValidationError):
        message = "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
    elif isinstance(error, OSError):
        message = f"A file cannot be used ({error}). If it is open in another program, close it"
    status = 409 if isinstance(error, ConflictError) else 503 if isinstance(error, OSError) else 400
    return JSONResponse({"error": message}, status)


def _shared(name: str) -> Any:
    async def value(request: Request) -> Any:
        return getattr(request.app.state, name)

    return Depends(value)


Folder = Annotated[StudyFolder, _shared("folder")]
Work = Annotated[Analysis, _shared("analysis")]
Who = Annotated[Sitting, Depends()]


def _slot(folder: Folder, sitting: Who, picture: str) -> Slot:
    return Slot(folder, sitting, picture)


Where = Annotated[Slot, Depends(_slot)]


@_api.get("/study")
def study(folder: Folder, work: Work) -> dict[str, Any]:
    return {
        "title": folder.root.name,
        "visits": overview.visits(folder),
        "readOnly": why_read_only(folder.manifest),
        "hasModel": work.has_model,
        "hasReport": folder.report.exists(),
        "tasks": [name for name in ("transcription", "evaluation") if name in work.tasks],
        "largestUpload": uploads.MAX_FILE_BYTES,
    }


@_api.get("/flags")
def flags(folder: Folder) -> dict[str, int]:
    return overview.flag_counts(folder)


@_api.get("/findings")
def findings(folder: Folder, work: Work) -> tuple[Problem, ...]:
    given = work.options
    return pictale.check(
        folder.root,
        positive=given.get("positive"),
        negative=given.get("negative"),
        visits=given.get("visits"),
        table=given.get("table"),
    ).problems


@_api.get("/visit")
def visit(folder: Folder, sitting: Who) -> list[takes.Step]:
    return takes.plan(folder, sitting)


@_api.get("/picture")
def picture(folder: Folder, picture: str, language: str) -> Response:
    if path := pictures_for(folder, language).get(picture):
        return FileResponse(path)
    raise InputError(f"The study has no picture called {picture}")


@_api.put("/visit/stream")
async def record(
    request: Request,
    slot: Where,
    recorder: Annotated[Recorder, _shared("recorder")],
    token: str,
    rate: Annotated[int, Query(ge=8_000, le=384_000)],
    offset: Annotated[int, Query(ge=0)],
) -> str:
    samples = await uploads.piece_of(request)
    return (await run_in_threadpool(recorder.write, token, slot, rate, offset, samples)).name


@_api.post("/visit/upload")
async def upload(request: Request, folder: Folder, slot: Where, name: str) -> str:
    with tempfile.TemporaryDirectory(prefix=".part-", dir=folder.root) as place:
        path = await uploads.receive_file(request, name, Path(place))
        return (await run_in_threadpool(takes.adopt, slot, path, name)).name


@_api.get("/visit/take")
def hear_take(slot: Where, name: str) -> Response:
    return Response(wav.as_heard(Clip(slot.take(name))), media_type="audio/wav")


@_api.put("/visit/take")
def choose_take(folder: Folder, work: Work, slot: Where, name: str) -> None:
    """Work on this picture begins now, while the next is being described."""
    slot.accept(slot.take(name))
    recordings = folder.corpus().recordings
    if work.has_model:
        work.predict(slot.sitting.among(recordings))
    if (row := slot.row(recordings)) and not row.transcript_file:
        work.transcribe(row)


@_api.get("/recordings/{key}/audio")
def hear_recording(folder: Folder, key: str) -> Response:
    clip = corrections.clip_of(folder, folder.recording(key))
    return Response(wav.as_heard(clip), media_type="audio/wav")


@_api.get("/recordings/{key}/transcript")
def proof(folder: Folder, key: str) -> corrections.Proof | None:
    return corrections.proof(folder, folder.recording(key))


@_api.post("/recordings/{key}/transcript")
def transcribe(folder: Folder, work: Work, key: str) -> str:
    return work.transcribe(folder.recording(key))


@_api.put("/recordings/{key}/transcript")
def correct(folder: Folder, key: str, correction: corrections.Correction) -> str:
    return corrections.save(folder, key, correction)


@_api.get("/recordings/{key}/next")
def next_to_correct(folder: Folder, key: str) -> str | None:
    return overview.next_uncorrected(folder, key)


@_api.patch("/recordings/{key}/details")
def details(folder: Folder, key: str, changes: dict[overview.Detail, overview.Change]) -> None:
    overview.change_details(folder, key, changes)


@_api.post("/results")
def predict(folder: Folder, work: Work, person: str, visit: str = "") -> str:
    if own := overview.visit_of(folder.corpus().recordings, person, visit):
        return work.predict(own)
    raise InputError(f"The manifest has no such visit of {person}")


@_api.get("/results/{name}")
def result(work: Work, name: str) -> Response:
    if name not in work.pages:
        raise InputError("This result is not ready")
    return HTMLResponse(work.pages[name])


@_api.post("/transcription")
def transcribe_all(work: Work) -> str:
    return work.transcribe_all()


@_api.post("/evaluation")
def evaluate(work: Work, positive: str = "", negative: str = "") -> str:
    return work.evaluate(positive, negative)


@_api.get("/evaluation/{name:path}")
def report(folder: Folder, name: str) -> Response:
    """The report, and the files that it links to."""
    if name not in Output.written(folder.report.parent).get("evaluate", ()):
        raise InputError("The report has no such file")
    return FileResponse(folder.own(folder.report.parent / name))


@_api.get("/tasks/{name}")
def task(work: Work, name: str) -> Task:
    if name not in work.tasks:
        raise InputError("No such work has been started")
    return work.tasks[name]
