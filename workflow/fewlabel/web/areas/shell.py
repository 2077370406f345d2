"""What every page needs: styles and scripts, and the progress of jobs."""

from functools import cache
from pathlib import Path
from typing import Any

from starlette.responses import FileResponse, PlainTextResponse, Response

from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

area = Area()
_WEB = Path(__file__).parent.parent
# Not from `mimetypes`, since some systems call .js plain text, which a browser refuses to run.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@cache
def _static_files() -> dict[str, Path]:
    files = (path for path in (_WEB / "static").rglob("*") if path.suffix in _TYPES)
    return {path.relative_to(_WEB / "static").as_posix(): path for path in files}


@area.get("/static/{name:path}", Access.MEMBER)
@area.get("/static/{name:path}", Access.HOME)
def static(visit: Visit) -> Response:
    """A script, a style sheet or an icon."""
    if (path := _static_files().get(visit.request.path_params["name"])) is None:
        return PlainTextResponse("There is no such file.", 404)
    return FileResponse(path, media_type=_TYPES[path.suffix])


@area.get("/style.css", Access.MEMBER)
@area.get("/style.css", Access.HOME)
def shared_style(_: Visit) -> Response:
    """The look that the app shares with the report."""
    return FileResponse(_WEB.parent / "evaluate/report/templates/style.css", media_type="text/css")


@area.get("/api/job", Access.OWNER)
def job_progress(visit: Visit) -> dict[str, Any]:
    """How far the job `name` is."""
    job = visit.jobs[visit.text("name")]
    return {"state": job.state, "step": job.step, "done": job.done, "total": job.total}


@area.post("/api/job/cancel", Access.OWNER)
def cancel_job(visit: Visit) -> None:
    """Ask the job `name` to stop."""
    visit.jobs[visit.text("name")].cancelled.set()
