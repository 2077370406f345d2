"""Score a dataset's held-out predictions."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage import tables
from fewlabel.evaluate.dataset import Evaluation
from fewlabel.evaluate.heldout import read_predictions
from fewlabel.pipeline.job import paths, running
from fewlabel.text.split.labels import LabelTable
from fewlabel.text.split.sets import Protocol

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job = snakemake.params.job
    evaluation = Evaluation(
        snakemake.wildcards["dataset"],
        job["models"],
        job["levels"],
        Protocol(**job["protocol"]),
        job["draws"],
        job["save"],
    )
    labels = LabelTable.read(Path(snakemake.input.labels))
    counts = json.loads(Path(snakemake.input.counts).read_text())
    pieces = read_predictions(paths(snakemake.input.heldout), labels.classes)
    for name, table in evaluation.tables(labels, pieces, counts).items():
        tables.write(table, Path(snakemake.output[name]))
