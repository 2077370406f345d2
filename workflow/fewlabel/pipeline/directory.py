"""A working directory of `fewlabel run`: its last config, and the labels that belong to it."""

import shutil
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import yaml

from fewlabel.core.storage import tables
from fewlabel.ingest.duplicates.identity import content_key, record_key
from fewlabel.pipeline.intake import Intake
from fewlabel.pipeline.plan import Plan
from fewlabel.pipeline.returned import edited_files, keep_copy, returned_files
from fewlabel.pipeline.stores import store_path
from fewlabel.project.store import FILE, Store

CONFIG = "fewlabel.yaml"


def last_config(directory: Path) -> dict[str, Any] | None:
    """The config of the last `fewlabel run` here."""
    try:
        config = yaml.safe_load((directory / CONFIG).read_bytes())
    except (OSError, yaml.YAMLError):
        return None
    return config if isinstance(config, dict) and "run" in config else None


def intake_of(directory: Path, config: Mapping[str, Any]) -> Intake:
    """The intake of a config's one dataset."""
    plan = Plan(config)
    name, dataset = next(iter(plan.datasets.items()))
    labelled, unlabelled = (
        [directory / plan.path(file) for file in files]
        for files in (dataset.settings.labelled_files(), dataset.settings.unlabelled)
    )
    review = directory / plan.layout.review("", name)
    return Intake(directory, name, dataset.reader, dataset.settings, labelled, unlabelled, review)


def ensure_store(directory: Path) -> None:
    """Make the store of a directory that has only been run in, from its inputs and `reviewed/`."""
    if not (directory / FILE).exists() and (config := last_config(directory)):
        intake_of(directory, config).take_in(always=True)


def follow_rename(intake: Intake, named: bool) -> list[str]:
    """Carry the last run's labels over if its input has only been renamed, or else say so.

    A dataset that the user `named` is a new one, even on the same records.
    """
    directory, config = intake.directory, last_config(intake.directory)
    if config is None or (old := intake_of(directory, config)).dataset == intake.dataset:
        return []
    files = [*returned_files(old.dataset, directory), *edited_files(old.review)]
    if not files and not old.store.exists():
        return []
    if named or old.settings.label != intake.settings.label or not _same_records(old, intake):
        return [
            f"the labels that came back for {old.dataset!r} are not used for {intake.dataset!r}. "
            f"If it is the same dataset, add --name {old.dataset}."
        ]
    for file in files:
        keep_copy(file, intake.dataset, directory)
    if old.store.name == FILE and old.store.exists():
        with closing(Store(old.store)) as store, store.transaction():
            store.set({"datasets": [*store.settings().get("datasets", []), intake.dataset]})
    elif old.store.exists() and not (path := store_path(directory, intake.dataset)).exists():
        shutil.copyfile(old.store, path)
    return [f"{intake.dataset!r} has the records of {old.dataset!r}, and takes over its labels."]


def _same_records(old: Intake, new: Intake) -> bool:
    """Whether most of the last run's labelled records are among the new input's."""
    labels = old.directory / "work" / "datasets" / old.dataset / "labels.parquet"
    if new.is_project or not labels.exists():
        return not all(path.exists() for path in old.labelled)
    rows = new.reader.read(list(new.labelled), new.settings.columns()).rows
    keys = {key([row]) for row in rows for key in (record_key, content_key)}
    earlier = tables.read(labels, ["key"])["key"].to_pylist()
    return 2 * sum(key in keys for key in earlier) >= min(len(earlier), len(rows))
