"""Predict a file, or the dataset's own blank rows, with the final model."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.ingest.dataset.outputs import read_blank
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.userfile import stream_texts
from fewlabel.models.saved.folder import load_model
from fewlabel.models.saved.stream import Predictor
from fewlabel.pipeline.job import running
from fewlabel.pipeline.workspace import preload_shards

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    preload_shards(snakemake.input.vectors)
    model, path = load_model(Path(snakemake.input.model)), Path(snakemake.input.rows)
    source = model.source(path, Columns())
    rows = read_blank(path) if snakemake.params.blank_rows else stream_texts(source)
    written = Predictor(model).write(rows, Path(snakemake.output.predictions))
    for note in source.notes + written:
        logging.getLogger("fewlabel").warning(note)
