"""A working directory of `fewlabel run`: its last config, and the labels that belong to it."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import yaml

from fewlabel.core.storage import tables
from fewlabel.ingest.dataset.documents import gather_rows, to_document
from fewlabel.pipeline.intake import Intake
from fewlabel.pipeline.plan import Plan
from fewlabel.pipeline.returned import edited_files, keep_copy, returned_files
from fewlabel.pipeline.stores import revision, store_path
from fewlabel.project.store.database import Store
from fewlabel.project.store.schema import FILE

CONFIG = "fewlabel.yaml"


def last_config(directory: Path) -> dict[str, Any] | None:
    """The config of the last `fewlabel run` here."""
    try:
        config = yaml.safe_load((directory / CONFIG).read_bytes())
    except (OSError, yaml.YAMLError):
        return None
    return config if isinstance(config, dict) and "run" in config else None


def intake_of(directory: Path, config: Mapping[str, Any], name: str | None = None) -> Intake:
    """The intake of one of a config's datasets: by default, the first."""
    plan = Plan(config)
    dataset = plan.datasets[name := name or next(iter(plan.datasets))]
    labelled, unlabelled = (
        [directory / plan.path(file) for file in files]
        for files in (dataset.settings.labelled_files(), dataset.settings.unlabelled)
    )
    review = directory / plan.layout.review("", name)
    encoder = plan.encoder_of(name, directory)
    return Intake(
        directory, name, dataset.reader, dataset.settings, labelled, unlabelled, review, encoder
    )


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
    if old.is_project or intake.is_project or not (files or old.store.exists()):
        return []
    worked_on = bool(files or any(revision(old.store)))
    if named or old.settings.label != intake.settings.label or not _same_records(old, intake):
        advice = (
            f"the labels that came back for {old.dataset!r} are not used for {intake.dataset!r}. "
            f"If it is the same dataset, add --name {old.dataset}."
        )
        return [advice] if worked_on else []
    if old.store.exists():
        old.take_in_returned()
    for file in files:
        keep_copy(file, intake.dataset, directory)
    if old.store.name == FILE and old.store.exists():
        with closing(Store(old.store)) as store, store.transaction():
            store.set(datasets=[*store.settings().get("datasets", []), intake.dataset])
    elif old.store.exists() and not (path := store_path(directory, intake.dataset)).exists():
        with closing(Store(old.store)) as store:
            store.copy_to(path)
    note = f"{intake.dataset!r} has the records of {old.dataset!r}, and takes over its labels."
    return [note] if worked_on else []


def _same_records(old: Intake, new: Intake) -> bool:
    """Whether most of the last run's labelled records are among the new input's."""
    labelled = old.directory / "work" / "datasets" / old.dataset / "documents.parquet"
    if not labelled.exists():
        return not all(path.exists() for path in old.labelled)
    rows = new.reader.read(list(new.labelled), new.settings.columns()).rows
    clean = old.settings.cleaning().transform
    texts = {clean(to_document(document).text) for document in gather_rows(rows)}
    earlier = tables.read(labelled, ["text"])["text"].to_pylist()
    return 2 * sum(text in texts for text in earlier) >= min(len(earlier), len(texts))
