"""The jobs that score, validate and use the models."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from fewlabel.evaluate.schemas import VALIDATION_TABLES
from fewlabel.pipeline.dataset_plan import BLANK_ROWS
from fewlabel.pipeline.fingerprint import fingerprint
from fewlabel.pipeline.jobs.fitting import Fitting
from fewlabel.pipeline.jobs.reading import Reading
from fewlabel.pipeline.layout import REVIEW_FILES
from fewlabel.pipeline.plan import Named, Plan, Wildcards


@dataclass
class Results:
    """Their inputs and parameters."""

    plan: Plan
    reading: Reading
    fitting: Fitting

    def evaluate_job(self, wildcards: Wildcards) -> Named:
        dataset = self.plan.datasets[wildcards.dataset]
        return {
            "protocol": dataset.protocol.model_dump(),
            "models": list(dataset.models),
            "save": dataset.settings.save,
            "levels": dataset.levels,
            "draws": self.plan.config.bootstrap,
            "code": fingerprint("evaluate"),
        }

    def validate(self, wildcards: Wildcards) -> Named:
        inner = self.plan.layout.data("final/inner.safetensors", wildcards.dataset)
        return {"inner": inner if self.plan.config.final_model else []}

    def validate_job(self, wildcards: Wildcards) -> Named:
        dataset = self.plan.datasets[wildcards.dataset]
        return {
            "grouped": dataset.settings.group is not None,
            "by_site": dataset.settings.site is not None,
            "review": self.plan.config.review.model_dump(exclude={"label_next", "audit"}),
            "code": fingerprint("validate"),
        }

    def save_model(self, wildcards: Wildcards) -> Named:
        files = self.reading.ingest(wildcards)
        return {
            "data": [*files["labelled"], *files["unlabelled"]],
            "tables": [
                self.plan.layout.data(f"tables/{name}.parquet", wildcards.dataset)
                for name in ("leaderboard", *VALIDATION_TABLES)
            ],
        }

    def save_model_job(self, wildcards: Wildcards) -> Named:
        protocol = self.plan.datasets[wildcards.dataset].described_protocol()
        return {
            "protocol": protocol,
            "confidence": self.plan.config.review.confidence,
            "code": fingerprint("save_model"),
        }

    def prevalence(self, wildcards: Wildcards) -> Named:
        if not self.plan.config.final_model:
            return {}
        dataset = self.plan.datasets[wildcards.dataset]
        files = ("labels.parquet", "tokens.parquet", "candidates.parquet", "predicted.json")
        return {Path(file).stem: self.plan.layout.data(file, dataset.name) for file in files} | {
            "model": self.plan.layout.data("final/model.safetensors", dataset.name),
            "encoders": self.fitting.record_encoder(wildcards),
            "vectors": self.fitting.record_vectors(wildcards),
        }

    def prevalence_job(self, wildcards: Wildcards) -> Named:
        return {
            "by_class": bool(self.plan.datasets[wildcards.dataset].settings.classes),
            "seed": self.plan.config.seed,
            "code": fingerprint("prevalence"),
        }

    def to_predict(self, wildcards: Wildcards) -> str:
        """The file whose rows a job predicts."""
        if wildcards.file == BLANK_ROWS:
            return self.plan.layout.data("blank.parquet", wildcards.dataset)
        return self.plan.path(self.plan.datasets[wildcards.dataset].to_predict[wildcards.file])

    def review_job(self, wildcards: Wildcards) -> Named:
        dataset = self.plan.datasets[wildcards.dataset]
        return {
            "level": dataset.levels[0],
            "is_project": dataset.is_project,
            "question": dataset.settings.options.get("question"),
            "encoder": self.plan.encoder_of(dataset.name),
            "settings": self.plan.config.review.model_dump(),
            "seed": self.plan.config.seed,
            "code": fingerprint("review"),
        }

    def curve_files(self, wildcards: Wildcards) -> list[str]:
        """The predictions behind a dataset's learning curves."""
        return [file for file, _ in self._curve_points(wildcards.dataset)]

    def score_curves_job(self, wildcards: Wildcards) -> Named:
        return {
            "protocol": self.plan.datasets[wildcards.dataset].protocol.model_dump(),
            "points": [point for _, point in self._curve_points(wildcards.dataset)],
            "code": fingerprint("score_curves"),
        }

    def _curve_points(self, name: str) -> Iterator[tuple[str, list[Any]]]:
        """Each file, with its model, its seed, and whether it is the fit on all labels."""
        dataset = self.plan.datasets[name]
        for model, seed in product(dataset.curve_models, range(dataset.curve.seeds)):
            fold = dataset.sets[seed % dataset.protocol.folds]
            yield (
                self.plan.layout.fold(f"curve/{model}.seed{seed}.parquet", name, fold),
                [model, seed, False],
            )
            if job := dataset.job_of.get(model):
                yield (
                    self.plan.layout.fold(f"heldout/{job}.parquet", name, fold),
                    [model, seed, True],
                )

    def report(self, wildcards: Wildcards) -> Named:
        layout, reviewed = (
            self.plan.layout,
            self.plan.datasets if self.plan.config.final_model else {},
        )
        return {
            "tables": [layout.table(name) for name in self.plan.table_names()],
            "heldout": [layout.result(f"heldout/{name}.parquet") for name in self.plan.datasets],
            "labels": self.plan.each("labels.parquet"),
            "tokens": self.plan.each("tokens.parquet"),
            "summary": self.plan.each("summary.json"),
            "shortcuts": self.plan.each("shortcuts.json"),
            "prevalence": self.plan.each("tables/prevalence.parquet"),
            "encoders": [file for name in self.plan.datasets for file in self.plan.encoders(name)],
            **{
                name: [layout.review(REVIEW_FILES[name], dataset) for dataset in reviewed]
                for name in ("screening", "label_next_parquet", "doubtful_labels_parquet")
            },
        }

    def report_job(self, wildcards: Wildcards) -> Named:
        return {
            "datasets": {
                name: own.described_protocol() for name, own in self.plan.datasets.items()
            },
            "settings": self.plan.config.model_dump(include={"quote_text", "bootstrap", "repeats"}),
            "code": fingerprint("report"),
        }

    def study_job(self, wildcards: Wildcards) -> Named:
        assert self.plan.config.study is not None
        return {
            "study": self.plan.config.study.model_dump(),
            "differences": {
                name: dataset.differences(self.plan.config.sources)
                for name, dataset in self.plan.datasets.items()
            },
            "code": fingerprint("reproduce"),
        }
