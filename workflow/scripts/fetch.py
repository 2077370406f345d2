"""Make a named resource appear in the work directory."""

from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.ingest.downloads.locate import link
from fewlabel.ingest.downloads.sources import Resource
from fewlabel.pipeline.job import running

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    link(Resource(**snakemake.params.job["source"]), Path(snakemake.output.file))
