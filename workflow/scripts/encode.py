"""Encode one shard of a dataset's texts.

Takes the encoder and the texts. Gives their vectors, which all folds share, since a frozen encoder
learns nothing. A text that any earlier run has encoded comes from the user's cache.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage import objects
from fewlabel.pipeline.encoding import texts_to_encode, write_shard
from fewlabel.pipeline.job import running
from fewlabel.text.encoders.encoder import Encoder

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job = snakemake.params.job
    encoder: Encoder = objects.load(Path(snakemake.input.encoder))["stage"]
    encoder.require_device()
    texts = texts_to_encode(snakemake.input, job["texts"])
    shard = slice(int(snakemake.wildcards["shard"]), None, job["shards"])
    write_shard(encoder, texts.training[shard], snakemake.output.training)
    write_shard(encoder, texts.records[shard], snakemake.output.records)
