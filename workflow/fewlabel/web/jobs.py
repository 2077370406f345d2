"""Work that takes longer than a request, in threads."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from fewlabel.core.errors import InputError

_WAIT_SECONDS = 10


@dataclass
class Job:
    """One piece of work. It reports as it goes, and returns soon after `cancelled` is set."""

    state: Literal["idle", "running", "done", "failed", "cancelled"] = "idle"
    # What it is doing or, once it has failed, why.
    step: str = ""
    done: int = 0
    total: int = 0
    # What the work returned.
    result: Any = None
    cancelled: threading.Event = field(default_factory=threading.Event)

    def report(self, step: str, done: int = 0, total: int = 0) -> None:
        """Say how far it is. Without a total, the page shows only that it is busy."""
        self.step, self.done, self.total = step, done, total


class Jobs:
    """A project's jobs, by name. The project stays open while one runs."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._threads: dict[str, threading.Thread] = {}
        self._lock = threading.Lock()

    def __getitem__(self, name: str) -> Job:
        """The latest job of this name, or an idle one."""
        return self._jobs.get(name) or Job()

    @property
    def running(self) -> bool:
        """Whether any is at work."""
        return any(job.state == "running" for job in list(self._jobs.values()))

    def start(self, name: str, work: Callable[[Job], Any]) -> None:
        """Start a job, unless one of this name is running."""
        with self._lock:
            if self[name].state != "running":
                job = self._jobs[name] = Job("running")
                self._threads[name] = threading.Thread(target=_run, args=[job, work], daemon=True)
                self._threads[name].start()

    def wait(self, name: str, seconds: float | None = None) -> Job:
        """Wait for a job to end."""
        if name in self._threads:
            self._threads[name].join(seconds)
        return self[name]

    def stop(self) -> None:
        """Cancel all, and give them some time to end."""
        for job in list(self._jobs.values()):
            job.cancelled.set()
        for name in list(self._jobs):
            self.wait(name, _WAIT_SECONDS)


def _run(job: Job, work: Callable[[Job], Any]) -> None:
    try:
        job.result = work(job)
        job.state = "cancelled" if job.cancelled.is_set() else "done"
    except (InputError, OSError) as error:
        job.step, job.state = str(error), "failed"
    except Exception as error:
        logging.getLogger(__name__).exception("A job failed")
        job.step = f"Something failed ({type(error).__name__}). Saved decisions are safe."
        job.state = "failed"
