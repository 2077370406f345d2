"""Feature extraction (Baker et al. 2016, section 3.3).

Takes an embedding and the training set that it learned from. Gives each class's word list, and a
layer with EMBED and CLASS-SIM for every sentence and document, test documents included.
"""

from typing import TYPE_CHECKING

from fewlabel.core.storage import objects
from fewlabel.pipeline.job import running
from fewlabel.pipeline.workspace import open_workspace, write_layer, write_stage
from fewlabel.text.features.multilevel import MultilevelFeatures

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    features: MultilevelFeatures = objects.restore(snakemake.params.job["stage"])
    workspace = open_workspace(snakemake.input, snakemake.input.embedding)
    fitted = workspace.context.fitted(features)
    write_stage(workspace.context, fitted, snakemake.output.features)
    write_layer(fitted, workspace.corpus, snakemake.output.layer)
