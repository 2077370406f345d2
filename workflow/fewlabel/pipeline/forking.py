"""Start the jobs of a local run as copies of one process that has imported the libraries.

A new Python process takes about a second to import scikit-learn, and four more for torch and
transformers. With few labels, most jobs take less than that to do their work.
"""

import atexit
import gc
import multiprocessing
import os
import runpy
import shlex
import sys
import tempfile
import threading
import time
from contextlib import suppress
from multiprocessing.connection import wait
from subprocess import CalledProcessError

import psutil
from snakemake import script
from snakemake.benchmark import benchmarked

_ALWAYS_IMPORTED = [
    __name__,
    "fewlabel.pipeline.plan",
    "fewlabel.pipeline.workspace",
    "pandas",  # PyArrow imports it to build any array
]
# What is imported as well if the run has a job of this rule.
_IMPORTED_FOR = {
    "train": ["fewlabel.models.stack.model", "sklearn.svm", "sklearn.neural_network"],
    "vectors": ["gensim.models", "torch"],
    "encode": ["fewlabel.text.encoders.onnx_transformer"],
}
# These do not wait for those imports, so that a mistake in the input is reported at once.
_READING_RULES = ("fetch", "snapshot", "ingest", "run_config")
_CONTEXT = multiprocessing.get_context("forkserver")
# Starting a process polls all the others, which must not happen while one of them is joined.
_POLLING = threading.Lock()


def fork_jobs(rules: set[str]) -> None:
    """Make Snakemake fork its scripts from now on. `rules` are those that have a job to run."""
    # A process that has started a pool of threads cannot be forked safely.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    needed = [module for rule in _IMPORTED_FOR if rule in rules for module in _IMPORTED_FOR[rule]]
    _CONTEXT.set_forkserver_preload(_ALWAYS_IMPORTED + needed)
    _CONTEXT.set_executable(shlex.split(sys.executable)[0])  # `plan_run` has quoted it
    script.PythonScript = ForkedScript  # type: ignore[misc]
    atexit.register(_stop_server)


class ForkedScript(script.PythonScript):
    """A rule's script, which is forked unless it needs threads, a GPU or its own environment."""

    def execute_script(self, fname: str, edit: bool = False) -> None:
        """Run the script that Snakemake has written to `fname`, and wait for it."""
        own_environment = self.conda_env or self.container_img or self.env_modules
        own_hardware = self.threads > 1 or self.resources.get("gpu")
        if own_environment or own_hardware or self.rulename in _READING_RULES:
            super().execute_script(fname, edit)
            return
        process = _CONTEXT.Process(target=_run, args=(fname, self.resources.get("tmpdir")))
        try:
            with _POLLING:
                process.start()
        except OSError:  # as when the path of TMPDIR is too long for the server's socket
            super().execute_script(fname, edit)
            return
        started = time.perf_counter()
        try:
            with benchmarked(process.pid, self.bench_record):
                wait([process.sentinel])
        except psutil.NoSuchProcess:  # a short job has ended before it could be measured
            if self.bench_record:
                self.bench_record.running_time = time.perf_counter() - started
        with _POLLING:
            process.join()
        if process.exitcode:
            raise CalledProcessError(process.exitcode, fname)


def _stop_server() -> None:
    """End the process that jobs are copied from. Waiting for it lets `time` count their work."""
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if "multiprocessing.forkserver" in " ".join(child.cmdline()):
                child.kill()
                child.wait()


def _run(path: str, temporary_folder: str | None) -> None:
    gc.freeze()  # a search for garbage among the imports would copy all their memory
    tempfile.tempdir = temporary_folder
    runpy.run_path(path, run_name="__main__")
