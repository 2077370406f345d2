"""Clustering over K (Liu et al. 2017, section 3.3).

Takes word vectors. Gives each word's cluster for every K of the sweep, from one run of global
k-means. A model later chooses its K on dev data.
"""

from typing import TYPE_CHECKING

from fewlabel.core.storage import objects
from fewlabel.pipeline.job import running
from fewlabel.pipeline.workspace import open_context, write_stage
from fewlabel.text.cluster.concepts import WordClusters

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    clusters: WordClusters = objects.restore(snakemake.params.job["stage"])
    context = open_context(snakemake.input.vectors)
    write_stage(context, context.fitted(clusters), snakemake.output.clusters)
