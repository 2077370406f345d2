"""Plain text: a text on each line."""

from collections.abc import Iterator

from fewlabel.ingest.formats.decoding import read_lines
from fewlabel.ingest.formats.table import Record, Table
from fewlabel.ingest.formats.unknown import refuse_structured
from fewlabel.ingest.source import InputFile

SUFFIXES = ()
OPTIONS = ("encoding",)


def recognises(source: InputFile) -> bool:
    """Accept any file."""
    return True


def read(source: InputFile) -> Table:
    """Read a record for each line up to the last that has text, so that row n is line n."""
    refuse_structured(source)
    return Table(["text"], _records(source))


def _records(source: InputFile) -> Iterator[Record]:
    last = 0
    for number, line in enumerate(read_lines(source), 1):
        if line.strip():
            yield from (Record(f"line {blank}", {}) for blank in range(last + 1, number))
            yield Record(f"line {number}", {"text": line})
            last = number
