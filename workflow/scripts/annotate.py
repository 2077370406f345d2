"""Apply a part that learns nothing to all of a dataset's labelled documents."""

from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.job import running
from fewlabel.preprocess.files import read_corpus
from fewlabel.workspace import open_bench, write_layer

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    bench = open_bench([Path(snakemake.input.part)])
    corpus = read_corpus(Path(snakemake.input.tokens))
    write_layer(
        bench, bench.parts[snakemake.wildcards["part"]], corpus, Path(snakemake.output.layer)
    )
