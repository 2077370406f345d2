"""Texts for MetaMap to annotate."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from fewlabel.ingest.writers.tables import write_table
from fewlabel.text.annotate.metamap import export_name, exported


def export_texts(ids: Sequence[str], texts: Sequence[str], index: Path) -> None:
    """Write a file for each distinct text, beside an index that gives each document's."""
    names = [f"{export_name(text)}.txt" for text in texts]
    for name, text in zip(names, texts, strict=True):
        index.with_name(name).write_text(exported(text) + "\n", "ascii")
    table = pa.table({"id": ids, "file": names})
    write_table(table.to_batches(), table.schema, index)
