"""Writing a stream of rows to a file, in the format that its suffix names."""

import functools
import json
import math
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from fewlabel.core.errors import InputError
from fewlabel.ingest.writers.spreadsheets import Choices, write_csv, write_xlsx

# Writes the batches to a path, and gives notes for the user.
Writer = Callable[[Iterable[pa.RecordBatch], pa.Schema, Path], list[str]]


def write_table(
    batches: Iterable[pa.RecordBatch], schema: pa.Schema, path: Path, choices: Choices | None = None
) -> list[str]:
    """Write the batches one at a time, and give notes for the user.

    In a workbook, the columns of `choices` get a drop-down.
    The file appears only when it is complete, so a failure leaves an earlier one whole.

    Raises:
        InputError: The suffix is unknown or the place cannot be written to. Both are found
            before any batch is consumed.
    """
    writer = _WRITERS.get(path.suffix.lower())
    if writer is None:
        raise InputError(f"{path}: the name must end in one of {', '.join(_WRITERS)}.")
    if writer is write_xlsx:
        writer = functools.partial(write_xlsx, choices=choices)
    with replacing(path) as partial:
        notes = writer(batches, schema, partial)
    return [f"{path.name}: {note}." for note in notes]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the name `path` once it is complete."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        if path.is_dir():
            raise InputError(f"{path}: this is a folder. Name a file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}). Choose another place."
        ) from error
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _write_parquet(batches: Iterable[pa.RecordBatch], schema: pa.Schema, path: Path) -> list[str]:
    with pq.ParquetWriter(path, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
    return []


def _write_jsonl(batches: Iterable[pa.RecordBatch], schema: pa.Schema, path: Path) -> list[str]:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for batch in batches:
            for row in batch.to_pylist():
                file.write(encode({name: _finite(row[name]) for name in schema.names}) + "\n")
    return []


def _finite(value: object) -> object:
    """Replace NaN and infinity, which JSON lacks, by null."""
    return None if isinstance(value, float) and not math.isfinite(value) else value


_WRITERS: dict[str, Writer] = {
    ".parquet": _write_parquet,
    ".csv": write_csv,
    ".jsonl": _write_jsonl,
    ".xlsx": write_xlsx,
}
