"""Put the files to fill in into the results."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.pipeline.job import running
from fewlabel.pipeline.returned import publish

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    fresh = {Path(snakemake.output[name]): Path(file) for name, file in snakemake.input.items()}
    for note in publish(fresh, snakemake.wildcards["dataset"]):
        logging.getLogger("fewlabel").warning(note)
