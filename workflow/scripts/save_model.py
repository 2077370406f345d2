"""Write the model's folder: the final model with its thresholds, and its card."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage import objects, tables
from fewlabel.core.storage.provenance import checksum
from fewlabel.evaluate.report.card import Evidence, write_card
from fewlabel.models.saved.folder import save_model
from fewlabel.pipeline.job import paths, running

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    inputs, folder = snakemake.input, Path(snakemake.output.model)
    model = objects.load(Path(inputs.model))
    model.operating_points = objects.load(Path(inputs.thresholds))
    save_model(model, folder)
    evidence = Evidence(
        snakemake.wildcards["dataset"],
        [(path.name, checksum(path)) for path in paths(inputs.data)],
        json.loads(Path(inputs.summary).read_text()),
        snakemake.params.job["protocol"],
        {path.stem: tables.read(path).to_pylist() for path in paths(inputs.tables)},
        json.loads(Path(inputs.shortcuts).read_text()),
        snakemake.params.job["confidence"],
    )
    write_card(model, folder, evidence)
