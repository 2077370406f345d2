"""Which jobs are forked from a process that has the imports, and how their failures are seen."""

import sys

import pytest

from support.commands import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked on Linux alone")

SNAKEFILE = """
from fewlabel.pipeline.forking import fork_jobs

onstart:
    fork_jobs(set())

for name, count in [("plain", 1), ("threaded", 2), ("ingest", 1), ("failing", 1)]:
    rule:
        name: name
        output: f"{name}.txt"
        benchmark: f"{name}.tsv"
        threads: count
        script: "job.py"
"""
JOB = """
import sys
with open(snakemake.output[0], "w") as file:
    file.write("forked" if "pandas" in sys.modules else "new")
sys.exit(snakemake.rule == "failing")
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    (tmp_path / "job.py").write_text(JOB)
    return tmp_path


def test_plain_jobs_are_forked_and_one_that_fails_leaves_no_output(folder):
    rules = ["plain", "threaded", "ingest", "failing"]
    output = run("snakemake", *rules, "--cores", "2", "--keep-going", cwd=folder, status=1)
    assert "Error in rule failing" in output
    started = {file.stem: file.read_text() for file in folder.glob("*.txt")}
    assert started == {"plain": "forked", "threaded": "new", "ingest": "new"}


def test_a_job_that_ends_before_it_is_measured_succeeds(folder):
    late = """
import time, psutil
from fewlabel.pipeline import forking

def measure_late(pid, record, measure=forking.benchmarked):
    while psutil.pid_exists(pid):
        time.sleep(0.05)
    return measure(pid, record)

forking.benchmarked = measure_late
"""
    (folder / "Snakefile").write_text(late + SNAKEFILE)
    run("snakemake", "plain", "--cores", "1", cwd=folder)
    assert (folder / "plain.txt").read_text() == "forked"
    assert (folder / "plain.tsv").exists()


def test_a_job_runs_although_the_temporary_folder_is_too_deep_for_a_socket(folder):
    (deep := folder / ("a" * 120)).mkdir()
    run("snakemake", "plain", "--cores", "1", cwd=folder, env={"TMPDIR": str(deep)})
    assert (folder / "plain.txt").exists()
