"""Export a dataset's texts for MetaMap."""

from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.ingest.dataset.document_file import read_documents
from fewlabel.pipeline.job import running
from fewlabel.text.annotate.metamap_texts import export_texts
from fewlabel.text.split.labels import LabelTable

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    documents = read_documents(Path(snakemake.input.documents))
    ids = LabelTable.read(Path(snakemake.input.labels)).ids("document")
    export_texts(ids, [document.text for document in documents], Path(snakemake.output.index))
