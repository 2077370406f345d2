"""Get a pretrained encoder.

Takes its name or folder, and a dataset's texts, whose language chooses the default. Gives its
weights, and says how long the run will take. This is the only job that needs the model hub.
"""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage import objects
from fewlabel.pipeline.encoding import estimate, texts_to_encode
from fewlabel.pipeline.job import running
from fewlabel.pipeline.workspace import open_context, write_stage
from fewlabel.text.encoders.encoder import Encoder

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job, log = snakemake.params.job, logging.getLogger("fewlabel")
    encoder: Encoder = objects.restore(job["stage"])
    context = open_context(files=dict(zip(job["files"], snakemake.input.files, strict=True)))
    texts = texts_to_encode(snakemake.input, job["texts"])
    encoder.load(texts.english, context.paths)
    if encoder.missing_:
        log.warning("The run goes on without a pretrained encoder. %s", encoder.missing_)
    elif encoder.device == "cpu":  # this job runs on the submit host, and asks for no GPU
        log.info(
            estimate(encoder, texts, snakemake.resources["fits"], snakemake.resources["effort"])
        )
    write_stage(context, encoder, snakemake.output.encoder)
    status = {"dataset": snakemake.wildcards["dataset"], "missing": encoder.missing_}
    Path(snakemake.output.status).write_text(json.dumps(status | encoder.card_))
