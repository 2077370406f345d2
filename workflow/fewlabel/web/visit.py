"""What a handler gets: the project, who is asking, and what they sent."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from fewlabel.api.project import Project
from fewlabel.web.guards import cookie_name
from fewlabel.web.training import Training

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["count"] = "{:,}".format
_TEMPLATES.filters["percent"] = "{:.0%}".format


@dataclass
class Visit:
    """One request, with its body read."""

    request: Request
    body: bytes = b""

    @property
    def project(self) -> Project:
        """The project."""
        return self.request.app.state.project

    @property
    def training(self) -> Training:
        """The project's run."""
        return self.request.app.state.training

    @property
    def by(self) -> str:
        """The labeller at this browser."""
        named = self.request.cookies.get(cookie_name(self.request, "labeller"), "")
        return unquote(named) or self.request.app.state.labeller

    @property
    def fields(self) -> QueryParams:
        """A form's fields, sent in either way."""
        return QueryParams(self.body) if self.body else self.request.query_params

    def render(self, template: str, status: int = 200, **values: Any) -> Response:
        """A page, or an image."""
        common = {"by": self.by, "name": self.project.folder.name, "path": self.request.url.path}
        media_type = "image/svg+xml" if template.endswith(".svg") else "text/html"
        return Response(
            _TEMPLATES.get_template(template).render(common | values), status, media_type=media_type
        )


def endpoint(handler: Callable[[Visit], Any]) -> Callable[[Request], Awaitable[Response]]:
    """Run a handler in a thread. What it returns is a response, or else is sent as JSON."""

    async def answer(request: Request) -> Response:
        result = await run_in_threadpool(handler, Visit(request, await request.body()))
        return result if isinstance(result, Response) else JSONResponse(result)

    return answer
