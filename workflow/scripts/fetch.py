"""Make a named resource appear in the work directory."""

from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.fetch.locate import link
from fewlabel.fetch.sources import Source
from fewlabel.job import running

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    link(Source(**snakemake.params.job["source"]), Path(snakemake.output.file))
