"""The workflow inside another, and inside its conda environment."""

import shutil

import pytest
import yaml

from support import synthetic
from support.commands import results_of, rows, run, snakemake
from support.in_process import run_snakemake

MODULE = """
import fewlabel

module labels:
    snakefile: fewlabel.SNAKEFILE
    config: {config!r}

use rule * from labels as labels_*
"""


def test_a_module_reads_a_file_that_the_other_workflow_makes(tmp_path):
    synthetic.save(synthetic.documents(12), tmp_path / "raw.csv")
    own = 'rule export:\n    output: "data.csv"\n    shell: "cp raw.csv {output}"\n'
    config = {"datasets": {"mine": {"path": "data.csv"}}}
    (tmp_path / "Snakefile").write_text(MODULE.format(config=config) + own)
    assert "labels_final_model" in run_snakemake("--dry-run", cwd=tmp_path)
    run("snakemake", "--cores", "1", "labels_metamap", cwd=tmp_path)
    assert len(list((tmp_path / "results/metamap/mine").glob("*.txt"))) == 12
    assert len(rows(tmp_path / "work/datasets/mine/labels.parquet")) == 12


def test_a_module_refuses_an_input_that_it_would_overwrite(tmp_path):
    config = {"datasets": {"mine": {"path": "results/review/mine/ranked.xlsx"}}}
    (tmp_path / "Snakefile").write_text(MODULE.format(config=config))
    assert "would overwrite this input" in run_snakemake("--dry-run", cwd=tmp_path, status=2)


@pytest.mark.slow
def test_the_example_as_a_module_gives_the_same_tables(example, tmp_path):
    (tmp_path / "Snakefile").write_text(MODULE.format(config={"run": ["example"]}))
    run("snakemake", "--cores", "2", cwd=tmp_path)
    assert results_of(tmp_path) == results_of(example / "run")


@pytest.mark.slow
def test_the_example_in_conda_gives_much_the_same_scores(example, tmp_path):
    if not shutil.which("conda"):
        pytest.skip("needs conda")
    snakemake(tmp_path, "--sdm", "conda", root=example / "clone")
    record = yaml.safe_load((tmp_path / "results/run_config.yaml").read_text())
    (python,) = tmp_path.glob(".snakemake/conda/*/bin/python")
    assert record["provenance"]["versions"]["python"] in run(python, "--version")
    # conda-forge's builds round differently, and in a network that grows like a change of seed.
    ours, theirs = (
        [
            row["value"]
            for row in rows(folder / "results/tables/leaderboard.parquet")
            if row["metric"] == "micro_f1" and row["model"] != "nbow-gm"
        ]
        for folder in (tmp_path, example / "run")
    )
    assert ours == pytest.approx(theirs, abs=0.5)
