import re

import pytest

from support import synthetic
from support.commands import results_of, rows, run, snakemake
from support.stages import ROOT

PROFILES = ROOT / "workflow" / "profiles"


@pytest.mark.slurm
def test_the_default_models_on_slurm_give_the_tables_of_a_local_run(encoder_folder, tmp_path):
    data = synthetic.documents(90)
    data[60:] = [row | {"label": ""} for row in data[60:]]
    config = {
        "datasets": {
            "data": {"path": str(synthetic.save(data, tmp_path / "data.csv")), "folds": 2}
        },
        "models": {"stack-encoder": {"encoder": {"folder": str(encoder_folder)}}},
        "learning_curve": {"models": ["tfidf-svm"], "seeds": 1, "budgets": [15]},
        "encode_shards": 2,
    }
    options = "--slurm-no-account --slurm-status-command squeue --jobs 2 --cores 16"
    options += " --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2"
    output = snakemake(
        tmp_path / "slurm", "--profile", PROFILES / "slurm", *options.split(), config=config
    )
    submitted = re.findall(
        r"submitted with SLURM jobid .*slurm_logs/(?:rule|group)_([a-z_]+)", output
    )
    assert (submitted.count("encode"), submitted.count("train")) == (2, 6)
    assert "encoder" not in submitted  # it may download, so it runs on the submit host
    snakemake(tmp_path / "local", "--max-threads", "1", config=config)
    assert results_of(tmp_path / "slurm") == results_of(tmp_path / "local")


def test_a_configured_slurm_is_left_alone(tmp_path):
    (conf := tmp_path / "slurm.conf").write_text("theirs")
    command = [ROOT / "tests/cluster/with-slurm", "touch", tmp_path / "ran"]
    output = run(*command, status=1, env={"FEWLABEL_TEST_SLURM_CONF": str(conf)})
    assert "already configured" in output
    assert (conf.read_text(), (tmp_path / "ran").exists()) == ("theirs", False)


@pytest.mark.slow
def test_the_generic_profile_with_a_local_submit_command(tmp_path):
    submit = tmp_path / "submit"
    submit.write_text('#!/bin/sh\necho "$1 $2" >> submitted\nsh "$3" >> jobs.log 2>&1\necho $$\n')
    submit.chmod(0o755)
    synthetic.save(synthetic.documents(30), tmp_path / "data.csv")
    config = {"datasets": {"data": {"path": "data.csv", "models": ["bow-svm"], "folds": 2}}}
    command = f"{submit} {{threads}} {{resources.gpu}}"
    options = ["--cluster-generic-submit-cmd", command, "--seconds-between-status-checks", "1"]
    target = "results/heldout/data.parquet"
    snakemake(tmp_path, target, "--profile", PROFILES / "cluster-generic", *options, config=config)
    assert len(rows(tmp_path / target)) == 30
    # Ingest with preprocess, both splits together, two fits, and the scoring.
    assert len((tmp_path / "submitted").read_text().splitlines()) == 5
