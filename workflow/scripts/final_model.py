"""Fit the selected model on all labelled data."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage import objects
from fewlabel.evaluate.selection import read_fits, select
from fewlabel.evaluate.validation.dataset import inner_predictions
from fewlabel.models.answers.taught import with_answers
from fewlabel.models.saved.model import fit_model
from fewlabel.pipeline.job import paths, running
from fewlabel.pipeline.workspace import open_workspace

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job = snakemake.params.job
    models = objects.restore(job["models"])
    fits = [fit for path in paths(snakemake.input.heldout) for fit in read_fits(path)]
    name = select(fits, models, job["level"], job["save"])
    context = open_workspace(snakemake.input, snakemake.input.stages).context
    columns = json.loads(Path(snakemake.input.summary).read_text())["columns"]
    classifier = with_answers(models[name], context.training)
    model = fit_model(name, classifier, context, columns, objects.restore(job["cleaning"]))
    objects.save(model, Path(snakemake.output.model))
    objects.save(inner_predictions(model), Path(snakemake.output.inner))
