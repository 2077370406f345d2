"""Write the report."""

from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.evaluate.report.page import write_report
from fewlabel.pipeline.job import paths, running

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job = snakemake.params.job
    inputs = {name: paths(files) for name, files in snakemake.input.items()}
    settings = job["settings"] | {"parents": snakemake.params.parents}
    write_report(inputs, job["datasets"], settings, Path(snakemake.output.page))
