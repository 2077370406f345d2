"""Two checks that every request passes: where it comes from, and whose it is.

A browser sends a cookie to every port of a host. So each person's pages lie under a path that only
their token gives, such as `/~5f0c9e21d4ab/`, and their cookie is for that path alone. No other
server on the machine is sent it, and two people can work in one browser.
"""

import re
import secrets
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fewlabel.core.errors import InputError
from fewlabel.project import team
from fewlabel.project.home import is_archived
from fewlabel.project.store.schema import FILE
from fewlabel.web.site import Site
from fewlabel.web.templating import TEMPLATES

COOKIE, COOKIE_SECONDS = "fewlabel-key", 30 * 86400
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_ADDRESS = re.compile(r"(?P<place>/~[0-9a-f]{12}(?=/))?(/p/(?P<project>[^/]+)(?=/))?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_REFUSAL = (
    "This page needs your own link. Open the one that fewlabel printed when it started, or ask "
    "the project's owner for a new invitation."
)


@dataclass(frozen=True)
class Caller:
    """Who sent a request, and to which project."""

    # None for the owner.
    reviewer: str | None
    # None outside any project.
    folder: Path | None
    # The person's own path, which scripts do without; and that with the project's after it.
    place: str
    root: str


def place_of(token: str) -> str:
    """The path under which the bearer of a token has their pages."""
    return f"/~{team.token_hash('place ' + token)[:12]}"


def port_cookie(request: Request, name: str) -> str:
    """The name of a cookie for all paths, which scripts and earlier versions' pages have."""
    return f"fewlabel-{request.url.port}-{name}"


class SameOrigin:
    """Checks Host, HTTPS and Origin, and tells the browser what it may do with the answer."""

    def __init__(self, app: ASGIApp, public_url: str | None) -> None:
        self.app, self.public_url = app, public_url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        host, public = request.headers.get("host", ""), self.public_url
        if public and request.scope["scheme"] != "https":
            return PlainTextResponse(f"Plain HTTP is refused. Open {public}.", 400)
        # Any port will do, since an SSH tunnel's may differ from the server's.
        if _hostname(host) not in (*_LOOPBACK, *([urlsplit(public).hostname] if public else [])):
            advice = f"at {public}" if public else "as localhost, or through a tunnel"
            return PlainTextResponse(f"Open this page {advice}.", 400)
        own = request.headers.get("origin", "") == (public or f"http://{host}")
        if request.method not in ("GET", "HEAD") and not own:
            return PlainTextResponse("Only fewlabel's own page can change a project.", 403)
        return None


def _hostname(host: str) -> str | None:
    try:
        address = urlsplit(f"//{host}")
        return address.hostname if address.port != 0 and address.username is None else None
    except ValueError:
        return None


class SignIn:
    """Trades a link's token for a cookie, refuses those without one, and notes the `Caller`."""

    def __init__(self, app: ASGIApp, site: Site) -> None:
        self.app, self.site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = None
        if scope["type"] == "http":
            answer = await run_in_threadpool(self._sign_in, Request(scope))
        await (answer or self.app)(scope, receive, send)

    def _sign_in(self, request: Request) -> Response | None:
        path = request.scope["path"]
        address = _ADDRESS.match(path)
        assert address is not None
        place, name = address["place"] or "", address["project"]
        folder, rest = self.site.folder_of(name), quote(path[len(place) :])
        linked = request.query_params.get("token", "") if request.method == "GET" else ""
        kept = request.cookies.get(COOKIE if place else port_cookie(request, "token"), "")
        for token in filter(None, (linked, kept)):
            is_owner = self.site.is_owners(token)
            try:
                reviewer = None if is_owner else _reviewer(folder, token)
            except InputError:
                return PlainTextResponse("The project cannot be read. Tell its owner.", 503)
            if not is_owner and reviewer is None:
                continue
            # A browser that still has the cookie for all paths gives it up here.
            if token == linked or (not place and _is_navigation(request)):
                return self._trade(request, token, rest)
            if folder is None and (name is not None or self.site.home is None):
                return PlainTextResponse("There is no such project here.", 404)
            request.scope["root_path"] = address[0]
            request.state.caller = Caller(reviewer, folder, place, quote(address[0]))
            return None
        return _refuse(request)

    def _trade(self, request: Request, token: str, rest: str) -> Response:
        query = request.url.remove_query_params("token").query
        rest = "/" + rest.lstrip("/") + f"?{query}" * bool(query)
        secure = self.site.public_url is not None
        if not _is_navigation(request) and self.site.sole_project and not secure:
            response = RedirectResponse(rest, 303)
            response.set_cookie(port_cookie(request, "token"), token, httponly=True)
            return response
        response = RedirectResponse(place_of(token) + rest, 303)
        response.set_cookie(
            COOKIE, token, COOKIE_SECONDS, path=f"{place_of(token)}/", secure=secure, httponly=True
        )
        if port_cookie(request, "token") in request.cookies:
            response.delete_cookie(port_cookie(request, "token"))
        return response


def _reviewer(folder: Path | None, token: str) -> str | None:
    return team.reviewer_with(folder / FILE, token) if folder and not is_archived(folder) else None


def _is_navigation(request: Request) -> bool:
    """Whether a browser is opening a page. Scripts do not send this header."""
    return request.method == "GET" and request.headers.get("sec-fetch-mode") == "navigate"


def _refuse(request: Request) -> Response:
    if not _is_navigation(request):
        return PlainTextResponse(_REFUSAL, 403)
    nonce = secrets.token_urlsafe()
    policy = f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'"
    page = TEMPLATES.get_template("locked.html").render(message=_REFUSAL, nonce=nonce)
    return HTMLResponse(page, 403, {"Content-Security-Policy": f"{policy}; frame-ancestors 'none'"})
