"""The multi-level embedding (Baker et al. 2016, equation 3).

Takes a training set: its text and its labels, and the unlabelled text. Gives a vector for each
word and each class, and the output weights with which those of new texts are inferred.
"""

from typing import TYPE_CHECKING

from fewlabel.core.storage import objects
from fewlabel.pipeline.job import running
from fewlabel.pipeline.workspace import open_workspace, write_stage
from fewlabel.text.embed.multilevel import MultilevelEmbedding

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    embedding: MultilevelEmbedding = objects.restore(snakemake.params.job["stage"])
    context = open_workspace(snakemake.input).context
    write_stage(context, context.fitted(embedding), snakemake.output.embedding)
