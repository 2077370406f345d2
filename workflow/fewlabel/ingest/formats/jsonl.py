"""JSON Lines, with an object on each line, and JSON files that are one list of objects."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fewlabel.core.limits import MAX_LINE_CHARACTERS
from fewlabel.ingest.exporters.openalex import WORD_POSITIONS
from fewlabel.ingest.formats.decoding import open_text, read_head, read_lines
from fewlabel.ingest.formats.size_limits import too_long
from fewlabel.ingest.formats.table import Cell, Record, Table, to_cell
from fewlabel.ingest.source import InputFile

SUFFIXES = (".jsonl", ".ndjson", ".json")
OPTIONS = ("encoding",)

_START = re.compile(r'\s*(\[\s*)?\{\s*"')
# A blank line, a comment, or the fence around lines that were copied out of Markdown.
_NOT_A_RECORD = re.compile(r"\s*($|#|//|```)")
# A list, or an object that goes on over several lines.
_ITEMS = re.compile(r"\s*(\[|\{[ \t]*\n)")
# What stands between the items, also where several lists were joined end to end.
_BETWEEN = re.compile(r"\s*(?:,|(?:\]\s*)?(?:\[\s*)?\]?)\s*")
_CHUNK = 1 << 20
_OF_FLAGS = ("cats", "labels")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# A fraction stays as it is written, since the codes 1.1 and 1.10 differ.
_DECODER = json.JSONDecoder(
    strict=False, parse_float=lambda text: float(text) if float(text).is_integer() else text
)
_FIX = 'Put one whole object on each line, as in {"text": "…", "label": "…"}.'


def recognises(source: InputFile) -> bool:
    """Tell whether the file starts with a JSON object, or with a list of them."""
    return bool(_START.match(read_head(source)))


def read(source: InputFile) -> Table:
    """Read each object. Any record may bring a new key, so a stream is read twice."""
    records = _list_items if _ITEMS.match(read_head(source)) else _lines
    names = () if source.held else (name for record in records(source) for name in record.cells)
    return Table(list(dict.fromkeys(names)), records(source), headed=True)


def _lines(source: InputFile) -> Iterator[Record]:
    for number, line in enumerate(read_lines(source), 1):
        if not _NOT_A_RECORD.match(line):
            yield _record(source, f"line {number}", _parse(source, line.rstrip(), number))
        elif line.strip():
            source.note("comments were passed over", f"line {number}")


def _list_items(source: InputFile) -> Iterator[Record]:
    """The items of a list, or objects of several lines each, without holding the whole file."""
    with open_text(source) as text:
        buffer, at, number, line = text.read(_CHUNK).lstrip("\ufeff"), 0, 0, 1
        listed, ended = buffer.lstrip().startswith("["), False
        while True:
            at = _BETWEEN.match(buffer, at).end()  # type: ignore[union-attr]
            try:
                value, end = _DECODER.raw_decode(buffer, at)
            except json.JSONDecodeError as error:
                if len(buffer) - at > MAX_LINE_CHARACTERS // 2:
                    raise too_long(source, f"record {number + 1}") from error
                ended = buffer[:at].rstrip().endswith("]") or (ended and not buffer[:at].strip())
                if more := text.read(max(_CHUNK, len(buffer) - at)):
                    buffer, at, line = buffer[at:] + more, 0, line + buffer.count("\n", 0, at)
                    continue
                if at == len(buffer) and (ended or not listed):
                    return
                raise _invalid(source, error, line) from error
            except (ValueError, RecursionError) as error:
                raise _too_deep(source, f"record {number + 1}") from error
            number += 1
            place = f"record {number}"
            yield _record(source, place, _mended(source, value, buffer[at:end], place))
            at = end


def _parse(source: InputFile, text: str, line: int) -> Any:
    try:
        return _mended(source, _DECODER.decode(text), text, f"line {line}")
    except json.JSONDecodeError as error:
        raise _invalid(source, error, line) from error
    except (ValueError, RecursionError) as error:
        raise _too_deep(source, f"line {line}") from error


def _mended(source: InputFile, value: Any, text: str, place: str) -> Any:
    if _SURROGATE_ESCAPE.search(text) or (not text.isascii() and _SURROGATE.search(text)):
        mended, count = _SURROGATE.subn("\ufffd", json.dumps(value, ensure_ascii=False))
        if count:
            source.note("halves of characters were replaced by \ufffd", place)
            return _DECODER.decode(mended)
    return value


def _invalid(source: InputFile, error: json.JSONDecodeError, line: int) -> Exception:
    place = f"line {line + error.lineno - 1}, character {error.colno}"
    return source.error(f"this is not valid JSON ({error.msg}). {_FIX}", place)


def _too_deep(source: InputFile, place: str) -> Exception:
    return source.error(f"a value is too long or too deep. {_FIX}", place)


def _record(source: InputFile, place: str, value: Any) -> Record:
    if not isinstance(value, dict):
        raise source.error(f"this is not a JSON object. {_FIX}", place)
    try:
        return Record(place, _flatten(value))
    except RecursionError as error:
        raise _too_deep(source, place) from error


def _flatten(fields: dict[str, Any], prefix: str = "") -> dict[str, Cell]:
    """Name the values of nested objects by their path, as in `meta.pmid`."""
    cells: dict[str, Cell] = {}
    for key, value in fields.items():
        if isinstance(value, dict) and key != WORD_POSITIONS:
            cells.update(_flatten(value, f"{prefix}{key}."))
            # spaCy gives a text's classes as an object with a 0 or 1 for each.
            if key in _OF_FLAGS and value and all(flag in (0, 1) for flag in value.values()):
                cells[prefix + key] = tuple(name for name, flag in value.items() if flag)
        else:
            cells[prefix + key] = to_cell(value)
    return cells
