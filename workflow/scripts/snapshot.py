"""Take the input and the files that came back into the project, and copy its labels to Parquet."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.pipeline.intake import Intake
from fewlabel.pipeline.job import paths, running

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    intake = Intake.of_job(snakemake.wildcards["dataset"], snakemake.params.job, snakemake.input)
    for note in intake.take_in(paths(snakemake.input.reviewed)):
        logging.getLogger("fewlabel").warning(note)
    intake.snapshot().write(Path(snakemake.output.snapshot))
