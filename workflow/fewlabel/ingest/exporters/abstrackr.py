"""Abstrackr's exports, which put a heading before the records that nobody has screened."""

from collections.abc import Iterator

from fewlabel.ingest.formats.table import Record
from fewlabel.ingest.source import InputFile


def without_dividers(source: InputFile, records: Iterator[Record]) -> Iterator[Record]:
    """Leave out the lines that hold one sentence, and not even a record's number."""
    for record in records:
        filled = [text for name in record.cells if (text := record.text(name))]
        if len(filled) == 1 and " " in filled[0]:
            source.note(f"the heading {filled[0][:60]!r} was passed over", record.place)
        else:
            yield record
