"""Parquet, read a batch at a time."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from fewlabel.core.limits import MAX_RECORD_CHARACTERS
from fewlabel.ingest.columns import headings
from fewlabel.ingest.exporters.known import HUGGING_FACE
from fewlabel.ingest.formats.size_limits import too_long
from fewlabel.ingest.formats.table import Record, Table, to_cell
from fewlabel.ingest.source import InputFile

SUFFIXES = (".parquet", ".pq")
OPTIONS = ()

# Batches are small, since a small file can repeat one long text in every row.
_BATCH_ROWS = 64
_BUFFER_BYTES = 1 << 20


def recognises(source: InputFile) -> bool:
    """Recognise Parquet by its signature."""
    return source.first_bytes(5) == b"PAR1\x15"


def read(source: InputFile) -> Table:
    """Read a record for each row."""
    return Table([], _records(source), headed=True)


def _records(source: InputFile) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    number = 0
    with source.open_seekable() as file:
        try:
            # Unless it is buffered, a whole row group is read at once, however large.
            parquet = pq.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            for group in map(parquet.metadata.row_group, range(parquet.num_row_groups)):
                if group.total_byte_size > MAX_RECORD_CHARACTERS * max(group.num_rows, 1):
                    raise too_long(source, None)
            classes = _class_names(parquet.schema_arrow.metadata or {})
            source.exporter = HUGGING_FACE if classes else None
            others = set(parquet.schema_arrow.names) - classes.keys()
            if len(classes) == 1 and not {*map(headings.meaning, others)} & {"label", "labels"}:
                source.answers = dict.fromkeys(classes)
            for batch in parquet.iter_batches(_BATCH_ROWS, use_threads=False):
                batch.validate(full=True)
                for row in batch.to_pylist():
                    number += 1
                    for name in classes.keys() & row.keys():
                        named = _named(row[name], classes[name])
                        # In a list, a name such as "Arts; culture" stays one label.
                        split = isinstance(named, str) and {";", "|"} & {*named}
                        row[name] = [named] if split else named
                    yield Record(f"row {number}", {k: to_cell(v) for k, v in row.items()})
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise source.error(
                f"this is not Parquet, or it is damaged ({error}). Export it again.",
                f"after row {number}" if number else None,
            ) from error


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, list[Any]]:
    """The names behind the numbers of each `ClassLabel` column of Hugging Face's datasets."""
    found = {}
    with suppress(KeyError, ValueError, TypeError, AttributeError, IndexError):
        for column, feature in json.loads(metadata[b"huggingface"])["info"]["features"].items():
            # A list of classes is a list of one feature, or a feature with one inside.
            feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
            if isinstance(feature, dict) and isinstance(feature.get("names"), list):
                found[column] = feature["names"]
    return found


def _named(value: Any, names: list[Any]) -> Any:
    """Replace class numbers by their names. -1 means that the row has no label."""
    if isinstance(value, list):
        return [_named(item, names) for item in value]
    if isinstance(value, int | float) and value in range(-1, len(names)):
        return names[int(value)] if value >= 0 else None
    return value
