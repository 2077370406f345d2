"""The plan of a run: the inputs and parameters of every job. The rules only ask."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, product
from pathlib import Path
from typing import Any

from fewlabel.core import bundle
from fewlabel.core.errors import InputError
from fewlabel.core.fitting import Fittable, LayerStage, Stage
from fewlabel.encoders.encoder import Encoder
from fewlabel.encoders.sample import MAX_TAUGHT, MAX_UNLABELLED
from fewlabel.evaluate.schemas import JOINED_TABLES, VALIDATION_TABLES
from fewlabel.fetch.sources import BUNDLED, RESOURCE
from fewlabel.ingest.source_settings import SourceSettings
from fewlabel.pipeline.dataset_plan import BLANK_ROWS, DatasetPlan
from fewlabel.pipeline.fingerprint import fingerprint
from fewlabel.pipeline.layout import REVIEW_FILES, SHARED, Layout
from fewlabel.pipeline.loading import load_config, look_up
from fewlabel.pipeline.returned import edited_files, returned_files
from fewlabel.pipeline.stores import revision, store_path
from fewlabel.split.sets import FINAL, parse_set_name, set_name
from fewlabel.storage import objects
from fewlabel.storage.files import sha256

# Snakemake's wildcards, and what a rule's `unpack` or `params` takes.
Wildcards = Any
Named = dict[str, Any]


class Plan:
    """A method named after a rule gives its inputs; one ending in `_job`, its parameters."""

    def __init__(self, overlay: Mapping[str, Any]) -> None:
        self.config = load_config(overlay)
        self.layout = Layout(self.config.work_dir.rstrip("/"), self.config.results_dir.rstrip("/"))
        self.datasets = {name: DatasetPlan(self.config, name) for name in self.config.run}
        self.stages = {
            stage.key: stage
            for dataset in self.datasets.values()
            for model in (dataset.models | dataset.curve_models).values()
            for stage in model.all_needs()
        }
        review = Path(self.layout.result("review")).resolve()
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
        return list(dict.fromkeys(file for plan in self.datasets.values() for file in plan.files()))

    def path(self, reference: str) -> str:
        """The file behind a path, a `resource:NAME` or a `bundled:PATH`."""
        if reference.startswith(BUNDLED):
            return str(bundle.ROOT / "resources" / reference.removeprefix(BUNDLED))
        if reference.startswith(RESOURCE):
            name = reference.removeprefix(RESOURCE)
            return self.layout.resource(name, look_up(self.config.sources, name, reference).file)
        return str(Path(reference).expanduser())

    def targets(self) -> list[str]:
        """All that a run makes."""
        layout = self.layout
        made = [
            *map(layout.table, self.table_names()),
            *map(layout.result, ["run_config.yaml", "report.html"]),
        ]
        for name, dataset in self.datasets.items():
            made.append(layout.result(f"heldout/{name}.parquet"))
            if self.config.final_model:
                made.append(layout.result(f"models/{name}"))
                made += [layout.review(file, name) for file in REVIEW_FILES.values()]
                made += [
                    layout.result(f"predictions/{name}/{file}.parquet")
                    for file in (BLANK_ROWS, *dataset.to_predict)
                ]
        return made

    def table_names(self) -> list[str]:
        """The result tables of this run."""
        return [*JOINED_TABLES, *(["reproduction", "claims"] if self.config.study else [])]

    def each(self, file: str) -> list[str]:
        """A file of every dataset."""
        return [self.layout.data(file, name) for name in self.datasets]

    def fetch_job(self, wildcards: Wildcards) -> Named:
        source = self.config.sources[wildcards.resource]
        return {"source": source.model_dump(exclude={"stands_in"})}

    def snapshot(self, wildcards: Wildcards) -> Named:
        settings = self.datasets[wildcards.dataset].settings
        return {
            "labelled": [self.path(path) for path in settings.labelled_files()],
            "unlabelled": [self.path(path) for path in settings.unlabelled],
            "reviewed": [self.path(path) for path in settings.reviewed],
        }

    def snapshot_job(self, wildcards: Wildcards) -> Named:
        # The store and the files that are edited in place cannot be inputs: the run changes them.
        name, review = wildcards.dataset, self.layout.review("", wildcards.dataset)
        files = [*returned_files(name), *edited_files(Path(review))]
        files += filter(Path.is_file, map(Path, self.snapshot(wildcards)["reviewed"]))
        store = store_path(Path(), None if self.datasets[name].is_project else name)
        return self.ingest_job(wildcards) | {
            "review": review,
            "returned": sorted(set(map(sha256, files))),
            "revision": revision(store),
            "code": fingerprint("snapshot", self.datasets[name].reader),
        }

    def ingest(self, wildcards: Wildcards) -> Named:
        files, snapshot = (
            self.snapshot(wildcards),
            self.layout.data("snapshot.parquet", wildcards.dataset),
        )
        labelled = files["labelled"] or [snapshot]
        return {"labelled": labelled, "unlabelled": files["unlabelled"], "snapshot": snapshot}

    def ingest_job(self, wildcards: Wildcards) -> Named:
        dataset = self.datasets[wildcards.dataset]
        return {
            "reader": objects.describe(dataset.reader),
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

    def training_set(self, wildcards: Wildcards) -> Named:
        """The files of the training set that a stage is fitted on, if it uses one."""
        if wildcards.scope == SHARED:
            return {}
        _, dataset, name = wildcards.scope.split("/")
        return self._set_files(dataset, name)

    def earlier_stages(self, wildcards: Wildcards) -> list[str]:
        """The fitted stages that a stage is built on."""
        return self._stored(self.stages[wildcards.key].needs(), wildcards.scope)

    def stage_files(self, wildcards: Wildcards) -> list[str]:
        """The files that a stage reads."""
        return [self.path(file) for file in self.stages[wildcards.key].files()]

    def stage_job(self, wildcards: Wildcards) -> Named:
        stage = self.stages[wildcards.key]
        return {
            "stage": objects.describe(stage),
            "files": stage.files(),
            "code": fingerprint(stage.rule, stage),
        }

    def encoder_job(self, wildcards: Wildcards) -> Named:
        dataset = self.datasets[wildcards.dataset]
        return self.stage_job(wildcards) | {"texts": self._texts_to_encode(dataset)}

    def fits(self, wildcards: Wildcards) -> int:
        """How many training sets a dataset has, the final one included."""
        return len(self.datasets[wildcards.dataset].sets) + self.config.final_model

    def encode_job(self, wildcards: Wildcards) -> Named:
        return {
            "texts": self._texts_to_encode(self.datasets[wildcards.dataset]),
            "shards": self.config.encode_shards,
            "code": fingerprint("encode"),
        }

    def _texts_to_encode(self, dataset: DatasetPlan) -> Named:
        student = any(model.tag == "family/student" for model in dataset.models.values())
        saved = dataset.models.get(dataset.settings.save or "")
        cleaned = dataset.settings.scrub or dataset.settings.sections
        fast = saved is not None and saved.tag == "family/student"
        return {
            "unlabelled": MAX_TAUGHT if student else MAX_UNLABELLED,
            "sentences": "sentence" in dataset.labelled_levels,
            # Records are kept as they came, and those that are cleaned are encoded after that.
            "records": self.config.final_model and not (fast or cleaned),
        }

    def record_vectors(self, wildcards: Wildcards) -> list[str]:
        """The vectors of the unlabelled records that the final model ranks and predicts."""
        stages = _shared_stages(self.datasets[wildcards.dataset].models.values())
        shards = (
            self._vectors(wildcards.dataset, stages, kind) for kind in ("training", "records")
        )
        return list(chain(*shards))

    def encoders(self, dataset: str) -> list[str]:
        """The files that say which encoders a dataset got."""
        stages = _shared_stages(self.datasets[dataset].models.values())
        keys = dict.fromkeys(stage.key for stage in stages if isinstance(stage, Encoder))
        return [self.layout.encoder_status(dataset, key) for key in keys]

    def train(self, wildcards: Wildcards) -> Named:
        dataset = self.datasets[wildcards.dataset]
        models = dataset.jobs[wildcards.job].values()
        needs = [stage for model in models for stage in model.needs()]
        sources = {dataset.job_of[model.choices_from] for model in models if model.choices_from}
        own, first = wildcards.set, set_name(parse_set_name(wildcards.set)[0], 0)
        choices = [
            self.layout.fold(
                f"heldout/{job}.parquet",
                dataset.name,
                own if own in dataset.sets_of[job] else first,
            )
            for job in sorted(sources)
        ]
        return self._fitting(dataset.name, wildcards.set, needs) | {"choices": choices}

    def train_job(self, wildcards: Wildcards) -> Named:
        dataset = self.datasets[wildcards.dataset]
        models = dataset.jobs[wildcards.job]
        return {
            "models": objects.describe(models),
            "levels": dataset.levels,
            # Evidence serves the report's errors, which a study without a final model leaves out.
            "explain": self.config.final_model,
            "code": fingerprint("train", *models.values()),
        }

    def heldout(self, wildcards: Wildcards) -> list[str]:
        """The output of all of a dataset's training jobs."""
        dataset = self.datasets[wildcards.dataset]
        return [
            self.layout.fold(f"heldout/{job}.parquet", dataset.name, name)
            for name in dataset.sets
            for job, sets in dataset.sets_of.items()
            if name in sets
        ]

    def evaluate_job(self, wildcards: Wildcards) -> Named:
        dataset = self.datasets[wildcards.dataset]
        return {
            "protocol": dataset.protocol.model_dump(),
            "models": list(dataset.models),
            "save": dataset.settings.save,
            "levels": dataset.levels,
            "draws": self.config.bootstrap,
            "code": fingerprint("evaluate"),
        }

    def final_model(self, wildcards: Wildcards) -> Named:
        # Which model is selected is not known yet. The stages that learn nothing are there
        # already, and the job fits the others itself, for that model alone.
        dataset = self.datasets[wildcards.dataset]
        shared = _shared_stages(dataset.models.values())
        return self._fitting(dataset.name, FINAL, shared) | {"heldout": self.heldout(wildcards)}

    def final_model_job(self, wildcards: Wildcards) -> Named:
        dataset = self.datasets[wildcards.dataset]
        return {
            "models": objects.describe(dataset.models),
            "level": dataset.levels[0],
            "save": dataset.settings.save,
            "cleaning": objects.describe(dataset.settings.cleaning()),
            "code": fingerprint("final_model", *dataset.models.values()),
        }

    def validate(self, wildcards: Wildcards) -> Named:
        inner = self.layout.data("final/inner.safetensors", wildcards.dataset)
        return {"inner": inner if self.config.final_model else []}

    def validate_job(self, wildcards: Wildcards) -> Named:
        dataset = self.datasets[wildcards.dataset]
        return {
            "models": list(dataset.models),
            "level": dataset.levels[0],
            "save": dataset.settings.save,
            "multi_label": dataset.protocol.multi_label,
            "by_site": dataset.settings.site is not None,
            "review": self.config.review.model_dump(exclude={"label_next", "audit"}),
            "draws": self.config.bootstrap,
            "seed": self.config.seed,
            "code": fingerprint("validate"),
        }

    def save_model(self, wildcards: Wildcards) -> Named:
        files = self.ingest(wildcards)
        return {
            "data": [*files["labelled"], *files["unlabelled"]],
            "tables": [
                self.layout.data(f"tables/{name}.parquet", wildcards.dataset)
                for name in ("leaderboard", *VALIDATION_TABLES)
            ],
        }

    def save_model_job(self, wildcards: Wildcards) -> Named:
        protocol = self.datasets[wildcards.dataset].described_protocol()
        return {"protocol": protocol, "code": fingerprint("save_model")}

    def prevalence(self, wildcards: Wildcards) -> Named:
        if not self.config.final_model:
            return {}
        dataset = self.datasets[wildcards.dataset]
        stages = _shared_stages(dataset.models.values())
        encoders = [stage for stage in stages if isinstance(stage, Encoder)]
        encoded = self._texts_to_encode(dataset)["records"]
        files = ("labels.parquet", "tokens.parquet", "candidates.parquet", "predicted.json")
        return {Path(file).stem: self.layout.data(file, dataset.name) for file in files} | {
            "model": self.layout.data("final/model.safetensors", dataset.name),
            "encoders": self._stored([*encoders[:encoded]], f"datasets/{dataset.name}"),
            "vectors": self.record_vectors(wildcards),
        }

    def prevalence_job(self, wildcards: Wildcards) -> Named:
        return {
            "by_class": bool(self.datasets[wildcards.dataset].settings.classes),
            "seed": self.config.seed,
            "code": fingerprint("prevalence"),
        }

    def to_predict(self, wildcards: Wildcards) -> str:
        """The file whose rows a job predicts."""
        if wildcards.file == BLANK_ROWS:
            return self.layout.data("blank.parquet", wildcards.dataset)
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
        return self._fitting(wildcards.dataset, wildcards.set, _shared_stages([model]))

    def curve_job(self, wildcards: Wildcards) -> Named:
        dataset = self.datasets[wildcards.dataset]
        model = dataset.curve_models[wildcards.model]
        return {
            "models": objects.describe({wildcards.model: model}),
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
                self.layout.fold(f"curve/{model}.seed{seed}.parquet", name, fold),
                [model, seed, False],
            )
            if job := dataset.job_of.get(model):
                yield self.layout.fold(f"heldout/{job}.parquet", name, fold), [model, seed, True]

    def report(self, wildcards: Wildcards) -> Named:
        layout, reviewed = self.layout, self.datasets if self.config.final_model else {}
        return {
            "tables": [layout.table(name) for name in self.table_names()],
            "heldout": [layout.result(f"heldout/{name}.parquet") for name in self.datasets],
            "labels": self.each("labels.parquet"),
            "tokens": self.each("tokens.parquet"),
            "summary": self.each("summary.json"),
            "shortcuts": self.each("shortcuts.json"),
            "prevalence": self.each("tables/prevalence.parquet"),
            "encoders": [file for name in self.datasets for file in self.encoders(name)],
            **{
                name: [layout.review(REVIEW_FILES[name], dataset) for dataset in reviewed]
                for name in ("screening", "label_next_parquet", "doubtful_labels_parquet")
            },
        }

    def report_job(self, wildcards: Wildcards) -> Named:
        return {
            "datasets": {name: own.described_protocol() for name, own in self.datasets.items()},
            "settings": self.config.model_dump(include={"quote_text", "bootstrap", "repeats"}),
            "code": fingerprint("report"),
        }

    def study_job(self, wildcards: Wildcards) -> Named:
        assert self.config.study is not None
        return {
            "study": self.config.study.model_dump(),
            "differences": {
                name: dataset.differences(self.config.sources)
                for name, dataset in self.datasets.items()
            },
            "code": fingerprint("reproduce"),
        }

    def _set_files(self, dataset: str, name: str) -> Named:
        return {
            "tokens": self.layout.data("tokens.parquet", dataset),
            "pool": self.layout.data("pool_tokens.parquet", dataset),
            "set": self.layout.fold("set.parquet", dataset, name),
        }

    def _fitting(self, dataset: str, name: str, needs: list[Stage]) -> Named:
        """The inputs of a job that fits a model on a training set. None holds a test label."""
        scope = f"datasets/{dataset}/{name}"
        layers = [
            self.layout.stage(
                "layers", scope if stage.uses_training_set() else f"datasets/{dataset}", stage.key
            )
            for stage in needs
            if isinstance(stage, LayerStage)
        ]
        return self._set_files(dataset, name) | {
            "stages": self._stored(needs, scope),
            "layers": list(dict.fromkeys(layers)),
            "vectors": self._vectors(dataset, needs, "training"),
        }

    def _stored(self, stages: list[Stage], scope: str) -> list[str]:
        def scope_of(stage: Stage) -> str:
            if stage.per_dataset:
                return "/".join(scope.split("/")[:2])
            return scope if stage.uses_training_set() else SHARED

        paths = (self.layout.stage(stage.rule, scope_of(stage), stage.key) for stage in stages)
        return list(dict.fromkeys(paths))

    def _vectors(self, dataset: str, stages: list[Stage], texts: str) -> list[str]:
        return [
            self.layout.shard(texts, dataset, key, str(shard))
            for key in dict.fromkeys(stage.key for stage in stages if isinstance(stage, Encoder))
            for shard in range(self.config.encode_shards)
        ]


def _shared_stages(models: Iterable[Fittable]) -> list[Stage]:
    return [
        stage for model in models for stage in model.all_needs() if not stage.uses_training_set()
    ]
