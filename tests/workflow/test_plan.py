"""Dry runs, which need no data and no network, and the config's errors."""

import re
import sys
from types import SimpleNamespace

import pytest
import yaml

from fewlabel.core.errors import InputError
from fewlabel.pipeline.jobs.fitting import Fitting
from fewlabel.pipeline.plan import Plan
from fewlabel.pipeline.resources import Requests, scaled
from support.commands import planned, run, snakemake
from support.in_process import run_snakemake
from support.stages import ROOT, STUDIES, study

SHAPES = {
    "hallmarks": {"ingest": 1, "split": 5, "embed": 8, "cluster": 4, "train": 16, "final_model": 1},
    "baker2016": {"ingest": 6, "split": 24, "train": 4 * (17 + 5 + 3 * 2 + 17), "reproduce": 1},
    # GloVe and its two sets of clusters are shared by all datasets; Open-i trains vectors in each
    # fold, and the headline rows have three seeds.
    "liu2017": {"ingest": 6, "split": 39, "cluster": 2, "vectors": 31, "reproduce": 1},
    "benchmarks": {"ingest": 9, "split": 21, "encoder": 1, "curve": 32},
}


def test_every_study_has_a_shape():
    assert {path.stem for path in STUDIES.glob("*.yaml")} == {*SHAPES, "stand-ins"}


@pytest.mark.parametrize("name", SHAPES)
def test_a_study_plans_without_data(name, tmp_path):
    jobs = planned(
        tmp_path, studies=[name], env={"FEWLABEL_MIRROR": str(tmp_path)}, runner=run_snakemake
    )
    assert {rule: jobs[rule] for rule in SHAPES[name]} == SHAPES[name]


def test_no_rule_is_a_checkpoint_and_each_has_a_script_of_its_name():
    rules = "".join(path.read_text() for path in (ROOT / "workflow/rules").glob("*.smk"))
    assert not re.search(r"(?m)^\s*(checkpoint|use rule) ", rules)
    names = set(re.findall(r"(?m)^rule (\w+):", rules)) - {"metamap"}
    assert names == set(re.findall(r"scripts/(\w+)\.py", rules))
    assert names == {path.stem for path in (ROOT / "workflow/scripts").glob("*.py")}


def test_no_fitting_job_has_the_labels_as_input():
    plan = Plan(study("baker2016"))
    fitting = Fitting(plan)
    for name, dataset in plan.datasets.items():
        where = {"dataset": name, "set": "fold0", "scope": f"datasets/{name}/fold0"}
        inputs = [fitting.train(SimpleNamespace(**where, job=job)) for job in dataset.jobs]
        for key in plan.stages:
            wildcards = SimpleNamespace(**where, key=key)
            asked = (fitting.training_set, fitting.earlier_stages, fitting.stage_files)
            inputs += [ask(wildcards) for ask in asked]
        assert "set.parquet" in str(inputs)
        assert not re.search(r"labels\.parquet|resources/hallmarks|fold[1-3]", str(inputs))


def test_planning_imports_no_heavy_library():
    code = "import sys; from fewlabel.pipeline.plan import Plan; Plan({}); print(*sys.modules)"
    assert not {"torch", "gensim", "sklearn", "numba", "matplotlib"} & {
        *run(sys.executable, "-c", code).split()
    }


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ({"fold": 3}, "`fold` is an unknown key. Did you mean `folds`"),
        ({"folds": 1}, "`folds` cannot be 1"),
        ({"run": ["exampel"]}, "`run` names 'exampel'.*Did you mean `example`"),
        (
            {"models": {"nbow-gm": {"maping": "direct"}}},
            "`models.nbow-gm.maping` is an unknown key",
        ),
        ({"models": {"stack": {"without": ["all"]}}}, "`models.stack.without.0` cannot be 'all'"),
        ({"datasets": {"mine": {"label": "x"}}}, "`datasets.mine.path` is missing"),
        ({"datasets": {"mine": {"path": "gone.csv"}}}, "gone.csv: the config names this file"),
        ({"datasets": {"mine": {"path": "a", "no_label": False}}}, "in quotation marks"),
        ({"datasets": {"../up": {"path": "a"}}}, "no usable name"),
    ],
)
def test_a_bad_config_is_named(overlay, message):
    with pytest.raises(InputError, match=message):
        Plan(overlay).check_files()


def test_a_dry_run_shows_a_config_error_without_a_traceback(tmp_path):
    output = snakemake(tmp_path, "--dry-run", config={"sede": 1}, status=2)
    assert "Did you mean `seed`" in output
    assert "Traceback" not in output


def test_resources_grow_with_the_input_and_on_retry(tmp_path):
    files = [tmp_path / "tokens.parquet", tmp_path / "vectors.safetensors"]
    for file in files:
        file.write_bytes(bytes(2**20))
    memory = scaled(1000, text=490, arrays=10)
    assert [memory(None, files, attempt) for attempt in (1, 2, 3)] == [1500, 3000, 6000]
    assert scaled(1000, text=490, most=1200)(None, files, 1) == 1200


def test_with_cuda_the_jobs_that_would_use_a_gpu_ask_for_one_and_no_others(tmp_path):
    models = ["tfidf-svm", "nbow-gm", "stack-encoder"]
    dataset = {"models": models, "learning_curve": {"models": models, "seeds": 1}}
    config = {"device": "cuda", "datasets": {"example": dataset}}
    shown = snakemake(tmp_path, "--dry-run", config=config, runner=run_snakemake)
    asking = {}
    for rule, job in re.findall(r"(?m)^(?:local)?rule (\w+):\n((?:    .*\n)+)", shown):
        model = re.search(r"(?:job|model)=([\w-]+)", job)
        asking[f"{rule} {model[1]}" if model else rule] = "gpu=1" in job
    assert {name for name, asks in asking.items() if asks} == {
        *(f"{rule} {model}" for rule in ("train", "curve") for model in models[1:]),
        *("encode", "final_model", "predict", "review"),
    }
    assert {"train tfidf-svm", "encoder", "cluster"} <= asking.keys()


def test_a_lone_neural_fit_gets_the_cores_and_many_fits_get_one_each():
    def threads(job, **dataset):
        plan = Plan(
            {"datasets": {"a": {"path": "a.csv", "models": ["nbow-gm", "stack"], **dataset}}}
        )
        return Requests(plan, 4).train_threads(SimpleNamespace(dataset="a", job=job))

    assert (threads("nbow-gm", split="s"), threads("nbow-gm"), threads("stack", split="s")) == (
        4,
        1,
        1,
    )


def test_conda_and_pip_pins_agree():
    conda = yaml.safe_load((ROOT / "envs/fewlabel.yaml").read_text())
    names = {"pytorch": "torch", "matplotlib-base": "matplotlib"}
    *from_conda, _, from_pip = conda["dependencies"]
    pins = (re.split("=+", pin) for pin in from_conda + from_pip["pip"])
    pinned = {names.get(name, name): version for name, version in pins}
    pip = dict(
        re.findall(r"(?m)^([\w-]+)\S*==([^;\n]+)", (ROOT / "envs/requirements.txt").read_text())
    )
    # No job needs Snakemake, which starts them, or what only the app and `fewlabel ask` use.
    outside = ["snakemake", "starlette", "uvicorn", "openai", "pypdfium2"]
    outside += ["huggingface-hub", "tokenizers", "pillow"]  # other packages bring these along
    assert pinned == {name: own for name, own in pip.items() if name not in outside} | {
        "python": "3.11"
    }
    assert conda["channels"] == ["conda-forge"]
