"""The command line and the workflow, with Snakemake and every job inside the test's own process.

The Snakefile, the rules and the scripts are the real ones. Only the processes are left out, so
nothing is imported twice, a small run takes seconds, and `monkeypatch` reaches the jobs. A test of
kills, locks, threads or the installation needs `support.commands.run` instead.
"""

import gc
import io
import logging
import os
import runpy
import subprocess
import sys
import tempfile
import threading
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from unittest import mock

import snakemake.cli
from snakemake.script import PythonScript

from fewlabel import cli
from fewlabel.pipeline import job, start
from fewlabel.text.encoders import cache

# After the flags of `fewlabel run`: two folds, and no learning curves.
QUICK = ["--", "--config", "folds=2", "learning_curve={seeds: 0}"]

_ONE_JOB = threading.Lock()
_REAL_POPEN = subprocess.Popen


def run_fewlabel(*arguments, cwd=".", status=0, env=None):
    """What `fewlabel ARGUMENTS` prints on both streams, after checking its exit status."""
    output = io.StringIO()
    with (
        chdir(cwd),
        mock.patch.dict(os.environ, env or {}),
        mock.patch("subprocess.Popen", _popen),
        redirect_stdout(output),
        redirect_stderr(output),
    ):
        found = cli.main(list(map(str, arguments)))
    assert found == status, output.getvalue()[-4000:]
    return output.getvalue()


def run_snakemake(*arguments, cwd=".", status=0, env=None):
    """What `snakemake ARGUMENTS` prints on both streams, after checking its exit status."""
    found, output = _snakemake(list(map(str, arguments)), cwd, env or {})
    assert found == status, output[-4000:]
    return output


class _FinishedSnakemake(io.StringIO):
    """What `fewlabel run` uses of its Snakemake process."""

    def __init__(self, returncode, output):
        super().__init__(output)
        self.returncode, self.stdout = returncode, self


def _popen(command, *arguments, **options):
    if command[1:3] != ["-m", "snakemake"]:
        return _REAL_POPEN(command, *arguments, **options)
    return _FinishedSnakemake(*_snakemake(command[3:], options["cwd"], options["env"]))


def _snakemake(arguments, cwd, env):
    with (
        tempfile.TemporaryFile("a+", buffering=1, encoding="utf-8") as output,
        chdir(cwd),
        mock.patch.dict(os.environ, env),
        mock.patch.multiple(sys, path=sys.path.copy(), executable=sys.executable),
        mock.patch.object(start, "RUN_FOLDER", "UNSET"),  # no job is forked
        # Snakemake reports progress while a job has standard error.
        mock.patch("snakemake_logger_plugin_fewlabel._say", partial(print, file=output)),
        mock.patch.object(PythonScript, "execute_script", _execute_script),
        mock.patch("subprocess.Popen", _REAL_POPEN),
        _descriptors_to(output),
        redirect_stdout(output),
        redirect_stderr(output),
    ):
        try:
            snakemake.cli.main(["--scheduler=greedy", *arguments])
        except SystemExit as end:
            output.seek(0)
            return end.code, output.read()


def _execute_script(script, path, edit=False):
    """Run a job, and undo what it does to the process: a job expects to have its own."""
    logger = logging.getLogger("fewlabel")
    script.bench_record.running_time = 0
    with (
        _ONE_JOB,
        mock.patch.multiple(logger, handlers=[], propagate=True, level=logger.level),
        mock.patch.dict(cache.preloaded, clear=True),
        mock.patch.object(gc, "freeze"),
        # Once numba has started its threads, it refuses to compile if their number is changed.
        mock.patch.object(job, "THREAD_VARIABLES", {*job.THREAD_VARIABLES} - {"NUMBA_NUM_THREADS"}),
        mock.patch.object(sys, "path", sys.path.copy()),  # each script doubles it
        _descriptors_to(None),
        open(1, "w", buffering=1, encoding="utf-8", closefd=False) as log,
        redirect_stdout(log),
        redirect_stderr(log),
    ):
        try:
            runpy.run_path(path, run_name="__main__")
        except SystemExit as end:
            raise subprocess.CalledProcessError(end.code, path) from None


@contextmanager
def _descriptors_to(file):
    """Point standard output and error at `file`, if there is one, and restore them afterwards."""
    saved = {number: os.dup(number) for number in (1, 2)}
    for number in saved if file else ():
        os.dup2(file.fileno(), number)
    try:
        yield
    finally:
        for number, copy in saved.items():
            os.dup2(copy, number)
            os.close(copy)
