"""Predict a file, or the dataset's own blank rows, with the final model."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.ingest.files import read_blank
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.userfile import stream_texts
from fewlabel.pipeline.job import running
from fewlabel.pipeline.workspace import preload_shards
from fewlabel.predict.folder import load_model
from fewlabel.predict.stream import write_predictions

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    preload_shards(snakemake.input.vectors)
    model, source = load_model(Path(snakemake.input.model)), Path(snakemake.input.rows)
    notes: list[str] = []
    rows = (
        read_blank(source)
        if snakemake.params.blank_rows
        else stream_texts(source, Columns(**model.columns), notes)
    )
    notes += write_predictions(model, rows, None, Path(snakemake.output.predictions))
    for note in notes:
        logging.getLogger("fewlabel").warning(note)
