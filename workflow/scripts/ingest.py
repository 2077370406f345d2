"""Read a dataset, and say what the user should know about it."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage import objects
from fewlabel.ingest.dataset.assembly import DatasetFiles, read_dataset
from fewlabel.ingest.dataset.outputs import IngestFiles, write_dataset
from fewlabel.ingest.source_settings import SourceSettings
from fewlabel.pipeline.job import paths, running

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job = snakemake.params.job
    settings = SourceSettings(**job["settings"])
    reader = objects.restore(job["reader"])
    labelled, unlabelled = paths(snakemake.input.labelled), paths(snakemake.input.unlabelled)
    files = DatasetFiles(labelled, unlabelled, Path(snakemake.input.snapshot))
    dataset = read_dataset(reader, settings, files, job["folds"], job["seed"])
    out = IngestFiles(**{name: Path(file) for name, file in snakemake.output.items()})
    for note in write_dataset(dataset, settings, job["seed"], out):
        logging.getLogger("fewlabel").warning("%s: %s", snakemake.wildcards["dataset"], note)
