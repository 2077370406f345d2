"""Estimate each class's share of the records. Without a final model, there is none."""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage import objects, tables
from fewlabel.evaluate.schemas import PREVALENCE
from fewlabel.evaluate.validation.counting import Counting
from fewlabel.evaluate.validation.unlabelled import Records
from fewlabel.pipeline.job import running
from fewlabel.pipeline.shares import project_shares
from fewlabel.pipeline.workspace import open_context, preload_shards
from fewlabel.text.preprocess.corpus_file import read_corpus
from fewlabel.text.split.labels import LabelTable

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job, inputs, dataset = snakemake.params.job, snakemake.input, snakemake.wildcards["dataset"]
    review, rows, statement, shares = snakemake.params.review, list[dict](), "", None
    if inputs:
        preload_shards(inputs.vectors)
        records = Records(Path(inputs.candidates), objects.load(Path(inputs.model)))
        counts = json.loads(Path(inputs.predicted).read_text())
        naive = {label: count / len(records) for label, count in counts.items()}
        if review["is_project"]:
            rows, shares = project_shares(Path(), review["question"], naive)
        if not rows:
            labels, corpus = LabelTable.read(Path(inputs.labels)), read_corpus(Path(inputs.tokens))
            counting = Counting(labels, corpus, records, job["by_class"], job["seed"])
            rows, statement = counting.table(naive, open_context(inputs.encoders).stages.values())
    if statement and not rows and not shares:
        logging.getLogger("fewlabel").warning("%s: %s", dataset, statement)
    rows = [row | {"dataset": dataset} for row in rows]
    out = Path(snakemake.output.table)
    tables.write_rows(rows, PREVALENCE, out, statement=statement, shares=shares)
