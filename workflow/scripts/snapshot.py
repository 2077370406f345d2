"""Take files that came back into the label store, and copy its labels to Parquet."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage import objects
from fewlabel.ingest.source_settings import SourceSettings
from fewlabel.pipeline.intake import Intake
from fewlabel.pipeline.job import paths, running

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job = snakemake.params.job
    intake = Intake(
        Path(),
        snakemake.wildcards["dataset"],
        objects.restore(job["reader"]),
        SourceSettings(**job["settings"]),
        paths(snakemake.input.labelled),
        paths(snakemake.input.unlabelled),
        Path(job["review"]),
    )
    for note in intake.take_in(paths(snakemake.input.reviewed)):
        logging.getLogger("fewlabel").warning(note)
    intake.snapshot().write(Path(snakemake.output.snapshot))
