"""Choose the final model's thresholds, and score thresholds and subgroups on test rows."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage import objects, tables
from fewlabel.evaluate.dataset import Evaluation
from fewlabel.evaluate.validation.dataset import Validation
from fewlabel.evaluate.validation.settings import ReviewSettings
from fewlabel.pipeline.job import running
from fewlabel.text.preprocess.corpus_file import read_corpus

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job, inputs = snakemake.params.job, snakemake.input
    validation = Validation(
        Evaluation.of_job(snakemake.wildcards["dataset"], inputs, snakemake.params.evaluation),
        targets=ReviewSettings(**job["review"]).targets(),
        grouped=job["grouped"],
    )
    if inputs.inner:
        validation.choose_thresholds(objects.load(Path(inputs.inner)))
    objects.save(validation.thresholds, Path(snakemake.output.thresholds))
    tables.write_each(validation.tables(), dict(snakemake.output.items()))
    shortcuts = validation.shortcuts(read_corpus(Path(inputs.tokens))) if job["by_site"] else None
    Path(snakemake.output.shortcuts).write_text(json.dumps(shortcuts))
