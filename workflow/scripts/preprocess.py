"""Tokenise a dataset's labelled and unlabelled texts."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.ingest.dataset.document_file import read_documents
from fewlabel.pipeline.job import paths, running
from fewlabel.text.preprocess.corpus_file import write_corpus
from fewlabel.text.preprocess.language import is_english
from fewlabel.text.preprocess.tokens import tokenise

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    labelled, pool = map(read_documents, paths([snakemake.input.documents, snakemake.input.pool]))
    english = is_english([document.text for document in labelled + pool])
    write_corpus(tokenise(pool, english), Path(snakemake.output.pool))
    corpus = tokenise(labelled, english)
    write_corpus(corpus, Path(snakemake.output.tokens))
    counts = {"tokens": len(corpus.tokens), "vocabulary": len(corpus.words.forms)}
    Path(snakemake.output.counts).write_text(json.dumps(counts))
