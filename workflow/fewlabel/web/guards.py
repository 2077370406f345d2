"""Who may ask, and what a browser may do with the answer."""

import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_MAX_BODY = 2**20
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


def cookie_name(request: Request, name: str) -> str:
    """Browsers share cookies among a host's ports, so the name holds the port."""
    return f"fewlabel-{request.url.port}-{name}"


def remember(request: Request, response: Response, name: str, value: str) -> Response:
    """Set a cookie that no script can read."""
    response.set_cookie(cookie_name(request, name), value, max_age=365 * 86400, httponly=True)
    return response


class Guards:
    """Lets through what names this machine, has the token and, if it writes, is the page's own."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        answer = self._intercept(Request(scope)) or self.app
        await answer(scope, receive, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        # Any port will do, since an SSH tunnel's may differ from the server's.
        if not _is_loopback(host := request.headers.get("host", "")):
            return PlainTextResponse("Open this page as localhost, or through a tunnel.", 400)
        if request.method == "GET" and self._is_token(request.query_params.get("token")):
            return remember(request, RedirectResponse("/", 303), "token", self.token)
        if not self._is_token(request.cookies.get(cookie_name(request, "token"))):
            return PlainTextResponse("Open the link that `fewlabel label` has printed.", 403)
        if request.method not in ("GET", "HEAD"):
            if request.headers.get("origin") != f"http://{host}":
                return PlainTextResponse("Only fewlabel's own page can change a project.", 403)
            if int(request.headers.get("content-length", _MAX_BODY)) >= _MAX_BODY:
                return PlainTextResponse("That is over 1 MB of text. Shorten it.", 413)
        return None

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), self.token.encode())


def _is_loopback(host: str) -> bool:
    try:
        address = urlsplit(f"//{host}")
        return address.hostname in _LOOPBACK and address.port != 0 and address.username is None
    except ValueError:
        return False
