"""The projects that a server has open. One that nobody uses is closed, to free its memory."""

import gc
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fewlabel.api.project import Project
from fewlabel.core.errors import InputError
from fewlabel.web.jobs import Jobs

IDLE_SECONDS = 15 * 60


@dataclass
class Desk:
    """An open project, with what the app keeps for it."""

    project: Project
    jobs: Jobs = field(default_factory=Jobs)
    # Whatever an area wants to keep while the project is open, under a key of its own.
    kept: dict[str, Any] = field(default_factory=dict)
    users: int = 0
    last_used: float = field(default_factory=time.monotonic)

    def close(self) -> None:
        """Stop the jobs, and close the project."""
        self.jobs.stop()
        self.project.close()


class Workspace:
    """Opens a project when it is first asked for."""

    def __init__(self) -> None:
        self.desks: dict[Path, Desk] = {}
        # One lock for each project, so that a large one delays no other while it opens.
        self._locks: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)

    @contextmanager
    def using(self, folder: Path) -> Iterator[Desk]:
        """A project's desk, which stays open meanwhile."""
        with self._locks[folder]:
            if folder not in self.desks:
                self.desks[folder] = Desk(Project(folder))
            desk = self.desks[folder]
            desk.users += 1
        try:
            yield desk
        finally:
            with self._locks[folder]:
                desk.users -= 1
                desk.last_used = time.monotonic()

    def close_idle(self, seconds: float = IDLE_SECONDS) -> None:
        """Close the projects that have no job, and have had no request for this long."""
        before = len(self.desks)
        for folder in list(self.desks):
            with self._locks[folder], suppress(InputError, KeyError):
                desk = self.desks[folder]
                is_idle = time.monotonic() - desk.last_used >= seconds
                if is_idle and not desk.users and not desk.jobs.running:
                    self.desks.pop(folder).close()
                del desk
        if len(self.desks) < before:
            gc.collect()

    def close(self) -> None:
        """Close all."""
        while self.desks:
            self.desks.popitem()[1].close()
