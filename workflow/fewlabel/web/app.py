"""The application: from a request to its handler, and how a failure is answered."""

import asyncio
import errno
import logging
import re
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

from pydantic import ValidationError
from starlette import routing
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from fewlabel.core.errors import InputError
from fewlabel.project.store.database import StoreError
from fewlabel.web.guards import SameOrigin, SignIn
from fewlabel.web.routing import Access, Route, areas
from fewlabel.web.site import Site
from fewlabel.web.visit import ForbiddenError, UnconfirmedError, Visit
from fewlabel.web.wording import for_the_page

_SWEEP_SECONDS = 60


class _TooLargeError(InputError):
    """A body is over its route's limit."""


class _BlindError(ForbiddenError):
    """The answer would show decisions that are hidden from this person."""


# The first that fits. Only 400 and 413 are final: after any other, a page sends a decision again.
_STATUS = {
    StoreError: 503,
    ForbiddenError: 403,
    UnconfirmedError: 409,
    _TooLargeError: 413,
    InputError: 400,
    ValidationError: 400,
}


def build_app(site: Site) -> ASGIApp:
    """The application, behind its guards."""

    @asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        sweeping = asyncio.create_task(_close_idle_projects(site))
        yield
        sweeping.cancel()
        await run_in_threadpool(site.workspace.close)

    def router(at_home: bool) -> routing.Router:
        routes = [
            routing.Route(route.path, _endpoint(site, route), methods=[route.method])
            for route in areas().routes
            if (route.access is Access.HOME) == at_home
        ]
        return routing.Router(routes, redirect_slashes=False, lifespan=lifespan)

    home, project = router(at_home=True), router(at_home=False)

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        in_project = scope["type"] == "http" and scope["state"]["caller"].folder
        await (project if in_project else home)(scope, receive, send)

    return SameOrigin(SignIn(dispatch, site), site.public_url)


async def _close_idle_projects(site: Site) -> None:
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        await run_in_threadpool(site.workspace.close_idle)


def _endpoint(site: Site, route: Route) -> Callable[[Request], Awaitable[Response]]:
    async def answer(request: Request) -> Response:
        visit, held = Visit(request, site), ExitStack()
        try:
            # Nothing of the body is read before its sender is known to be allowed.
            await run_in_threadpool(_admit, visit, route, held)
            if route.takes_file:
                visit.upload = await _save_upload(visit, route.limit, held)
            elif route.method == "POST":
                visit.body = b"".join([chunk async for chunk in _chunks(request, route.limit)])
            result = await run_in_threadpool(route.handler, visit)
            return result if isinstance(result, Response) else JSONResponse(result)
        except Exception as error:
            return await run_in_threadpool(_explain, visit, error)
        finally:
            await run_in_threadpool(held.close)

    return answer


def _admit(visit: Visit, route: Route, held: ExitStack) -> None:
    if folder := visit.caller.folder:
        visit.open_desk = held.enter_context(visit.site.workspace.using(folder))
    if visit.may(route.access):
        return
    if route.access is Access.SIGHTED:
        raise _BlindError("This rests on other people's decisions, which are hidden from you.")
    raise ForbiddenError("Only the project's owner can do that.")


async def _chunks(request: Request, limit: int) -> AsyncIterator[bytes]:
    """The body, piece by piece, up to a limit."""
    error = _TooLargeError(f"That is over the limit of {limit >> 20:,} MB. Shorten or split it.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise error
    received = 0
    try:
        async for chunk in request.stream():
            if (received := received + len(chunk)) > limit:
                raise error
            yield chunk
    except ClientDisconnect:
        raise InputError("The request was cut off. Send it again.") from None


async def _save_upload(visit: Visit, limit: int, held: ExitStack) -> Path:
    """Stream the body to a file beside the project, since the system's /tmp may be in memory."""
    name = re.split(r"[/\\]", visit.request.query_params.get("name", ""))[-1]
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", name).strip()
    if not name.strip(".") or len(name.encode()) > 240:
        raise InputError("The file needs a name, of at most 240 bytes. Rename it.")
    visit.scratch.mkdir(parents=True, exist_ok=True)
    folder = tempfile.TemporaryDirectory(prefix="upload-", dir=visit.scratch)
    path = Path(held.enter_context(folder), name)
    with path.open("wb") as file:
        async for chunk in _chunks(visit.request, limit):
            await run_in_threadpool(file.write, chunk)
    return path


def _explain(visit: Visit, error: Exception) -> Response:
    status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 500)
    message = for_the_page(str(error))
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        status, message = 503, "The disk is full. Free some space."
    elif status == 500:
        logging.getLogger(__name__).error("A request failed", exc_info=error)
        message = (
            f"Something failed ({type(error).__name__}). Saved decisions are safe. "
            "Try again, or stop fewlabel and start it again."
        )
    # An upload is known to its sender by its name alone.
    folders = rf"{re.escape(str(visit.scratch))}.(upload-\w+|batch-\w+.[\w-]+.file)."
    message = re.sub(folders, "", message)
    if "text/html" not in visit.request.headers.get("accept", ""):
        return PlainTextResponse(message, status)
    if status >= 500:
        visit.open_desk = None  # The frame of the page would ask the project, and fail again.
    blind = isinstance(error, _BlindError)
    return visit.render("problem.html", status, message=message, blind=blind)
