"""JSON Lines: an object on each line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fewlabel.ingest.decoding import find_encoding, read_head, read_lines
from fewlabel.ingest.formats.table import Cell, Record, Table, to_cell
from fewlabel.ingest.source import Source

SUFFIXES = (".jsonl", ".ndjson", ".json")

_START = re.compile(r'\s*\{\s*"')
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_DECODER = json.JSONDecoder(strict=False)


def recognises(source: Source) -> bool:
    """Tell whether the file starts with a JSON object."""
    return bool(_START.match(read_head(source)))


def read(source: Source) -> Table:
    """Read the file twice, since any line may bring a new key."""
    encoding = find_encoding(source)
    names: dict[str, Cell] = {}
    for record in _records(source, encoding):
        names.update(record.cells)
    return Table(list(names), _records(source, encoding))


def _records(source: Source, encoding: str) -> Iterator[Record]:
    for number, line in enumerate(read_lines(source, encoding), 1):
        if line.isspace() or not line:
            continue
        place = f"line {number}"
        try:
            cells = _flatten(_parse(source, place, line))
        except (ValueError, RecursionError) as error:
            raise source.error(
                f"this is not valid JSON ({getattr(error, 'msg', 'too deep or too long')}). "
                'Put one whole object on each line, as in {"text": "…", "label": "…"}.',
                place,
            ) from error
        yield Record(place, cells)


def _parse(source: Source, place: str, line: str) -> dict[str, Any]:
    value = _DECODER.decode(line)
    if _SURROGATE_ESCAPE.search(line):
        mended, count = _SURROGATE.subn("\ufffd", json.dumps(value, ensure_ascii=False))
        if count:
            source.note("halves of characters were replaced by \ufffd", place)
            value = _DECODER.decode(mended)
    if not isinstance(value, dict):
        raise json.JSONDecodeError("Expecting an object", line, 0)
    return value


def _flatten(fields: dict[str, Any], prefix: str = "") -> dict[str, Cell]:
    """Name the values of nested objects by their path, as in `meta.pmid`."""
    cells: dict[str, Cell] = {}
    for key, value in fields.items():
        if isinstance(value, dict):
            cells.update(_flatten(value, f"{prefix}{key}."))
        else:
            cells[prefix + key] = to_cell(value)
    return cells
