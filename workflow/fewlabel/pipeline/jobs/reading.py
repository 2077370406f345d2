"""The jobs that fetch, read and split the data."""

from dataclasses import dataclass
from pathlib import Path

from fewlabel.core.storage import objects
from fewlabel.core.storage.compressed import sha256
from fewlabel.ingest.source_settings import SourceSettings
from fewlabel.pipeline.fingerprint import fingerprint
from fewlabel.pipeline.plan import Named, Plan, Wildcards
from fewlabel.pipeline.returned import edited_files, returned_files
from fewlabel.pipeline.stores import revision, store_path


@dataclass
class Reading:
    """Their inputs and parameters."""

    plan: Plan

    def fetch_job(self, wildcards: Wildcards) -> Named:
        source = self.plan.config.sources[wildcards.resource]
        return {"source": source.model_dump(exclude={"stands_in"})}

    def snapshot(self, wildcards: Wildcards) -> Named:
        settings = self.plan.datasets[wildcards.dataset].settings
        return {
            "labelled": [self.plan.path(path) for path in settings.labelled_files()],
            "unlabelled": [self.plan.path(path) for path in settings.unlabelled],
            "reviewed": [self.plan.path(path) for path in settings.reviewed],
        }

    def snapshot_job(self, wildcards: Wildcards) -> Named:
        # The store and the files that are edited in place cannot be inputs: the run changes them.
        name, review = wildcards.dataset, self.plan.layout.review("", wildcards.dataset)
        files = [*returned_files(name), *edited_files(Path(review))]
        files += filter(Path.is_file, map(Path, self.snapshot(wildcards)["reviewed"]))
        store = store_path(Path(), None if self.plan.datasets[name].is_project else name)
        return self.ingest_job(wildcards) | {
            "review": review,
            "encoder": self.plan.encoder_of(name),
            "returned": sorted(set(map(sha256, files))),
            "revision": revision(store),
            "code": fingerprint("snapshot", self.plan.datasets[name].reader),
        }

    def ingest(self, wildcards: Wildcards) -> Named:
        files, snapshot = (
            self.snapshot(wildcards),
            self.plan.layout.data("snapshot.parquet", wildcards.dataset),
        )
        labelled = files["labelled"] or [snapshot]
        return {"labelled": labelled, "unlabelled": files["unlabelled"], "snapshot": snapshot}

    def ingest_job(self, wildcards: Wildcards) -> Named:
        dataset = self.plan.datasets[wildcards.dataset]
        return {
            "reader": objects.describe(dataset.reader),
            "settings": dataset.settings.model_dump(include=set(SourceSettings.model_fields)),
            "folds": dataset.protocol.folds,
            "seed": dataset.protocol.seed,
            "code": fingerprint("ingest", dataset.reader),
        }

    def split_job(self, wildcards: Wildcards) -> Named:
        return {
            "protocol": self.plan.datasets[wildcards.dataset].protocol.model_dump(),
            "code": fingerprint("split"),
        }
