"""JSON Lines, with an object on each line, and JSON files that are one list of objects."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fewlabel.ingest.decoding import open_text, read_head, read_lines
from fewlabel.ingest.formats.table import Cell, Record, Table, to_cell
from fewlabel.ingest.source import InputFile

SUFFIXES = (".jsonl", ".ndjson", ".json")

_START = re.compile(r'\s*(\[\s*)?\{\s*"')
# A blank line, a comment, or the fence around lines that were copied out of Markdown.
_NOT_A_RECORD = re.compile(r"\s*($|#|//|```)")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_DECODER = json.JSONDecoder(strict=False)
_FIX = 'Put one whole object on each line, as in {"text": "…", "label": "…"}.'


def recognises(source: InputFile) -> bool:
    """Tell whether the file starts with a JSON object, or with a list of them."""
    return bool(_START.match(read_head(source)))


def read(source: InputFile) -> Table:
    """Read the file twice, since any record may bring a new key."""
    records = _list_items if read_head(source).lstrip().startswith("[") else _lines
    names = dict.fromkeys(name for record in records(source) for name in record.cells)
    return Table(list(names), records(source), headed=True)


def _lines(source: InputFile) -> Iterator[Record]:
    for number, line in enumerate(read_lines(source), 1):
        if not _NOT_A_RECORD.match(line):
            yield _record(source, f"line {number}", _parse(source, line.rstrip(), number))
        elif line.strip():
            source.note("comments were passed over", f"line {number}")


def _list_items(source: InputFile) -> Iterator[Record]:
    with open_text(source) as text:
        items = _parse(source, text.read().lstrip("\ufeff"), 1)
    for number, item in enumerate(items, 1):
        yield _record(source, f"record {number}", item)


def _parse(source: InputFile, text: str, line: int) -> Any:
    try:
        value = _DECODER.decode(text)
        if _SURROGATE_ESCAPE.search(text):
            mended, count = _SURROGATE.subn("\ufffd", json.dumps(value, ensure_ascii=False))
            if count:
                source.note("halves of characters were replaced by \ufffd", f"line {line}")
                return _DECODER.decode(mended)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, character {error.colno}"
        raise source.error(f"this is not valid JSON ({error.msg}). {_FIX}", place) from error
    except (ValueError, RecursionError) as error:
        raise source.error(f"a value is too long or too deep. {_FIX}", f"line {line}") from error
    return value


def _record(source: InputFile, place: str, value: Any) -> Record:
    if not isinstance(value, dict):
        raise source.error(f"this is not a JSON object. {_FIX}", place)
    try:
        return Record(place, _flatten(value))
    except RecursionError as error:
        raise source.error(f"a value is too deep. {_FIX}", place) from error


def _flatten(fields: dict[str, Any], prefix: str = "") -> dict[str, Cell]:
    """Name the values of nested objects by their path, as in `meta.pmid`."""
    cells: dict[str, Cell] = {}
    for key, value in fields.items():
        if isinstance(value, dict):
            cells.update(_flatten(value, f"{prefix}{key}."))
        else:
            cells[prefix + key] = to_cell(value)
    return cells
