"""The routes, and how a failure is answered."""

import errno
from pathlib import Path

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from fewlabel.api.project import Project
from fewlabel.core.errors import InputError
from fewlabel.project.store.database import StoreError
from fewlabel.web import api, forms, screens
from fewlabel.web.guards import Guards
from fewlabel.web.training import Training
from fewlabel.web.visit import Visit, endpoint

_HERE = Path(__file__).parent
_READS = {
    "/": screens.label,
    "/start": screens.start,
    "/progress": screens.progress,
    "/prisma.svg": screens.prisma,
    "/records": screens.records,
    "/record": screens.record,
    "/export": screens.export,
    "/report": screens.report,
    "/style.css": lambda _: FileResponse(_HERE.parent / "evaluate/report/templates/style.css"),
    "/api/last": api.last,
    "/api/opinion": api.opinion,
    "/api/activity": api.activity,
}
_WRITES = {
    "/start": forms.set_task,
    "/classes": forms.rename_class,
    "/labeller": forms.change_labeller,
    "/record": forms.decide,
    "/audit": forms.start_audit,
    "/train": forms.train,
    "/api/queue": api.queue,
    "/api/decide": api.decide,
}


def build_app(project: Project, training: Training, labeller: str, token: str) -> ASGIApp:
    """The application, behind its guards."""
    routes = [
        Route(path, endpoint(handler), methods=[method])
        for method, handlers in (("GET", _READS), ("POST", _WRITES))
        for path, handler in handlers.items()
    ]
    app = Starlette(
        routes=[*routes, Mount("/static", StaticFiles(directory=_HERE / "static"))],
        exception_handlers=dict.fromkeys(
            (InputError, ValidationError, OSError, Exception), _explain
        ),
    )
    app.state.project, app.state.training, app.state.labeller = project, training, labeller
    return Guards(app, token)


def _explain(request: Request, error: Exception) -> Response:
    """Status 400 is final. After any other, the page keeps a decision and sends it again."""
    status, message = 400, str(error)
    if isinstance(error, StoreError):
        status = 503
    elif isinstance(error, OSError) and error.errno == errno.ENOSPC:
        status, message = 503, "The disk is full. Free some space."
    elif not isinstance(error, InputError | ValidationError):
        status = 500
        message = (
            f"Something failed ({type(error).__name__}). Saved decisions are safe. "
            "Stop `fewlabel label`, and start it again."
        )
    if request.url.path.startswith("/api/"):
        return PlainTextResponse(message, status)
    return Visit(request).render("problem.html", status, message=message)
