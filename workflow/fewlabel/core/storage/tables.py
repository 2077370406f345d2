"""Parquet files with a declared schema and a small JSON header."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

STRINGS = pa.list_(pa.string())


def write_rows(rows: list[dict[str, Any]], schema: pa.Schema, path: Path, **header: Any) -> None:
    """Write dicts as the rows of a table."""
    write(pa.Table.from_pylist(rows, schema=schema), path, **header)


def write(table: pa.Table, path: Path, **header: Any) -> None:
    """Write a table, with `header` in its metadata."""
    if header:
        table = table.replace_schema_metadata({"fewlabel": json.dumps(header)})
    pq.write_table(table, path, compression="zstd")


def write_each(tables: Mapping[str, pa.Table], paths: Mapping[str, str | Path]) -> None:
    """Write each table to the path that has its name."""
    for name, table in tables.items():
        Path(paths[name]).parent.mkdir(parents=True, exist_ok=True)
        write(table, Path(paths[name]))


def read(path: Path, columns: list[str] | None = None) -> pa.Table:
    """Read one file. `pq.read_table` would import the dataset API, and pandas with it."""
    return pq.ParquetFile(path).read(columns, use_threads=False)


def read_header(path: Path) -> dict[str, Any]:
    """The header that `write` stored."""
    header: dict[str, Any] = json.loads(pq.read_schema(path).metadata[b"fewlabel"])
    return header
