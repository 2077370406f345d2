"""Parquet, read a batch at a time."""

from collections.abc import Iterator

from fewlabel.ingest.formats.table import Record, Table, to_cell
from fewlabel.ingest.source import InputFile

SUFFIXES = (".parquet", ".pq")

_BATCH_ROWS = 1_000
_BUFFER_BYTES = 1 << 20


def recognises(source: InputFile) -> bool:
    """Tell Parquet by its signature."""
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
            for batch in parquet.iter_batches(_BATCH_ROWS, use_threads=False):
                batch.validate(full=True)
                for row in batch.to_pylist():
                    number += 1
                    yield Record(f"row {number}", {k: to_cell(v) for k, v in row.items()})
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise source.error(
                f"this is not Parquet, or it is damaged ({error}). Export it again.",
                f"after row {number}" if number else None,
            ) from error
