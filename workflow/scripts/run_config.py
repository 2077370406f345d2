"""Record the merged config, with versions and checksums."""

from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage.provenance import write_run_config
from fewlabel.pipeline.job import paths, running

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    inputs = dict(zip(snakemake.params.files, paths(snakemake.input.files), strict=True))
    write_run_config(snakemake.params.config, inputs, Path(snakemake.output.config))
