"""Join each table of all datasets."""

from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from fewlabel.core.storage import tables
from fewlabel.pipeline.job import paths, running

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    for name, file in snakemake.output.items():
        joined = pa.concat_tables(map(tables.read, paths(snakemake.input[name])))
        tables.write(joined, Path(file))
