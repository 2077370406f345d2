"""Score the learning curves of a dataset."""

from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage import tables
from fewlabel.evaluate.curves import learning_curves
from fewlabel.evaluate.schemas import LEARNING_CURVE
from fewlabel.pipeline.job import paths, running
from fewlabel.text.split.labels import LabelTable
from fewlabel.text.split.sets import Protocol

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job = snakemake.params.job
    rows = learning_curves(
        LabelTable.read(Path(snakemake.input.labels)),
        Protocol(**job["protocol"]),
        job["points"],
        paths(snakemake.input.heldout),
    )
    rows = [{"dataset": snakemake.wildcards["dataset"], **row} for row in rows]
    tables.write_rows(rows, LEARNING_CURVE, Path(snakemake.output.table))
