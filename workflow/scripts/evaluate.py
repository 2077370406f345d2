"""Score a dataset's held-out predictions."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage import tables
from fewlabel.evaluate.dataset import Evaluation
from fewlabel.pipeline.job import running

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    dataset, inputs = snakemake.wildcards["dataset"], snakemake.input
    evaluation = Evaluation.of_job(dataset, inputs, snakemake.params.job)
    counts = json.loads(Path(inputs.counts).read_text())
    tables.write_each(evaluation.tables(counts), dict(snakemake.output.items()))
