"""How a part of the app declares its routes, its tabs, and its panels on other parts' pages."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from importlib import import_module
from typing import Any, Literal, TypeVar

from fewlabel.core.limits import MAX_FILE_BYTES

# It takes a `Visit`, runs in a thread, and returns a response or else what is to be sent as JSON.
Handler = TypeVar("Handler", bound=Callable[..., Any])
# Where a panel can go. `label` and `record` are under a record's text, and `-side` is beside it.
Slot = Literal["progress", "setup", "files", "label", "label-side", "record", "record-side"]
MAX_FORM_BYTES = 1 << 20


class Access(Enum):
    """Who may use a route."""

    # Anyone on the project, so the answer must hold nothing that `Visit.seeing` hides.
    MEMBER = "member"
    # Those who may see everyone's decisions.
    SIGHTED = "sighted"
    OWNER = "owner"
    # The owner, outside any project.
    HOME = "home"


@dataclass(frozen=True)
class Route:
    """One method on one path."""

    method: Literal["GET", "POST"]
    path: str
    access: Access
    handler: Callable[..., Any]
    # The most bytes that the body may have.
    limit: int = MAX_FORM_BYTES
    # Whether the body is a file, which is streamed to disk.
    takes_file: bool = False
    # Queries with which the test of all routes tries this one.
    examples: Sequence[Mapping[str, str]] = ()


@dataclass(frozen=True)
class Tab:
    """An entry of the navigation. `title` takes a `Visit`, and gives None to leave it out."""

    path: str
    access: Access
    title: Callable[..., str | None]
    order: int


@dataclass(frozen=True)
class Panel:
    """A piece of another area's page. `render` takes a `Visit`, and gives a fragment or None."""

    slot: Slot
    access: Access
    render: Callable[..., str | None]
    order: int


@dataclass
class Area:
    """A part of the app. Its methods are decorators. Tabs and panels are sorted by `order`."""

    routes: list[Route] = field(default_factory=list)
    tabs: list[Tab] = field(default_factory=list)
    panels: list[Panel] = field(default_factory=list)

    def get(
        self, path: str, access: Access, examples: Sequence[Mapping[str, str]] = ()
    ) -> Callable[[Handler], Handler]:
        """A page, a download, or JSON. It must change nothing."""
        return _adding(self.routes, lambda f: Route("GET", path, access, f, examples=examples))

    def post(self, path: str, access: Access) -> Callable[[Handler], Handler]:
        """What a form or a script sends."""
        return _adding(self.routes, lambda f: Route("POST", path, access, f))

    def upload(
        self, path: str, access: Access, limit: int = MAX_FILE_BYTES
    ) -> Callable[[Handler], Handler]:
        """One file of at most `limit` bytes, which the handler finds at `Visit.file`."""
        return _adding(self.routes, lambda f: Route("POST", path, access, f, limit, True))

    def tab(self, path: str, access: Access, order: int) -> Callable[[Handler], Handler]:
        """The function that gives a tab's title."""
        return _adding(self.tabs, lambda f: Tab(path, access, f, order))

    def panel(self, slot: Slot, access: Access, order: int = 50) -> Callable[[Handler], Handler]:
        """The function that renders a panel."""
        return _adding(self.panels, lambda f: Panel(slot, access, f, order))


def _adding(entries: list[Any], make: Callable[[Any], Any]) -> Callable[[Handler], Handler]:
    def add(function: Handler) -> Handler:
        entries.append(make(function))
        return function

    return add


@cache
def areas() -> Area:
    """All areas as one."""
    package, joined = import_module(f"{__package__}.areas"), Area()
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        area = getattr(import_module(module.name), "area", Area())
        joined.routes += area.routes
        joined.tabs += area.tabs
        joined.panels += area.panels
    joined.tabs.sort(key=lambda tab: tab.order)
    joined.panels.sort(key=lambda panel: panel.order)
    return joined
