"""Estimate each class's share of the unlabelled records. Without a final model, there is none."""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage import objects, tables
from fewlabel.evaluate.schemas import PREVALENCE
from fewlabel.evaluate.validation.counting import Counting
from fewlabel.evaluate.validation.unlabelled import Records
from fewlabel.pipeline.job import running
from fewlabel.pipeline.workspace import open_context, preload_shards
from fewlabel.text.preprocess.corpus_file import read_corpus
from fewlabel.text.split.labels import LabelTable

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job, inputs, dataset = snakemake.params.job, snakemake.input, snakemake.wildcards["dataset"]
    rows, statement = list[dict](), ""
    if inputs:
        preload_shards(inputs.vectors)
        counting = Counting(
            LabelTable.read(Path(inputs.labels)),
            read_corpus(Path(inputs.tokens)),
            Records(Path(inputs.candidates), objects.load(Path(inputs.model))),
            job["by_class"],
            job["seed"],
        )
        predicted = json.loads(Path(inputs.predicted).read_text())
        rows, statement = counting.table(predicted, open_context(inputs.encoders).stages.values())
    if statement and not rows:
        logging.getLogger("fewlabel").warning("%s: %s", dataset, statement)
    rows = [row | {"dataset": dataset} for row in rows]
    tables.write_rows(rows, PREVALENCE, Path(snakemake.output.table), statement=statement)
