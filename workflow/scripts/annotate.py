"""Concept annotation, second step: apply a compiled knowledge base.

Takes its tables and a dataset's tokens. Gives a concept, or the syntax, for each token.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.pipeline.job import running
from fewlabel.pipeline.workspace import open_context, write_layer
from fewlabel.text.preprocess.corpus_file import read_corpus

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    (source,) = open_context([snakemake.input.source]).stages.values()
    write_layer(source, read_corpus(Path(snakemake.input.tokens)), snakemake.output.layer)
