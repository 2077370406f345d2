"""What a job asks for: memory and time, which double on each retry, threads and a GPU."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fewlabel.core.fitting import Fittable
from fewlabel.pipeline.plan import Plan, Wildcards
from fewlabel.text.encoders.encoder import Encoder

# A batch is too small to keep more threads busy.
MAX_THREADS = 8


def scaled(
    base: float, text: float = 0, arrays: float = 0, most: float = 1e9
) -> Callable[..., int]:
    """A request in megabytes or minutes that grows with the job's input, up to `most`.

    It is `base`, plus `text` for each megabyte of compressed text and `arrays` for each of arrays.
    """

    def resource(wildcards: Any, input: Any, attempt: int) -> int:
        sizes = _megabytes(input)
        return round(min(base + text * sizes[0] + arrays * sizes[1], most) * 2 ** (attempt - 1))

    return resource


def _megabytes(inputs: Iterable[str]) -> list[float]:
    """The size of the text and of the arrays. In a dry run, files not yet made count as empty."""
    sizes = [0.0, 0.0]
    for path in map(Path, inputs):
        for file in filter(Path.is_file, [path, *path.rglob("*")]):
            sizes[file.suffix == ".safetensors"] += file.stat().st_size / 2**20
    return sizes


@dataclass
class Requests:
    """The requests that depend on a job's models. Each method is named after its rules."""

    plan: Plan
    cores: int

    def _trained(self, wildcards: Wildcards) -> list[Fittable]:
        return list(self.plan.datasets[wildcards.dataset].jobs[wildcards.job].values())

    def _all(self, wildcards: Wildcards) -> list[Fittable]:
        """The models that the final job may have to fit: which one is not known in advance."""
        dataset = self.plan.datasets[wildcards.dataset]
        return [
            model for name, model in dataset.models.items() if dataset.settings.save in (None, name)
        ]

    def train_threads(self, wildcards: Wildcards) -> int:
        """A share of the cores, if they outnumber the fits that can use several."""
        jobs = sum(
            len(dataset.sets_of[job])
            for dataset in self.plan.datasets.values()
            for job, models in dataset.jobs.items()
            if _on_torch(models.values())
        )
        return self._share(jobs) if _on_torch(self._trained(wildcards)) else 1

    def final_threads(self, wildcards: Wildcards) -> int:
        return self._share(len(self.plan.datasets)) if _on_torch(self._all(wildcards)) else 1

    def _share(self, jobs: int) -> int:
        return min(max(self.cores // jobs, 1), MAX_THREADS)

    def train_memory(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        return _memory(self._trained(wildcards))(wildcards, input, attempt)

    def final_memory(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        return _memory(self._all(wildcards))(wildcards, input, attempt)

    def curve_memory(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        return _memory([self._curve_model(wildcards)])(wildcards, input, attempt)

    def train_minutes(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        return _minutes(self._trained(wildcards))(wildcards, input, attempt)

    def final_minutes(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        return (
            max(_minutes([model])(wildcards, input, attempt) for model in self._all(wildcards)) + 1
        )

    def curve_minutes(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        return _minutes([self._curve_model(wildcards)])(wildcards, input, attempt) + 1

    def annotate_minutes(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        parses = self.plan.stages[wildcards.key].tag == "syntax"
        return scaled(2, text=0.3 if parses else 0.012)(wildcards, input, attempt)

    def train_gpus(self, wildcards: Wildcards) -> int:
        return _gpus(_on_torch(self._trained(wildcards)))

    def final_gpus(self, wildcards: Wildcards) -> int:
        return _gpus(_on_torch(self._all(wildcards)))

    def curve_gpus(self, wildcards: Wildcards) -> int:
        return _gpus(_on_torch([self._curve_model(wildcards)]))

    def encode_gpus(self, wildcards: Wildcards) -> int:
        return _gpus([self.plan.stages[wildcards.key]])

    def predict_gpus(self, wildcards: Wildcards) -> int:
        """Networks predict on the CPU, and a student needs no encoder to predict."""
        kept = [model for model in self._all(wildcards) if model.tag != "family/student"]
        return _gpus(model for model in _on_torch(kept) if isinstance(model, Encoder))

    def _curve_model(self, wildcards: Wildcards) -> Fittable:
        return self.plan.datasets[wildcards.dataset].curve_models[wildcards.model]


def _on_torch(models: Iterable[Fittable]) -> list[Fittable]:
    """The networks and encoders among models and their stages. They run on torch."""
    users = (user for model in models for user in (model, *model.all_needs()))
    return [user for user in users if "device" in user.parameters()]


def _gpus(users: Iterable[Fittable]) -> int:
    return int(any(user.parameters()["device"] == "cuda" for user in users))


def _memory(models: list[Fittable]) -> Callable[..., int]:
    users = _on_torch(models)
    if any(isinstance(user, Encoder) for user in users):
        tuned = any(model.parameters().get("effort", "quick") != "quick" for model in models)
        return scaled(2500 if tuned else 1600, text=25, arrays=2)
    return scaled(1400, text=25, arrays=3) if users else scaled(700, text=25, arrays=2)


def _minutes(models: list[Fittable]) -> Callable[..., int]:
    """The time to ask for, which is about twice what such jobs took in the studies."""
    base, work = 2.0 + 0.04 * len(models), sum(map(_work, models))
    # The stacks of one job share most of their members.
    work -= 0.85 * max(sum(model.tag == "family/stack" for model in models) - 1, 0)
    for model in models:
        if any(isinstance(stage, Encoder) for stage in model.all_needs()):
            base += {"quick": 1, "thorough": 60}.get(model.parameters().get("effort", "quick"), 2)
    return scaled(base, text=0.012 * work)


def _work(model: Fittable) -> float:
    """The cost of a fit, where ten epochs of a neural bag of words cost 1."""
    given = model.parameters()
    if "keep_epoch" not in given:  # no network
        return 4 if model.tag == "family/fasttext" else 1
    sweep = [len(stage.parameters().get("k", [0])) for stage in model.all_needs()]
    fits = 1 if given["choices_from"] else max(sweep, default=1)
    fits += 3 * (given.get("keep_epoch") == "average")  # its inner folds
    sees_neighbours = (
        model.tag in ("family/dcnn", "family/convnet") or given.get("context", "none") != "none"
    )
    return fits * given["epochs"] / 10 * (8 if sees_neighbours else 1)
