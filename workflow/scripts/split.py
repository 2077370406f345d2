"""Write one training set."""

from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.pipeline.job import running
from fewlabel.text.split.sets import Protocol, write_set

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    write_set(
        Path(snakemake.input.labels),
        Path(snakemake.input.ties),
        Protocol(**snakemake.params.job["protocol"]),
        snakemake.wildcards["set"],
        Path(snakemake.output.set),
    )
