"""Fit models on one training set, and predict its test documents."""

from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage import objects
from fewlabel.pipeline.heldout import read_choices, write_heldout
from fewlabel.pipeline.job import paths, running
from fewlabel.pipeline.workspace import open_workspace

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job = snakemake.params.job
    workspace = open_workspace(snakemake.input, snakemake.input.stages)
    workspace.context.choices = read_choices(paths(snakemake.input.choices))
    models, out = objects.restore(job["models"]), Path(snakemake.output.heldout)
    write_heldout(workspace, [workspace.context], models, job["levels"], job["explain"], out)
