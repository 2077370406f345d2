"""Fit models on one training set, and predict its test documents."""

from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel import storage
from fewlabel.job import paths, running
from fewlabel.train.heldout import read_choices, write_heldout
from fewlabel.workspace import open_bench, open_workspace

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job = snakemake.params.job
    workspace = open_workspace(open_bench(paths(snakemake.input.parts)), snakemake.input)
    workspace.bench.choices = read_choices(paths(snakemake.input.choices))
    models, out = storage.restore(job["models"]), Path(snakemake.output.heldout)
    write_heldout(workspace, [workspace.bench], models, job["levels"], job["explain"], out)
