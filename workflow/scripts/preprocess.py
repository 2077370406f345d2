"""Tokenise a dataset's labelled and unlabelled texts."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.ingest.documents import read_documents
from fewlabel.pipeline.job import running
from fewlabel.preprocess.files import write_corpus
from fewlabel.preprocess.tokens import tokenise

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    write_corpus(tokenise(read_documents(Path(snakemake.input.pool))), Path(snakemake.output.pool))
    corpus = tokenise(read_documents(Path(snakemake.input.documents)))
    write_corpus(corpus, Path(snakemake.output.tokens))
    counts = {"tokens": len(corpus.tokens), "vocabulary": len(corpus.words.forms)}
    Path(snakemake.output.counts).write_text(json.dumps(counts))
