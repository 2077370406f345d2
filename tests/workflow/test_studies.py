"""Both papers' studies in small: every row's code runs, and each published figure gets a row."""

import csv
import os

import pytest

from support import synthetic
from support.commands import rows, snakemake
from support.in_process import run_snakemake
from support.stages import ROOT, study

pytestmark = pytest.mark.slow


def small(name, dataset, data, **changes):
    """The study on one dataset, whose models are fitted briefly."""
    config = study(name)
    models = config["datasets"][dataset]["models"] + changes.pop("more", [])
    brief = {
        "multilevel": {"embedding": {"dimensions": 8, "epochs": 1}, "c": [1]},
        "distance": {"embedding": {"dimensions": 8, "epochs": 1}},
        "convnet": {"epochs": 1, "filters": [4]},
        "nbow": {"epochs": 1},
        "dcnn": {"epochs": 1},
    }
    config["models"] = {
        model: own | brief.get(own["family"], {}) for model, own in config["models"].items()
    }
    settings = {"models": models, "batch": True, "split": "split", **data}
    return config | {"run": [dataset], "datasets": {dataset: settings}, "bootstrap": 50} | changes


def check(folder, paper, dataset, skipped=()):
    with (ROOT / f"resources/published/{paper}.csv").open() as file:
        wanted = [row for row in csv.DictReader(file) if dataset in row["dataset"].split("|")]
    found = rows(folder / f"results/{paper}/tables/reproduction.parquet")
    wanted, found = (
        [row for row in own if row["model"] not in ("corpus", *skipped)] for own in (wanted, found)
    )
    assert [(row["model"], row["metric"]) for row in found] == [
        (row["model"], row["metric"]) for row in wanted
    ]
    assert [row["published"] for row in found] == [
        float(row["published"]) if row["published"] else None for row in wanted
    ]
    held, compared = rows(folder / f"results/{paper}/heldout/{dataset}.parquet"), 0
    for figure in (row for row in found if row["metric"] in ("accuracy", "micro_f1")):
        fit = figure["model"], figure["level"]
        scored = [row for row in held if (row["model"], row["level"]) == fit]
        hits = sum(len({*row["gold"]} & {*row["labels"]}) for row in scored)
        total = sum(len(row["gold"]) + len(row["labels"]) for row in scored)
        assert figure["measured"] == pytest.approx(200 * hits / total)
        compared += 1
    assert compared > 10
    assert "Published and measured" in (folder / f"results/{paper}/report.html").read_text()
    return {row["claim"] for row in rows(folder / f"results/{paper}/tables/claims.parquet")}


def with_split(made, first_test):
    return [row | {"split": "train" if at < first_test else "test"} for at, row in enumerate(made)]


def test_baker(tmp_path):
    synthetic.save(with_split(synthetic.sentences(60), 135), tmp_path / "data.csv")
    more = ["handcrafted-roles", "embed+class-sim+word-dist+location"]
    config = small("baker2016", "hallmarks", {"path": "data.csv", "document": "doc"}, more=more)
    parser = os.environ.get("FEWLABEL_SPACY_PYTHON") and os.environ.get("FEWLABEL_MIRROR")
    config["skip_models"] = [] if parser else ["handcrafted", "handcrafted-roles"]
    snakemake(tmp_path, config=config, runner=run_snakemake)
    assert len(check(tmp_path, "baker2016", "hallmarks", config["skip_models"])) == 4


def test_liu(mirror, tmp_path):
    synthetic.save(with_split(synthetic.documents(60), 45), tmp_path / "data.csv")
    config = small("liu2017", "openi", {"path": "data.csv"}, vectors={"glove": {"max_words": 300}})
    config["concepts"]["glove"]["k"] = [5, 10]
    snakemake(tmp_path, config=config, runner=run_snakemake)
    assert len(check(tmp_path, "liu2017", "openi")) == 6
    sweep = rows(tmp_path / "results/liu2017/tables/k_sweep.parquet")
    assert sorted(row["chosen"] for row in sweep) == [False, False, True, True]
