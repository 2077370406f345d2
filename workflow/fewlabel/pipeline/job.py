"""The context of every script: its log, its limit on threads, and its errors for the user."""

import errno
import gc
import logging
import os
import re
import sys
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fewlabel.core.errors import InputError

# How the lines for the user start. The command line picks them out of Snakemake's output.
PROGRESS, WARNING, BAD_INPUT, FAILURE = (
    f"fewlabel {kind}: " for kind in ("progress", "warning", "bad input", "failed")
)
# `fewlabel run` sets this variable to the working directory, for Snakemake and all its jobs.
RUN_FOLDER = "FEWLABEL_RUN_FOLDER"
DISK_FULL = "the disk is full. Free some space, and run the same command again."
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
)


def paths(files: Iterable[str]) -> list[Path]:
    """A rule's list of files, as paths."""
    return [Path(file) for file in files]


def peak_megabytes() -> int:
    """The most memory that this process has held."""
    if (status := Path("/proc/self/status")).exists():
        return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) >> 10
    import psutil

    # Windows keeps the peak too. macOS tells only what is held now.
    memory = psutil.Process().memory_info()
    return int(getattr(memory, "peak_wset", memory.rss)) >> 20


@contextmanager
def running(snakemake: Any) -> Iterator[None]:
    """Send all output to the rule's log, and progress, warnings and errors to the terminal too."""
    from threadpoolctl import threadpool_limits

    # Imports create many objects and no garbage, so search for garbage less often.
    gc.set_threshold(10_000)
    shown = [value for wildcard, value in snakemake.wildcards.items() if wildcard != "key"]
    name = " ".join([snakemake.rule, *shown])
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(snakemake.threads)))
    terminal = os.fdopen(os.dup(2), "w", buffering=1, encoding="utf-8", errors="replace")
    try:
        with Path(snakemake.log[0]).open("wb") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        _log_to(terminal, name)
        with threadpool_limits(snakemake.threads):
            yield
        print(f"Used {time.process_time():.1f} CPU seconds and {peak_megabytes()} MB.")
    except Exception as error:
        with suppress(OSError):
            traceback.print_exc()
        if isinstance(error, InputError):
            print(*(BAD_INPUT + line for line in str(error).splitlines()), sep="\n", file=terminal)
            sys.exit(2)
        advice = f"{type(error).__name__}: {error}. The traceback is in {snakemake.log[0]}."
        if getattr(error, "errno", None) == errno.ENOSPC or os.strerror(errno.ENOSPC) in str(error):
            advice = DISK_FULL
        print(f"{FAILURE}{name}: {advice}", file=terminal)
        sys.exit(1)
    gc.freeze()  # or Python would search all objects for garbage on its way out


def _log_to(terminal: Any, name: str) -> None:
    class Terminal(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            start = f"{PROGRESS}{name}: " if record.levelno == logging.INFO else WARNING
            print(start + record.getMessage(), file=terminal)

    logger, to_file = logging.getLogger("fewlabel"), logging.StreamHandler()
    to_file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger.handlers = [to_file, Terminal(logging.INFO)]
    logger.setLevel(logging.DEBUG)
    logger.propagate = False
