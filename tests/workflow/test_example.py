"""The bundled example: its results, and what a change makes run again."""

import shutil
from contextlib import contextmanager

import numpy as np
import pyarrow.parquet as pq
import pytest
import yaml

import fewlabel
from support.commands import planned, rows, run, snakemake

pytestmark = pytest.mark.xdist_group("example")

MODELS = ["bow-svm", "tfidf-svm", "nbow-gm", "multilevel", "stack"]
# Rules that follow from any new fit.
DOWNSTREAM = {
    "evaluate",
    "score_curves",
    "collect",
    "final_model",
    "validate",
    "save_model",
    "prevalence",
    "predict",
    "review",
    "publish",
    "report",
    "run_config",
}
CONTRACT = {
    "tables/leaderboard": "dataset level model metric value ci_low ci_high n_train seconds "
    "selected",
    "tables/per_label": "dataset level model label precision recall f1 support",
    "tables/k_sweep": "dataset level model fold k dev_score test_score chosen",
    "tables/learning_curve": "dataset level model n_labels seed metric value",
    "heldout/example": "id level model fold gold labels p_cost",
    "predictions/example/new": "id labels p_cost evidence",
    "predictions/example/unlabelled": "id labels p_cost evidence",
    "review/example/label_next": "id p_cost uncertainty",
    "review/example/doubtful_labels": "id gold labels doubt",
}


@pytest.mark.parametrize("name", CONTRACT)
def test_results_have_the_promised_columns(name, example):
    table = pq.read_table(example / f"run/results/{name}.parquet")
    assert len(table)
    assert set(CONTRACT[name].split()) <= set(table.column_names)


def test_the_leaderboard_is_printed_and_follows_from_the_held_out_predictions(example):
    board = rows(example / "run/results/tables/leaderboard.parquet")
    held = rows(example / "run/results/heldout/example.parquet")
    board = [row for row in board if row["metric"] == "micro_f1"]
    assert [row["model"] for row in board] == MODELS * 2
    for row in board:
        own = [
            each for each in held if (each["model"], each["level"]) == (row["model"], row["level"])
        ]
        hits = sum(len({*each["gold"]} & {*each["labels"]}) for each in own)
        total = sum(len(each["gold"]) + len(each["labels"]) for each in own)
        assert row["ci_low"] < row["value"] == pytest.approx(200 * hits / total)
        assert f"{row['value']:.1f}  ({row['ci_low']:.1f}" in (example / "output.txt").read_text()


def test_a_moved_model_predicts_what_the_workflow_did(example, tmp_path):
    model = shutil.copytree(example / "run/results/models/example", tmp_path / "model")
    new, out = example / "clone/resources/example/new.csv", tmp_path / "out.parquet"
    run("fewlabel", "predict", model, new, "--out", out, cwd=tmp_path)
    assert rows(out) == rows(example / "run/results/predictions/example/new.parquet")

    text = "We followed 90 patients. Hospital costs fell by $300 per patient."
    (tmp_path / "whole.txt").write_text(text)
    run(
        "fewlabel", "predict", model, "whole.txt", "--out", out, "--level", "sentence", cwd=tmp_path
    )
    assert [row["labels"] for row in rows(out)] == [[], ["cost"]]
    assert fewlabel.load(model).predict([text]) == [["cost"]]


def test_snakemakes_own_report(example, tmp_path):
    snakemake(example / "run", "--report", tmp_path / "report.html", root=example / "clone")
    assert "leaderboard" in (tmp_path / "report.html").read_text()


def again(example, **config):
    return planned(example / "run", root=example / "clone", config=config or None)


def test_a_second_run_does_nothing(example):
    assert again(example) == {}


def test_an_added_model_runs_only_itself(example):
    models = {"more": {"family": "composed"}}
    jobs = again(example, models=models, datasets={"example": {"models": [*MODELS, "more"]}})
    assert (jobs.keys() - DOWNSTREAM, jobs["train"]) == ({"train"}, 3)


def test_a_changed_parameter_reruns_what_depends_on_it(example):
    jobs = again(example, concepts={"clusters": {"k": [20, 40]}})
    assert (jobs.keys() - DOWNSTREAM, jobs["cluster"], jobs["train"]) == (
        {"cluster", "train"},
        3,
        3,
    )
    assert again(example, quote_text=False).keys() == {"report", "run_config"}


@contextmanager
def edited(path):
    kept = shutil.copy2(path, path.with_suffix(".kept"))
    path.write_text(path.read_text() + "\n")
    try:
        yield
    finally:
        kept.replace(path)


@pytest.mark.parametrize(
    ("file", "rules", "fits"),
    [
        ("resources/example/new.csv", set(), 0),
        ("workflow/fewlabel/models/neural/nbow_network.py", {"train"}, 3),
        ("workflow/fewlabel/text/features/sinkhorn.py", {"features", "train"}, 3),
    ],
)
def test_a_changed_input_or_module_reruns_what_depends_on_it(file, rules, fits, example):
    with edited(example / "clone" / file):
        jobs = again(example)
    assert "predict" in jobs
    assert (jobs.keys() - DOWNSTREAM, jobs.get("train", 0)) == (rules, fits)


def test_the_run_config_is_a_config_with_checksums(example):
    record = yaml.safe_load((example / "run/results/run_config.yaml").read_text())
    assert len(record["provenance"]["sha256"]["bundled:example/abstracts.csv"]) == 64
    assert record["provenance"]["versions"]["numpy"] == np.__version__
    assert again(example, **record) == {}
