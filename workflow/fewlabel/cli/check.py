"""`fewlabel check`."""

from argparse import Namespace
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fewlabel.cli.overlay import dataset_settings
from fewlabel.ingest.dataset import Dataset, DatasetFiles, read_dataset
from fewlabel.ingest.source import quoted
from fewlabel.pipeline.catalogue import Catalogue
from fewlabel.pipeline.loading import load_config

_SHOWN_LABELS = 30


def main(options: Namespace) -> int:
    """Print how the file is read."""
    dataset = read_configured({"datasets": {"data": dataset_settings(options)}})
    rows = [row for document in dataset.labelled for row in document]
    columns, counts = dataset.columns, Counter(label for row in rows for label in row.labels or ())
    blank = len(dataset.blank)
    print(f"{len(rows) + blank} rows: {len(rows)} labelled, {blank} unlabelled")
    if columns.document:
        print(f"The labelled rows are the sentences of {len(dataset.labelled)} documents.")
    roles = {"text": columns.text, "label": columns.label}
    roles |= {
        role: [name]
        for role in ("id", "document", "group", "split", "positive")
        if (name := getattr(columns, role))
    }
    for role, names in roles.items():
        if names:
            print(f"{role + ':':<10}{quoted(names)}")
    several = any(len(row.labels or ()) != 1 for row in rows)
    print(f"\n{len(counts)} classes, {'any number' if several else 'one'} to a row:")
    for label, count in counts.most_common(_SHOWN_LABELS):
        print(f"{count:>8}  {quoted([label])}")
    if len(counts) > _SHOWN_LABELS:
        print(f"{'':>8}  and {len(counts) - _SHOWN_LABELS} more")
    print(f"\nFirst row: {quoted([rows[0].text])}")
    for note in dataset.notes:
        print(f"warning: {note}")
    return 0


def read_configured(overlay: Mapping[str, Any]) -> Dataset:
    """Read the one dataset of a config as the workflow will."""
    config = load_config(overlay)
    catalogue = Catalogue(config, config.run[0])
    settings = catalogue.dataset
    labelled, unlabelled = (
        [*map(Path, files)] for files in (settings.labelled_files(), settings.unlabelled)
    )
    files = DatasetFiles(labelled, unlabelled)
    return read_dataset(catalogue.reader(), settings, files, config.folds, config.seed)
