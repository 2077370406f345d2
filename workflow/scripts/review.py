"""Write the files for review."""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.evaluate.selected import read_heldout
from fewlabel.evaluate.validation.unlabelled import Records
from fewlabel.models.saved.folder import load_model
from fewlabel.pipeline.job import running
from fewlabel.pipeline.workspace import preload_shards
from fewlabel.review.files import Review
from fewlabel.review.settings import ReviewSettings

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    preload_shards(snakemake.input.vectors)
    job = snakemake.params.job
    files = {name: Path(file) for name, file in snakemake.input.items() if name != "vectors"}
    model = load_model(files["model"])
    review = Review(
        Records(files["candidates"], model),
        read_heldout(files["heldout"], files["labels"], files["tokens"], model.name, job["level"]),
        json.loads(files["summary"].read_text()),
        ReviewSettings(**job["settings"]),
        job["seed"],
        {name: Path(file) for name, file in snakemake.output.items()},
    )
    for note in review.write():
        logging.getLogger("fewlabel").warning("%s: %s", snakemake.wildcards["dataset"], note)
