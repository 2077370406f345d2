"""The plan of a run: the inputs and parameters of every job. The rules only ask."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from fewlabel import bundle, storage
from fewlabel.errors import InputError
from fewlabel.evaluate.schemas import DATASET_TABLES
from fewlabel.fetch.sources import BUNDLED, RESOURCE
from fewlabel.fitting import Fittable, LayerPart, Part
from fewlabel.ingest.source_settings import SourceSettings
from fewlabel.plan.dataset import OWN_ROWS, DatasetPlan
from fewlabel.plan.fingerprint import fingerprint
from fewlabel.plan.layout import SHARED, Layout
from fewlabel.plan.loading import load_config, look_up
from fewlabel.split.sets import FINAL

# Snakemake's wildcards, and what a rule's `unpack` or `params` takes.
Wildcards = Any
Named = dict[str, Any]


class Plan:
    """A method named after a rule gives its inputs; one ending in `_job`, its parameters."""

    def __init__(self, overlay: Mapping[str, Any]) -> None:
        self.config = load_config(overlay)
        self.at = Layout(self.config.work_dir.rstrip("/"), self.config.results_dir.rstrip("/"))
        self.datasets = {name: DatasetPlan(self.config, name) for name in self.config.run}
        self.parts = {
            part.key: part
            for dataset in self.datasets.values()
            for model in dataset.models.values()
            for part in model.all_needs()
        }
        for reference in self.references():
            path = self.path(reference)
            if not reference.startswith(RESOURCE) and not Path(path).exists():
                raise InputError(
                    f"{path}: the config names this file, and there is none. Paths in a config "
                    f"start from the working directory, {Path.cwd()}."
                )

    def references(self, dataset: str | None = None) -> list[str]:
        """Every file that the run, or one of its datasets, reads, as the config names it."""
        found: list[str] = []
        for plan in [self.datasets[dataset]] if dataset else self.datasets.values():
            found += [*plan.settings.path, *plan.settings.unlabelled, *plan.settings.predict]
            found += _files(plan.models.values())
        return list(dict.fromkeys(found))

    def path(self, reference: str) -> str:
        """The file behind a path, a `resource:NAME` or a `bundled:PATH`."""
        if reference.startswith(BUNDLED):
            return str(bundle.ROOT / "resources" / reference.removeprefix(BUNDLED))
        if reference.startswith(RESOURCE):
            name = reference.removeprefix(RESOURCE)
            return self.at.resource(name, look_up(self.config.sources, name, reference).file)
        return str(Path(reference).expanduser())

    def targets(self) -> list[str]:
        """All that a run makes."""
        at = self.at
        made = [*map(at.table, self.table_names()), at.result("run_config.yaml")]
        for name, dataset in self.datasets.items():
            made.append(at.result(f"heldout/{name}.parquet"))
            if self.config.final_model:
                made.append(at.result(f"models/{name}"))
                made += [
                    at.result(f"predictions/{name}/{file}.parquet")
                    for file in (OWN_ROWS, *dataset.to_predict)
                ]
        return made

    def table_names(self) -> list[str]:
        """The result tables of this run."""
        return [*DATASET_TABLES, *(["reproduction", "claims"] if self.config.study else [])]

    def each(self, file: str) -> list[str]:
        """A file of every dataset."""
        return [self.at.data(file, name) for name in self.datasets]

    def fetch_job(self, wildcards: Wildcards) -> Named:
        source = self.config.sources[wildcards.resource]
        return {"source": source.model_dump(exclude={"stands_in"})}

    def ingest(self, wildcards: Wildcards) -> Named:
        settings = self.datasets[wildcards.dataset].settings
        return {
            "labelled": [self.path(path) for path in settings.path],
            "unlabelled": [self.path(path) for path in settings.unlabelled],
        }

    def ingest_job(self, wildcards: Wildcards) -> Named:
        dataset = self.datasets[wildcards.dataset]
        return {
            "reader": storage.describe(dataset.reader),
            "settings": dataset.settings.model_dump(include=set(SourceSettings.model_fields)),
            "folds": dataset.protocol.folds,
            "seed": dataset.protocol.seed,
            "code": fingerprint("ingest", dataset.reader),
        }

    def split_job(self, wildcards: Wildcards) -> Named:
        return {
            "protocol": self.datasets[wildcards.dataset].protocol.model_dump(),
            "code": fingerprint("split"),
        }

    def fit_part(self, wildcards: Wildcards) -> Named:
        part = self.parts[wildcards.part]
        if wildcards.scope == SHARED:
            return {
                "parts": self._stored(part.needs(), SHARED),
                "files": list(map(self.path, part.files())),
            }
        _, dataset, name = wildcards.scope.split("/")
        return self._fitting(dataset, name, part.needs(), part.files())

    def part_job(self, wildcards: Wildcards) -> Named:
        part = self.parts[wildcards.part]
        return {
            "part": storage.describe(part),
            "files": part.files(),
            "code": fingerprint("fit_part", part),
        }

    def train(self, wildcards: Wildcards) -> Named:
        dataset = self.datasets[wildcards.dataset]
        models = dataset.jobs[wildcards.job].values()
        needs = [part for model in models for part in model.needs()]
        sources = {dataset.job_of[model.choices_from] for model in models if model.choices_from}
        choices = [
            self.at.fold(f"heldout/{job}.parquet", dataset.name, wildcards.set)
            for job in sorted(sources)
        ]
        return self._fitting(dataset.name, wildcards.set, needs, []) | {"choices": choices}

    def train_job(self, wildcards: Wildcards) -> Named:
        dataset = self.datasets[wildcards.dataset]
        models = dataset.jobs[wildcards.job]
        return {
            "models": storage.describe(models),
            "levels": dataset.levels,
            # Evidence serves the report's errors, which a study without a final model leaves out.
            "explain": self.config.final_model,
            "code": fingerprint("train", *models.values()),
        }

    def heldout(self, wildcards: Wildcards) -> list[str]:
        """The output of all of a dataset's training jobs."""
        dataset = self.datasets[wildcards.dataset]
        return [
            self.at.fold(f"heldout/{job}.parquet", dataset.name, name)
            for name in dataset.sets
            for job in dataset.jobs
        ]

    def evaluate_job(self, wildcards: Wildcards) -> Named:
        dataset = self.datasets[wildcards.dataset]
        return {
            "protocol": dataset.protocol.model_dump(),
            "models": list(dataset.models),
            "levels": dataset.levels,
            "draws": self.config.bootstrap,
            "code": fingerprint("evaluate"),
        }

    def final_model(self, wildcards: Wildcards) -> Named:
        # Which model is selected is not known yet. The parts that learn nothing are there
        # already, and the job fits the others itself, for that model alone.
        dataset = self.datasets[wildcards.dataset]
        shared = [
            part
            for model in dataset.models.values()
            for part in model.all_needs()
            if not part.learns()
        ]
        return self._fitting(dataset.name, FINAL, shared, []) | {"heldout": self.heldout(wildcards)}

    def final_model_job(self, wildcards: Wildcards) -> Named:
        dataset = self.datasets[wildcards.dataset]
        return {
            "models": storage.describe(dataset.models),
            "level": dataset.levels[0],
            "cleaning": storage.describe(dataset.settings.cleaning()),
            "code": fingerprint("final_model", *dataset.models.values()),
        }

    def to_predict(self, wildcards: Wildcards) -> str:
        """The file whose rows a job predicts."""
        if wildcards.file == OWN_ROWS:
            return self.at.data("blank.parquet", wildcards.dataset)
        return self.path(self.datasets[wildcards.dataset].to_predict[wildcards.file])

    def study_job(self, wildcards: Wildcards) -> Named:
        def stand_ins(references: Iterable[str]) -> list[str]:
            named = (
                name.removeprefix(RESOURCE) for name in references if name.startswith(RESOURCE)
            )
            return [
                note
                for name in dict.fromkeys(named)
                if (note := self.config.sources[name].stands_in)
            ]

        differences = {}
        for name, dataset in self.datasets.items():
            settings = dataset.settings
            own = [settings.differences] if settings.differences else []
            differences[name] = {"corpus": own + stand_ins(settings.path)}
            for model, classifier in dataset.models.items():
                learns = any(part.learns() for part in classifier.all_needs())
                files = [
                    *settings.path,
                    *(settings.unlabelled if learns else ()),
                    *_files([classifier]),
                ]
                differences[name][model] = own + stand_ins(files)
        assert self.config.study is not None
        return {
            "study": self.config.study.model_dump(),
            "differences": differences,
            "code": fingerprint("reproduce"),
        }

    def _fitting(self, dataset: str, name: str, needs: list[Part], files: list[str]) -> Named:
        """The inputs of a job that fits on a training set. None holds a test label."""
        scope = f"datasets/{dataset}/{name}"
        layers = [
            self.at.part("layers", scope if part.learns() else f"datasets/{dataset}", part.key)
            for part in needs
            if isinstance(part, LayerPart)
        ]
        return {
            "tokens": self.at.data("tokens.parquet", dataset),
            "pool": self.at.data("pool_tokens.parquet", dataset),
            "set": self.at.fold("set.parquet", dataset, name),
            "parts": self._stored(needs, scope),
            "layers": list(dict.fromkeys(layers)),
            "files": [self.path(file) for file in files],
        }

    def _stored(self, parts: list[Part], scope: str) -> list[str]:
        paths = (
            self.at.part(part.stage, scope if part.learns() else SHARED, part.key) for part in parts
        )
        return list(dict.fromkeys(paths))


def _files(models: Iterable[Fittable]) -> list[str]:
    return [file for model in models for part in model.all_needs() for file in part.files()]
