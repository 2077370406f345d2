"""Run Snakemake as a user does."""

import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
import yaml

from support.stages import ROOT

ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}


def run(*command, cwd=None, status=0, env=None):
    """The command's output, after checking how it ended."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=ENVIRONMENT | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == status, done.stdout[-4000:]
    return done.stdout


def snakemake(directory, *arguments, config=None, studies=(), root=ROOT, runner=None, **options):
    """Run the workflow in `directory`. With `runner=in_process.run_snakemake`, it is quicker."""
    directory.mkdir(parents=True, exist_ok=True)
    files = [root / "resources" / "studies" / f"{name}.yaml" for name in studies]
    if config is not None:
        files.append(directory / "overlay.yaml")
        files[-1].write_text(yaml.safe_dump(config, sort_keys=False))
    given = ["--configfile", *files] if files else []
    start = ["--snakefile", root / "Snakefile", "--directory", directory]
    runner = runner or partial(run, "snakemake")
    return runner(*start, *given, "--cores", "2", *arguments, **options)


def planned(directory, *arguments, **options):
    """How many jobs of each rule a dry run plans."""
    output = snakemake(directory, "--dry-run", *arguments, "--quiet", "rules", **options)
    counts = {rule: int(n) for rule, n in re.findall(r"(?m)^(\w+) +(\d+)$", output)}
    return {rule: n for rule, n in counts.items() if rule not in ("all", "total")}


def rows(path):
    return pq.read_table(path).to_pylist()


def results_of(directory):
    """All result tables, without their timings."""
    found = {}
    for path in sorted((directory / "results").rglob("*.parquet")):
        kept = [row for row in rows(path) if row.get("metric") != "epoch_seconds"]
        found[str(path.relative_to(directory))] = [row | {"seconds": None} for row in kept]
    return found
