"""Documents as Parquet."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from fewlabel.core.storage import tables
from fewlabel.ingest.dataset.documents import Document

SCHEMA = pa.schema(
    {
        "text": pa.large_string(),
        "sentence_offsets": pa.list_(pa.int32()),
        "keywords": tables.STRINGS,
    }
)


def write_documents(documents: Sequence[Document], path: Path) -> None:
    """Store documents."""
    tables.write_rows([vars(document) for document in documents], SCHEMA, path)


def read_documents(path: Path) -> list[Document]:
    """Read what `write_documents` wrote."""
    return [Document(**row) for row in tables.read(path).to_pylist()]
