"""What a handler gets: the project, who is asking, what they sent, and ways to answer."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote, urlencode

from markupsafe import Markup
from starlette.background import BackgroundTask
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, RedirectResponse, Response

from fewlabel.api.project import Project
from fewlabel.core.errors import InputError
from fewlabel.project import team
from fewlabel.project.blinding import Sight
from fewlabel.project.home import title_of
from fewlabel.project.questions import Question
from fewlabel.project.state import State
from fewlabel.web.guards import Caller, port_cookie
from fewlabel.web.jobs import Jobs
from fewlabel.web.routing import Access, Slot, areas
from fewlabel.web.site import Site
from fewlabel.web.templating import TEMPLATES
from fewlabel.web.wording import for_the_page
from fewlabel.web.workspace import Desk

T = TypeVar("T")


class ForbiddenError(InputError):
    """This person may not do that."""


class UnconfirmedError(InputError):
    """The page is to ask the question in the message, and then to send its form again."""


@dataclass
class Visit:
    """One request. Its body has been read, or saved as `file`."""

    request: Request
    site: Site
    open_desk: Desk | None = None
    body: bytes = b""
    upload: Path | None = None
    # Not `cached_property`: in Python 3.11 all visits share its lock, which would deadlock with
    # the project's.
    _by: str | None = field(default=None, init=False)
    _sighted: bool | None = field(default=None, init=False)

    @property
    def caller(self) -> Caller:
        """Who the guards found the sender to be."""
        caller: Caller = self.request.state.caller
        return caller

    @property
    def desk(self) -> Desk:
        """What the app keeps for the project."""
        assert self.open_desk is not None
        return self.open_desk

    @property
    def project(self) -> Project:
        """The project."""
        return self.desk.project

    @property
    def jobs(self) -> Jobs:
        """The project's jobs."""
        return self.desk.jobs

    @property
    def is_owner(self) -> bool:
        """Whether the request has the owner's token."""
        return self.caller.reviewer is None

    @property
    def by(self) -> str:
        """The person's name. Under `fewlabel label`, the owner's link may go by another."""
        if self._by is None:
            self._by = self._name()
        return self._by

    def _name(self) -> str:
        if self.caller.reviewer is not None:
            return self.caller.reviewer
        named = unquote(self.request.cookies.get(port_cookie(self.request, "labeller"), ""))
        with self.project.reading() as state:
            named = named or self.site.labeller or ""
            return state.person(named) if named and self.site.sole_project else team.owner(state)

    @contextmanager
    def seeing(self) -> Iterator[Sight]:
        """`Project.reading`, through this person's eyes. The state is `sight.state`."""
        with self.project.reading() as state:
            yield Sight(state, self.by, self.is_owner)

    def changing(self, description: str | None = None) -> AbstractContextManager[State]:
        """`Project.changing`, in this person's name. If anything in it fails, nothing is saved."""
        return self.project.changing(description, self.by)

    @property
    def sighted(self) -> bool:
        """Whether this person may see what rests on everyone's decisions."""
        if self.is_owner and not self.caller.place:
            return True  # a script
        if self._sighted is None:
            with self.seeing() as sight:
                self._sighted = sight.whole
        return self._sighted

    def may(self, access: Access) -> bool:
        """Whether this person may use routes of a level."""
        return access is Access.MEMBER or (
            self.sighted if access is Access.SIGHTED else self.is_owner
        )

    @cached_property
    def fields(self) -> QueryParams:
        """The fields of a form, and of the address's query."""
        sent = QueryParams(self.body.decode(errors="replace")).multi_items()
        return QueryParams([*self.request.query_params.multi_items(), *sent])

    def text(self, name: str) -> str:
        """A field's text without the space around it, or "" if there is no such field."""
        return self.fields.get(name, "").replace("\r\n", "\n").strip()

    def number(self, name: str, default: float | None = None) -> float:
        """A field's number, which has no sign. The default stands for an empty field."""
        if not (given := self.text(name)) and default is not None:
            return default
        if not re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", given):
            raise InputError(f"The {name} must be a number, not {given[:50]!r}.")
        return float(given)

    @property
    def question(self) -> Question:
        """The question in the field `question`, or the first. Without a task, an empty one."""
        with self.project.reading() as state:
            return state.question(self.text("question") or None, required=False)

    @property
    def file(self) -> Path:
        """An upload, under the name that it had. It is deleted afterwards, unless it is moved."""
        assert self.upload is not None
        return self.upload

    @property
    def scratch(self) -> Path:
        """The folder for uploads."""
        if self.caller.folder:
            return self.caller.folder / "work" / "uploads"
        assert self.site.home is not None
        return self.site.home.scratch

    def kept(self, kind: Callable[[], T]) -> T:
        """The one object of a class that lives while the project is open."""
        found: T = self.desk.kept.setdefault(f"{kind.__module__}.{kind.__name__}", kind())
        return found

    def confirm(self, question: str) -> None:
        """Go on only if the person has said yes to this. Call it before anything is changed."""
        if "confirmed" not in self.fields:
            raise UnconfirmedError(question)

    def url(self, path: str, **query: object) -> str:
        """The address of one of the project's routes. Empty values are left out of the query."""
        path, _, anchor = path.partition("#")
        given = urlencode({k: v for k, v in query.items() if v is not None and v != ""}, True)
        return self.caller.root + path + f"?{given}" * bool(given) + f"#{anchor}" * bool(anchor)

    def say(self, message: str = "", notes: Iterable[str] = ()) -> None:
        """Have this person's next page show what was done, and some warnings."""
        said = [("good", message)] * bool(message) + [("note", for_the_page(n)) for n in notes]
        if self.caller.place:
            self.site.messages[self.caller.place] += said

    def go(self, path: str, **query: object) -> Response:
        """Send the browser on to a page, after a form or an upload."""
        if self.request.headers.get("x-requested-with") == "fewlabel":
            return JSONResponse({"go": self.url(path, **query)})
        return RedirectResponse(self.url(path, **query), 303)

    def fragment(self, template: str, **values: Any) -> Markup:
        """A piece of a page. Every template has `visit` and `url`."""
        shared = {"visit": self, "url": self.url}
        return Markup(TEMPLATES.get_template(template).render(shared | values))

    def render(self, template: str, status: int = 200, /, **values: Any) -> Response:
        """A page. Call it with no lock held, since a panel may ask the model."""
        return Response(self.fragment(template, **values), status, media_type="text/html")

    def download(self, name: str, write: Callable[[Path], object]) -> Response:
        """A file to save, which `write` writes at the path that it is given."""
        folder = Path(tempfile.mkdtemp(prefix="fewlabel-"))
        try:
            write(file := folder / f"download{Path(name).suffix}")
        except BaseException:
            shutil.rmtree(folder)
            raise
        cleanup = BackgroundTask(shutil.rmtree, folder)
        return FileResponse(file, 200, None, "application/octet-stream", cleanup, name)

    def panels(self, slot: Slot) -> Markup:
        """What the areas add to a page, as far as this person may see it."""
        mine = (p for p in areas().panels if p.slot == slot and self.may(p.access))
        return Markup("\n").join(filter(None, (panel.render(self) for panel in mine)))

    def shell(self) -> dict[str, Any]:
        """What the frame around every page shows."""
        messages = self.site.messages.pop(self.caller.place, [])
        if self.open_desk is None:
            return {"title": None, "tabs": [], "messages": messages, "by": None}
        # The owner has every tab, and is told there if blinding stands in the way.
        mine = (tab for tab in areas().tabs if self.is_owner or self.may(tab.access))
        tabs = [(tab.path, title) for tab in mine if (title := tab.title(self))]
        with self.project.reading() as state:
            notices = [("note", notice) for notice in state.notices if self.is_owner]
            title = title_of(state)
        return {"title": title, "tabs": tabs, "messages": notices + messages, "by": self.by}
