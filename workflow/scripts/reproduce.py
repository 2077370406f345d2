"""Write a study's reproduction table, and the verdicts on its claims."""

from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.core.storage import tables
from fewlabel.evaluate.reproduction import claims, reproduction
from fewlabel.evaluate.schemas import CLAIMS, REPRODUCTION
from fewlabel.evaluate.study import Study
from fewlabel.pipeline.job import paths, running

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    study = Study(**snakemake.params.job["study"])
    measured, resamples = (
        [row for path in paths(files) for row in tables.read(path).to_pylist()]
        for files in (snakemake.input.measured, snakemake.input.resamples)
    )
    figures = reproduction(
        study, Path(snakemake.input.published), measured, snakemake.params.job["differences"]
    )
    tables.write_rows(figures, REPRODUCTION, Path(snakemake.output.reproduction))
    tables.write_rows(claims(study, resamples), CLAIMS, Path(snakemake.output.claims))
