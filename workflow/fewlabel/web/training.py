"""The workflow's run behind the page's button: `fewlabel run --out DIR`, in another process."""

import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil


class Training:
    """One run at a time, with what it has printed."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._lock = folder, threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self._lines: list[str] = []

    @property
    def report(self) -> Path:
        """Where a run leaves its report."""
        return self.folder / "results" / "report.html"

    def start(self) -> None:
        """Start a run, unless one is under way."""
        with self._lock:
            if self.progress()["state"] == "running":
                return
            self._lines = []
            self._process = subprocess.Popen(
                [sys.executable, "-m", "fewlabel", "run", "--out", str(self.folder)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
            )
            threading.Thread(target=self._follow, args=[self._process], daemon=True).start()

    def _follow(self, process: subprocess.Popen[str]) -> None:
        with process:
            for line in process.stderr or ():
                self._lines.append(line.strip())

    def progress(self) -> dict[str, Any]:
        """The `state`, the last `step` or the errors, and whether there is a `report`."""
        state, step = "idle", ""
        if self._process is not None:
            code = self._process.returncode
            state = "running" if code is None else "failed" if code else "done"
            step = next((s for s in self._lines[::-1] if not s.startswith("warning:")), "")
        if state == "failed":
            errors = [s.removeprefix("error: ") for s in self._lines if s.startswith("error: ")]
            step = " ".join(errors) or f"It was stopped. See {self.folder / 'fewlabel.log'}."
        return {"state": state, "step": step, "report": self.report.exists()}

    def stop(self) -> None:
        """Interrupt the run, which the next one takes up."""
        if self._process is not None and self._process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                run = psutil.Process(self._process.pid)
                for process in [*run.children(recursive=True), run]:
                    with suppress(psutil.NoSuchProcess):
                        process.send_signal(signal.SIGTERM if psutil.WINDOWS else signal.SIGINT)
