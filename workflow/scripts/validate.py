"""Choose the final model's thresholds, and score thresholds and subgroups on test rows."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage import objects, tables
from fewlabel.evaluate.heldout import read_predictions
from fewlabel.evaluate.schemas import VALIDATION_TABLES
from fewlabel.evaluate.selection import select
from fewlabel.evaluate.validation.dataset import Validation, predictions_of
from fewlabel.pipeline.job import paths, running
from fewlabel.review.settings import ReviewSettings
from fewlabel.text.preprocess.corpus_file import read_corpus
from fewlabel.text.split.labels import LabelTable

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job, inputs = snakemake.params.job, snakemake.input
    labels, targets = (
        LabelTable.read(Path(inputs.labels)),
        ReviewSettings(**job["review"]).targets(),
    )
    pieces = read_predictions(paths(inputs.heldout), labels.classes)
    model = select([piece.fit for piece in pieces], job["models"], job["level"], job["save"])
    validation = Validation(
        snakemake.wildcards["dataset"],
        labels,
        predictions_of(model, pieces),
        job["multi_label"],
        job["draws"],
        job["seed"],
        targets=targets,
        grouped=job["grouped"],
    )
    if inputs.inner:
        validation.choose_saved(objects.load(Path(inputs.inner)))
    objects.save(validation.saved, Path(snakemake.output.thresholds))
    for name, rows in validation.tables().items():
        tables.write_rows(rows, VALIDATION_TABLES[name], Path(snakemake.output[name]))
    shortcuts = validation.shortcuts(read_corpus(Path(inputs.tokens))) if job["by_site"] else None
    Path(snakemake.output.shortcuts).write_text(json.dumps(shortcuts))
