"""Word vectors.

Takes a GloVe or word2vec file, or else a training set's labelled and unlabelled text.
Gives a vector for each word. Those from a file serve all folds and datasets.
"""

from typing import TYPE_CHECKING

from fewlabel.core.storage import objects
from fewlabel.pipeline.job import running
from fewlabel.pipeline.workspace import open_context, open_workspace, write_stage
from fewlabel.text.vectors.words import WordVectors

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job = snakemake.params.job
    vectors: WordVectors = objects.restore(job["stage"])
    if vectors.uses_training_set():
        context = open_workspace(snakemake.input).context
    else:
        context = open_context(files=dict(zip(job["files"], snakemake.input.files, strict=True)))
    write_stage(context, context.fitted(vectors), snakemake.output.vectors)
