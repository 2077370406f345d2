"""The plan of a run: its datasets and stages, the files that it reads, and those that it makes."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from fewlabel.core import bundle
from fewlabel.core.errors import InputError
from fewlabel.core.fitting import Fittable, Stage
from fewlabel.evaluate.schemas import JOINED_TABLES
from fewlabel.ingest.downloads.sources import BUNDLED, RESOURCE
from fewlabel.pipeline.dataset_plan import BLANK_ROWS, DatasetPlan
from fewlabel.pipeline.layout import REVIEW_FILES, Layout
from fewlabel.pipeline.loading import load_config, look_up
from fewlabel.text.encoders.encoder import Encoder

# Snakemake's wildcards, and what a rule's `unpack` or `params` takes.
Wildcards = Any
Named = dict[str, Any]


class Plan:
    """All that follows from the config alone. `pipeline.jobs` derives each job from it."""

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

    def encoder_of(self, dataset: str, directory: Path = Path()) -> dict[str, Any] | Literal[False]:
        """The settings of the encoder that a dataset's models use, or False if they use none."""
        for stage in shared_stages(self.datasets[dataset].models.values()):
            if isinstance(stage, Encoder):
                folder = stage.folder and str((directory / self.path(stage.folder)).resolve())
                chosen = {"name": stage.name, "revision": stage.revision, "prompt": stage.prompt}
                return {key: value for key, value in (chosen | {"folder": folder}).items() if value}
        return False

    def encoders(self, dataset: str) -> list[str]:
        """The files that say which encoders a dataset got."""
        stages = shared_stages(self.datasets[dataset].models.values())
        keys = dict.fromkeys(stage.key for stage in stages if isinstance(stage, Encoder))
        return [self.layout.encoder_status(dataset, key) for key in keys]


def shared_stages(models: Iterable[Fittable]) -> list[Stage]:
    """The stages that learn nothing from a training set."""
    return [
        stage for model in models for stage in model.all_needs() if not stage.uses_training_set()
    ]
