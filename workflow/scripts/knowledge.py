"""Concept annotation, first step: compile a knowledge base.

Takes WordNet, a lexicon, the UMLS or MetaMap's output. Gives tables from words and phrases to
concepts, which serve all folds and datasets, and go into the saved model.
"""

from typing import TYPE_CHECKING

from fewlabel.core.fitting import LayerStage
from fewlabel.core.storage import objects
from fewlabel.pipeline.job import running
from fewlabel.pipeline.workspace import open_context, write_stage

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    job = snakemake.params.job
    source: LayerStage = objects.restore(job["stage"])
    context = open_context(files=dict(zip(job["files"], snakemake.input.files, strict=True)))
    write_stage(context, context.fitted(source), snakemake.output.source)
