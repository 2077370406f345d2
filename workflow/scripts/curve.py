"""Fit a model on nested budgets of one training set, and predict its test documents."""

from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage import objects
from fewlabel.models.curve import budget_contexts
from fewlabel.pipeline.heldout import write_heldout
from fewlabel.pipeline.job import running
from fewlabel.pipeline.workspace import open_workspace

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job = snakemake.params.job
    workspace = open_workspace(snakemake.input, snakemake.input.stages)
    contexts = budget_contexts(workspace.context, job["budgets"], int(snakemake.wildcards["seed"]))
    models, out = objects.restore(job["models"]), Path(snakemake.output.heldout)
    write_heldout(workspace, contexts, models, job["levels"], False, out)
