import errno
import io
import sys

import pytest

from fewlabel.cli import main
from fewlabel.cli import run as run_command
from fewlabel.cli.options import build_parser
from fewlabel.cli.overlay import run_overlay
from fewlabel.ingest.writers import tables
from fewlabel.pipeline.plan import Plan
from support import synthetic
from support.commands import run
from support.in_process import run_fewlabel


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = synthetic.documents(30)
    rows[1] |= {"text": rows[0]["text"], "id": "d0"}
    rows[2] |= {"text": "", "label": "rare"}
    return str(synthetic.save(rows, tmp_path / "2024 export.v2.csv"))


def test_help_imports_no_library():
    code = "import sys, fewlabel.cli; print(*sys.modules)"
    assert not {"numpy", "pydantic", "snakemake"} & {*run(sys.executable, "-c", code).split()}


def test_check_reports_what_is_wrong_with_the_rows(data, capsys):
    assert main(["check", data]) == 0
    output = capsys.readouterr().out
    for part in ("30 rows", "have no text", "ids are repeated", "conflicting labels", "Too rare"):
        assert part in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "missing.csv"], "missing.csv: there is no such file"),
        (["check", "{}", "--label", "topic"], "there is no column 'topic'"),
        (
            ["check", "{}", *(f"--label-map={own}=same" for own in [*synthetic.CLASSES, "rare"])],
            "at least two",
        ),
        (["run", "{}", "--out", "out", "--models", "stak"], "Did you mean `stack`"),
        (["run", "{}", "--out", "{}"], "cannot be the folder"),
        (["run", "{}", "--out", "out", "--models", "stack", "--effort", "quick"], "stack-encoder"),
        (["predict", ".", "{}", "--out", "out.csv"], "no model folder"),
        (["predict", ".", "{}", "--out", "{}"], "this is the input"),
    ],
)
def test_bad_input_exits_with_2(arguments, message, data, capsys):
    assert main([own.format(data) for own in arguments]) == 2
    assert message in capsys.readouterr().err


def test_a_jobs_bad_input_reaches_the_user(data):
    output = run_fewlabel("run", data, "--out", "out", "--text", "body", status=2)
    assert "there is no column 'body'" in output
    assert "Traceback" not in output


def test_flags_become_a_valid_config(data):
    flags = ["--models", "all", "--lexicon", data, "--vectors", data, "--target-recall", "0.9"]
    plan = Plan(run_overlay(build_parser().parse_args(["run", data, "--out", "out", *flags])))
    ((name, dataset),) = plan.datasets.items()
    assert (name, len(dataset.models), plan.config.review.target_recall) == ("2024_export", 6, 0.9)
    assert list(dataset.models["nbow-gm"].concepts) == ["clusters", "lexicon-1"]
    assert dataset.models["nbow-gm"].vectors.path == data


def test_a_config_that_replaces_a_flag_is_named(data, tmp_path, capsys):
    (config := tmp_path / "extra.yaml").write_text("review: {target_recall: 0.8}\n")
    for given, warned in (("0.8", False), ("0.9", True)):
        flags = ["--out", "out", "--config", str(config), "--target-recall", given]
        overlay = run_overlay(build_parser().parse_args(["run", data, *flags]))
        assert overlay["review"]["target_recall"] == 0.8
        assert ("`review.target_recall` is used" in capsys.readouterr().err) == warned


def test_a_file_called_example_inherits_nothing_from_the_bundled_one(data):
    def settings(name):
        options = build_parser().parse_args(["run", data, "--out", "out", "--name", name])
        return Plan(run_overlay(options)).datasets[name].settings.model_dump()

    assert settings("example") == settings("other")


def test_a_reader_that_stops_early_is_no_error(data):
    assert run("sh", "-c", 'fewlabel check "$0" | true', data) == ""


def test_a_full_disk_is_named_and_leaves_the_earlier_file(
    data, tmp_path, monkeypatch, capsys, request
):
    def full(batches, schema, path):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setitem(tables._WRITERS, ".csv", full)
    (tmp_path / "out.csv").write_text("earlier")
    model = request.config.rootpath / "tests/models/format-1/tfidf-svm"
    assert main(["predict", str(model), data, "--out", "out.csv"]) == 1
    assert "the disk is full" in capsys.readouterr().err
    assert (tmp_path / "out.csv").read_text() == "earlier"


def test_a_line_for_the_user_is_shown_although_it_follows_one_of_snakemakes(capsys):
    output = ["3 of 4 steps (75%) donefewlabel warning: Two rows are empty.\n", "\n"]
    run_command._follow(output, io.BytesIO(), echo=False)
    assert capsys.readouterr().err == "warning: Two rows are empty.\n"
