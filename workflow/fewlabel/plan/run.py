"""The plan of a run: the inputs and parameters of every job. The rules only ask."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any

from fewlabel import bundle, storage
from fewlabel.errors import InputError
from fewlabel.evaluate.schemas import JOINED_TABLES
from fewlabel.fetch.sources import BUNDLED, RESOURCE
from fewlabel.fitting import Fittable, LayerPart, Part
from fewlabel.ingest.source_settings import SourceSettings
from fewlabel.plan.dataset import OWN_ROWS, DatasetPlan
from fewlabel.plan.fingerprint import fingerprint
from fewlabel.plan.layout import REVIEW_FILES, SHARED, Layout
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
            for model in (dataset.models | dataset.curve_models).values()
            for part in model.all_needs()
        }
        review = Path(self.at.result("review")).resolve()
        for path in map(self.path, self.references()):
            if Path(path).resolve().is_relative_to(review):
                raise InputError(f"{path}: the run would overwrite this input. Give a copy of it.")

    def check_files(self) -> None:
        """Refuse an input that is missing."""
        for reference in self.references():
            path = self.path(reference)
            if not reference.startswith(RESOURCE) and not Path(path).exists():
                raise InputError(
                    f"{path}: the config names this file, and there is none. Paths in a config "
                    f"start from the working directory, {Path.cwd()}."
                )

    def references(self) -> list[str]:
        """Every file that the run reads, as the config names it."""
        return list(dict.fromkeys(own for plan in self.datasets.values() for own in plan.files()))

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
        made = [
            *map(at.table, self.table_names()),
            *map(at.result, ["run_config.yaml", "report.html"]),
        ]
        for name, dataset in self.datasets.items():
            made.append(at.result(f"heldout/{name}.parquet"))
            if self.config.final_model:
                made.append(at.result(f"models/{name}"))
                made += [at.review(file, name) for file in REVIEW_FILES.values()]
                made += [
                    at.result(f"predictions/{name}/{file}.parquet")
                    for file in (OWN_ROWS, *dataset.to_predict)
                ]
        return made

    def table_names(self) -> list[str]:
        """The result tables of this run."""
        return [*JOINED_TABLES, *(["reproduction", "claims"] if self.config.study else [])]

    def each(self, file: str) -> list[str]:
        """A file of every dataset."""
        return [self.at.data(file, name) for name in self.datasets]

    def fetch_job(self, wildcards: Wildcards) -> Named:
        source = self.config.sources[wildcards.resource]
        return {"source": source.model_dump(exclude={"stands_in"})}

    def ingest(self, wildcards: Wildcards) -> Named:
        dataset = self.datasets[wildcards.dataset]
        return {
            "labelled": [self.path(path) for path in dataset.settings.labelled_files()],
            "unlabelled": [self.path(path) for path in dataset.settings.unlabelled],
            "reviewed": [self.path(path) for path in dataset.reviewed],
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

    def gpus(self, wildcards: Wildcards) -> int:
        """What a training job asks a cluster for."""
        models = self.datasets[wildcards.dataset].jobs[wildcards.job].values()
        return int(any(model.parameters().get("device") == "cuda" for model in models))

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
        shared = _unlearned(dataset.models.values())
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

    def review_job(self, wildcards: Wildcards) -> Named:
        return {
            "level": self.datasets[wildcards.dataset].levels[0],
            "settings": self.config.review.model_dump(),
            "seed": self.config.seed,
            "code": fingerprint("review"),
        }

    def curve(self, wildcards: Wildcards) -> Named:
        model = self.datasets[wildcards.dataset].curve_models[wildcards.model]
        return self._fitting(wildcards.dataset, wildcards.set, _unlearned([model]), [])

    def curve_job(self, wildcards: Wildcards) -> Named:
        dataset = self.datasets[wildcards.dataset]
        model = dataset.curve_models[wildcards.model]
        return {
            "models": storage.describe({wildcards.model: model}),
            "levels": dataset.levels,
            "budgets": dataset.curve.budgets,
            "code": fingerprint("curve", model),
        }

    def curve_files(self, wildcards: Wildcards) -> list[str]:
        """The predictions behind a dataset's learning curves."""
        return [file for file, _ in self._curve_points(wildcards.dataset)]

    def score_curves_job(self, wildcards: Wildcards) -> Named:
        return {
            "protocol": self.datasets[wildcards.dataset].protocol.model_dump(),
            "points": [point for _, point in self._curve_points(wildcards.dataset)],
            "code": fingerprint("score_curves"),
        }

    def _curve_points(self, name: str) -> Iterator[tuple[str, list[Any]]]:
        """Each file, with its model, its seed, and whether it is the fit on all labels."""
        dataset = self.datasets[name]
        for model, seed in product(dataset.curve_models, range(dataset.curve.seeds)):
            fold = dataset.sets[seed % dataset.protocol.folds]
            yield (
                self.at.fold(f"curve/{model}.seed{seed}.parquet", name, fold),
                [model, seed, False],
            )
            if job := dataset.job_of.get(model):
                yield self.at.fold(f"heldout/{job}.parquet", name, fold), [model, seed, True]

    def report(self, wildcards: Wildcards) -> Named:
        at, reviewed = self.at, self.datasets if self.config.final_model else {}
        return {
            "tables": [at.table(name) for name in self.table_names()],
            "heldout": [at.result(f"heldout/{name}.parquet") for name in self.datasets],
            "labels": self.each("labels.parquet"),
            "tokens": self.each("tokens.parquet"),
            "summary": self.each("summary.json"),
            **{
                name: [at.review(REVIEW_FILES[name], dataset) for dataset in reviewed]
                for name in ("screening", "label_next_parquet", "doubtful_labels_parquet")
            },
        }

    def report_job(self, wildcards: Wildcards) -> Named:
        return {
            "datasets": {
                name: own.protocol.model_dump() | {"fixed_split": own.fixed_split}
                for name, own in self.datasets.items()
            },
            "settings": self.config.model_dump(include={"quote_text", "bootstrap", "repeats"}),
            "code": fingerprint("report"),
        }

    def study_job(self, wildcards: Wildcards) -> Named:
        assert self.config.study is not None
        return {
            "study": self.config.study.model_dump(),
            "differences": {
                name: own.differences(self.config.sources) for name, own in self.datasets.items()
            },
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


def _unlearned(models: Iterable[Fittable]) -> list[Part]:
    return [part for model in models for part in model.all_needs() if not part.learns()]
