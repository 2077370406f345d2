"""Runs with an encoder: in shards, with descriptions, as a student, and with no network."""

import json

import pytest

import fewlabel
from fewlabel.ingest.class_file import read_classes
from support import synthetic
from support.commands import rows, run
from support.in_process import QUICK, run_fewlabel


@pytest.fixture
def data(tmp_path):
    made = synthetic.documents(180)
    for number, row in enumerate(made):
        row["label"] *= number < 45 and row["label"] != "skin"
    return synthetic.save(made, tmp_path / "data.csv")


def board(out):
    found = rows(out / "results/tables/leaderboard.parquet")
    return {row["model"]: row["selected"] for row in found}


def test_a_fast_run_saves_a_student_that_knows_a_described_class(data, encoder_folder, tmp_path):
    out, cache = tmp_path / "out", tmp_path / "no cache"
    cache.write_text("a file, so that jobs have only the shards to go by")
    flags = ["--encoder", encoder_folder, "--describe", "skin=skin", "--fast"]
    flags += ["--models", "stack-encoder", "--cores", "2", *QUICK, "encode_shards=2"]
    output = run("fewlabel", "run", data, "--out", out, *flags, env={"FEWLABEL_CACHE": str(cache)})
    assert "has 180 new texts to read. Expect the run to take" in output
    assert "steps" in output
    assert board(out) == {"stack-encoder": False, "student": True}
    assert len(list(out.glob("work/logs/encode/*/*/*.log"))) == 2
    assert encoder_folder.name in (out / "results/report.html").read_text()
    folder = out / "results/models/data"
    assert b"encoder/pretrained" not in (folder / "model.safetensors").read_bytes()
    assert json.loads((folder / "manifest.json").read_text())["encoder"]["licence"] == "cc0-1.0"
    assert fewlabel.load(folder).predict(["Voab skinab skinad."]) == [["skin"]]


def test_with_no_network_a_run_goes_on_unless_the_encoder_was_named(data, tmp_path, no_hub):
    command = ["run", data, "--out", tmp_path, "--models", "stack,stack-encoder"]
    assert "goes on without a pretrained encoder" in run_fewlabel(*command, *QUICK)
    assert board(tmp_path) == {"stack": True}
    assert "went on without a pretrained encoder" in (tmp_path / "results/report.html").read_text()
    output = run_fewlabel(*command, "--encoder", "someone/model", *QUICK, status=2)
    assert "someone/model: cannot be downloaded" in output
    assert "Traceback" not in output


@pytest.mark.parametrize(
    "content",
    [
        "class,description\nrct,A trial\nother,The rest\n",
        "Description;Name\r\nA trial;rct\r\n\r\nThe rest;other\r\n",
        "rct\tA trial\nother\tThe rest\n",
        "class,remarks,description,\nrct,x,A trial,\nother,y,The rest,\n",
    ],
)
def test_a_file_of_classes(content, tmp_path):
    (tmp_path / "classes.csv").write_text(content)
    assert read_classes(tmp_path / "classes.csv") == {"rct": "A trial", "other": "The rest"}
