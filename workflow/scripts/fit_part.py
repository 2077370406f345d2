"""Fit a part and, if the rule asks for its layer, apply it to the dataset."""

from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel import storage
from fewlabel.job import paths, running
from fewlabel.workspace import open_bench, open_workspace, write_layer, write_part

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    part = storage.restore(snakemake.params.job["part"])
    files = dict(zip(snakemake.params.job["files"], paths(snakemake.input.files), strict=True))
    bench = open_bench(paths(snakemake.input.parts), files)
    if part.learns():
        workspace = open_workspace(bench, snakemake.input)
    write_part(bench, part, Path(snakemake.output.part))
    if layer := snakemake.output.get("layer"):
        write_layer(bench, part, workspace.corpus, Path(layer))
