"""Training the full model: `fewlabel run --out DIR` in another process, and what it leaves."""

import re
import shlex
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from starlette.responses import FileResponse, Response

from fewlabel.core.errors import InputError
from fewlabel.project.store.entries import ANSWERS
from fewlabel.web.jobs import Job
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

area = Area()
JOB = "train"
# The report is one file with its styles and images inside it, and needs no script.
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
_STEPS = re.compile(r"(\d+) of (\d+) steps")
_GRACE_SECONDS = 5


def train(folder: Path, job: Job) -> list[str]:
    """Run the workflow on a project until it ends or is cancelled, and return its warnings."""
    job.report("Reading your labels")
    process = subprocess.Popen(
        [sys.executable, "-m", "fewlabel", "run", "--out", str(folder)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    )
    lines: list[str] = []
    reader = threading.Thread(target=_follow, args=[process, job, lines], daemon=True)
    reader.start()
    while process.poll() is None:
        if job.cancelled.wait(0.2):
            _interrupt(process.pid)
            process.wait()
    reader.join(_GRACE_SECONDS)
    if process.returncode and not job.cancelled.is_set():
        errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
        problem = " ".join(errors) or f"It was stopped. See {folder / 'fewlabel.log'}."
        raise InputError(f"No model was trained. {problem}")
    return [line.removeprefix("warning: ") for line in lines if line.startswith("warning: ")]


def _follow(process: subprocess.Popen[str], job: Job, lines: list[str]) -> None:
    assert process.stderr is not None
    with process.stderr:
        for line in process.stderr:
            lines.append(line.strip())
            if found := _STEPS.search(line):
                done, total = map(int, found.groups())
                job.report(f"Training and comparing models: step {done} of {total}", done, total)
            elif "encoding" in line and not line.startswith(("warning", "error")):
                job.report("Reading the texts with the pretrained encoder", job.done, job.total)


def _interrupt(pid: int) -> None:
    """End a run and all its jobs. The next run goes on from there."""
    with suppress(psutil.NoSuchProcess):
        run = psutil.Process(pid)
        family = [*run.children(recursive=True), run]
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGTERM if psutil.WINDOWS else signal.SIGINT)
        for process in psutil.wait_procs(family, _GRACE_SECONDS)[1]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _report(visit: Visit) -> Path:
    return visit.project.folder / "results" / "report.html"


def _predictions(visit: Visit) -> dict[str, Path]:
    """Each trained question's workbook of the undecided records, by the name of its model."""
    found = sorted(visit.project.folder.glob("results/review/*/ranked.xlsx"))
    return {path.parent.name: path for path in found}


@area.panel("progress", Access.SIGHTED, order=70)
def card(visit: Visit) -> str | None:
    """The button, the run, and its model."""
    question, trained = visit.question, _report(visit).exists() and _report(visit).stat().st_mtime
    if not trained and not visit.is_owner:
        return None
    run = visit.project.run_predictions(question) if trained else None
    with visit.project.reading() as state:
        later = state.log[run.moment :] if run else []
        changed = {
            entry.record
            for entry in later
            if entry.question == question.number and entry.action in (*ANSWERS, "undo")
        }
        edits = [c for c in state.changes if run and (c.moment > run.moment or c.time > trained)]
    models = sorted(path for path in visit.project.folder.glob("results/models/*") if path.is_dir())
    quoted = subprocess.list2cmdline if psutil.WINDOWS else shlex.join
    commands = [
        quoted(["fewlabel", "predict", str(model), "new.csv", "--out", "predictions.xlsx"])
        for model in models
    ]
    return visit.fragment(
        "progress/training.html",
        job=visit.jobs[JOB],
        trained=trained,
        fits=run is not None,
        changed=len(changed),
        edits=[change.description for change in edits],
        commands=commands,
        predictions=list(_predictions(visit)),
    )


@area.post("/train", Access.OWNER)
def start(visit: Visit) -> Response:
    """Start a run, unless one is under way."""
    visit.jobs.start(JOB, partial(train, visit.project.folder))
    return visit.go("/progress#train", question=visit.text("question"))


@area.get("/report", Access.SIGHTED)
def report(visit: Visit) -> Response:
    """The last run's report."""
    if not _report(visit).exists():
        raise InputError("There is no report yet. Train a model, under Progress.")
    return FileResponse(_report(visit), headers={"Content-Security-Policy": _REPORT_POLICY})


@area.get("/predictions", Access.SIGHTED)
def predictions(visit: Visit) -> Response:
    """The last run's predictions for the undecided records, as a workbook."""
    if (path := _predictions(visit).get(name := visit.text("model"))) is None:
        raise InputError("There are no predictions yet. Train a model, under Progress.")
    return FileResponse(path, filename=f"{name}-predictions.xlsx")
