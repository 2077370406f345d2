"""Return the predictions to the project, and write the files for review."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.evaluate.selected import read_heldout
from fewlabel.evaluate.validation.settings import ReviewSettings
from fewlabel.evaluate.validation.unlabelled import Records
from fewlabel.models.saved.folder import load_model
from fewlabel.pipeline.job import running
from fewlabel.pipeline.review import Review
from fewlabel.pipeline.stores import store_path
from fewlabel.pipeline.workspace import preload_shards

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    preload_shards(snakemake.input.vectors)
    job = snakemake.params.job
    files = {name: Path(file) for name, file in snakemake.input.items() if name != "vectors"}
    model = load_model(files["model"])
    dataset = snakemake.wildcards["dataset"]
    review = Review(
        store_path(Path(), None if job["is_project"] else dataset),
        files["snapshot"],
        job["is_project"],
        job["question"],
        job["encoder"],
        Records(files["candidates"], model),
        read_heldout(files["heldout"], files["labels"], files["tokens"], model.name, job["level"]),
        ReviewSettings(**job["settings"]),
        job["seed"],
        {name: Path(file) for name, file in snakemake.output.items()},
    )
    for note in review.write():
        logging.getLogger("fewlabel").warning("%s: %s", dataset, note)
