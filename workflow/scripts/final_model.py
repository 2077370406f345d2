"""Fit the selected model on all labelled data, and write its folder."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel import storage
from fewlabel.evaluate.selection import read_fits, select
from fewlabel.job import paths, running
from fewlabel.predict.folder import save_model
from fewlabel.predict.model import fit_model
from fewlabel.workspace import open_bench, open_workspace

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job = snakemake.params.job
    models = storage.restore(job["models"])
    fits = [fit for path in paths(snakemake.input.heldout) for fit in read_fits(path)]
    name = select(fits, models, job["level"])
    bench = open_workspace(open_bench(paths(snakemake.input.parts)), snakemake.input).bench
    columns = json.loads(Path(snakemake.input.summary).read_text())["columns"]
    model = fit_model(name, models[name], bench, columns, storage.restore(job["cleaning"]))
    save_model(model, Path(snakemake.output.model))
