"""One `fewlabel run` at a time in a folder, also after one was killed."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import psutil

from fewlabel.core.errors import InputError
from fewlabel.pipeline.job import RUN_FOLDER

# The jobs of a killed run take a moment to end.
_WAIT_SECONDS = 2


@contextmanager
def sole_run(out: Path) -> Iterator[dict[str, str]]:
    """Lock the folder `out`, and yield the variables to set for the run's processes.

    A leftover marker file means that the last run was killed, so Snakemake's own lock is stale and
    is removed. Without the marker, that lock belongs to a Snakemake that the user started.
    """
    busy = InputError(
        f"{out}: another run is working here. Wait for it, or give --out another folder."
    )
    marker = out / ".fewlabel.running"
    locks = out / ".snakemake" / "locks"
    folder = str(out.resolve())
    try:
        lock = filelock.FileLock(out / ".fewlabel.lock").acquire(_WAIT_SECONDS)
    except filelock.Timeout:
        raise busy from None
    with lock:
        if marker.exists():
            time.sleep(_WAIT_SECONDS * _has_survivors(folder))
            if _has_survivors(folder):
                raise busy
            shutil.rmtree(locks, ignore_errors=True)
        if not any(locks.glob("*")):
            marker.touch()
        try:
            yield {RUN_FOLDER: folder}
        finally:
            if not any(locks.glob("*")):
                marker.unlink(missing_ok=True)


def _has_survivors(folder: str) -> bool:
    """Whether any job of a killed run is still working in `folder`."""
    environments = (process.info["environ"] or {} for process in psutil.process_iter(["environ"]))
    return any(environment.get(RUN_FOLDER) == folder for environment in environments)
