"""One `fewlabel run` at a time in a folder, also after one was killed."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import psutil

from fewlabel.core.errors import InputError

# In the environment of a run's Snakemake and jobs, which may outlive the command that started them.
_VARIABLE = "FEWLABEL_RUN_FOLDER"
# The jobs of a killed run take a moment to end.
_WAIT_SECONDS = 2


@contextmanager
def sole_run(out: Path) -> Iterator[dict[str, str]]:
    """Hold a lock that ends with its process, and give the environment for the run's processes.

    A further file stands from start to end, which is how a killed run is known, whose lock of
    Snakemake's is then cleared. Without that file, such a lock is another Snakemake's, and stays.
    """
    busy = InputError(
        f"{out}: another run is working here. Wait for it, or give --out another folder."
    )
    running, locks, folder = (
        out / ".fewlabel.running",
        out / ".snakemake" / "locks",
        str(out.resolve()),
    )
    try:
        lock = filelock.FileLock(out / ".fewlabel.lock").acquire(_WAIT_SECONDS)
    except filelock.Timeout:
        raise busy from None
    with lock:
        if running.exists():
            time.sleep(_WAIT_SECONDS * _has_survivors(folder))
            if _has_survivors(folder):
                raise busy
            shutil.rmtree(locks, ignore_errors=True)
        if not any(locks.glob("*")):
            running.touch()
        try:
            yield {_VARIABLE: folder}
        finally:
            if not any(locks.glob("*")):
                running.unlink(missing_ok=True)


def _has_survivors(folder: str) -> bool:
    environments = (process.info["environ"] or {} for process in psutil.process_iter(["environ"]))
    return any(environment.get(_VARIABLE) == folder for environment in environments)
