"""CSV and TSV, with commas, semicolons, tabs or bars between cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import dropwhile, islice

from fewlabel.core.errors import InputError
from fewlabel.core.limits import MAX_LINE_CHARACTERS
from fewlabel.ingest.formats.decoding import read_head, read_lines
from fewlabel.ingest.formats.formulas import unguard
from fewlabel.ingest.formats.grid import (
    SAMPLE_ROWS,
    GridRow,
    count_headings,
    find_header,
    is_blank,
    read_grid,
)
from fewlabel.ingest.formats.size_limits import RecordSize
from fewlabel.ingest.formats.table import Table
from fewlabel.ingest.formats.unknown import refuse_structured
from fewlabel.ingest.source import InputFile, option

SUFFIXES = (".csv", ".tsv", ".tab")
OPTIONS = ("encoding", "delimiter", "quoting")

_DELIMITERS = (",", ";", "\t", "|")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";"}
# A file of one column is read with a delimiter that text does not hold: a Unicode noncharacter.
_NO_DELIMITER = "\uffff"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
# A blank line, Excel's `sep=` line, or the fence around a table that was copied out of Markdown.
_NOT_A_ROW = re.compile(rf"\s*|{_EXCEL_HINT.pattern}|```\w*\s*", re.IGNORECASE)
_QUOTING_FIX = (
    "Close the quotation mark, and double any that belongs to the text. If quotation marks in "
    f"this file are ordinary characters, set {option('quoting')} to none."
)


def recognises(source: InputFile) -> bool:
    """Recognise a table saved as .txt by its headings, or by tabs on all its lines."""
    if source.strict and (source.columns.delimiter or source.columns.quoting):
        return True
    head = read_head(source)
    delimiter, _ = _layout(source, head)
    known, regular, width = _fit(source, head, delimiter)
    return width > 1 and (known >= 2 or (regular == 1 and (known == 1 or delimiter == "\t")))


def has_usual_headings(source: InputFile, at_least: int = 1) -> bool:
    """Tell whether the file has a header, near its top, with a name such as `title` or `label`."""
    head = read_head(source)
    return _fit(source, head, _layout(source, head)[0])[0] >= at_least


def read(source: InputFile) -> Table:
    """Read the rows below the header."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    delimiter, width = _layout(source, read_head(source))
    if not has_usual_headings(source) and not source.columns.delimiter:
        refuse_structured(source)
    quoting = source.columns.quoting
    if quoting is None and delimiter == "\t" and _is_unquoted(source, width):
        source.note("quotation marks do not pair up, so they were read as ordinary characters")
        quoting = "none"
    lines = read_lines(source)
    if quoting == "none":
        return read_grid(source, _split_rows(lines, delimiter))
    return read_grid(source, _quoted_rows(source, lines, delimiter, width))


def _layout(source: InputFile, head: str) -> tuple[str, int]:
    """Find the delimiter, and the number of cells that it cuts the header into."""
    given = source.columns.delimiter
    given = _DELIMITER_NAMES.get(given.lower(), given) if given else None
    if given and (len(given) != 1 or given in '"\r\n'):
        raise source.error(f"set {option('delimiter')} to one character or to tab, not {given!r}.")
    if given and source.strict:
        candidates = [given]
    elif (hint := _EXCEL_HINT.match(head)) and hint[1] != '"':
        candidates = [hint[1]]
    else:
        likely = given or ("\t" if source.suffix != ".csv" else ",")
        candidates = [_NO_DELIMITER, likely, *_DELIMITERS]
    fits = {delimiter: _fit(source, head, delimiter) for delimiter in candidates}
    best = max(fits, key=fits.__getitem__)
    if given and best not in (given, _NO_DELIMITER):
        source.note(f"its cells are separated by {best!r}, and not by {given!r}")
    return best, fits[best][2]


def _fit(source: InputFile, head: str, delimiter: str) -> tuple[int, float, int]:
    """Rate a delimiter: the headings it finds, the share of rows of equal width, and the width."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        literal = source.columns.quoting == "none" or (delimiter == "\t" and head.count('"') % 2)
        reader = csv.reader(
            head.split("\n"),
            delimiter=delimiter,
            skipinitialspace=True,
            quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        )
        rows.extend(islice((cells for cells in reader if not is_blank(cells)), SAMPLE_ROWS))
    if not rows:
        return 0, 0, 1
    rows = rows[find_header(source, rows) :]
    known, width = count_headings(source, rows[0]), len(rows[0])
    if width == 1:
        # Read as one column, any file has rows of equal width, so a delimiter need only suit most.
        return known, 0.75 if delimiter == _NO_DELIMITER else 0, 1
    return known, Counter(map(len, rows))[width] / len(rows), width


def _is_unquoted(source: InputFile, width: int) -> bool:
    """Tell whether quoting fails although each line is a whole row, as in many TSV files."""
    trial = InputFile(source.path, source.columns)
    with suppress(InputError):
        for _ in _quoted_rows(trial, read_lines(trial), "\t", width):
            pass
        return False
    lines = (line for line in read_lines(trial) if line.strip())
    rows = dropwhile(lambda line: width > 1 and "\t" not in line.rstrip(), lines)  # a title
    return all(
        width - 1 in (line.count("\t"), line.count("\t") - line.endswith("\t\n")) for line in rows
    )


def _split_rows(lines: Iterable[str], delimiter: str) -> Iterator[GridRow]:
    for number, line in enumerate(lines, 1):
        if not _NOT_A_ROW.fullmatch(line):
            yield f"line {number}", line.removesuffix("\n").split(delimiter)


def _quoted_rows(
    source: InputFile, lines: Iterable[str], delimiter: str, width: int
) -> Iterator[GridRow]:
    consumed: list[str] = []

    def remembered() -> Iterator[str]:
        size = RecordSize(source)
        for line in lines:
            if consumed:
                size.add(len(line), first)
            else:
                size.size = 0
            consumed.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True, strict=True)
    first = 1
    try:
        for cells in reader:
            place = f"line {first}"
            if len(consumed) > 1:
                _check_line_breaks(source, place, consumed, delimiter, width)
            if "'" in consumed[0] or len(consumed) > 1:
                cells = _unguarded(source, place, cells)
            if not _NOT_A_ROW.fullmatch(consumed[0]):
                yield place, cells
            first += len(consumed)
            consumed.clear()
    except csv.Error as error:
        raise source.error(
            f"a cell that starts with a quotation mark does not end with one. {_QUOTING_FIX}",
            f"line {first}",
        ) from error


def _check_line_breaks(
    source: InputFile, place: str, lines: list[str], delimiter: str, width: int
) -> None:
    """Refuse a quoted cell that has swallowed whole rows, as between two stray quotation marks."""
    if source.columns.quoting == "standard":
        return
    # Commas followed by a space, and a single comma at a line's end, are probably prose.
    between_cells = re.compile(re.escape(delimiter) + (r"(?! )" if width > 2 else r"(?!\s)"))
    if width > 1 and all(
        len(between_cells.findall(line)) == width - 1 for line in lines if line.strip()
    ):
        raise source.error(
            f"quotation marks join {len(lines)} lines that each look like a whole row. "
            f"{_QUOTING_FIX} If the lines are one row, set it to standard.",
            place,
        )
    source.note("lines within a pair of quotation marks were read as one cell", place)


def _unguarded(source: InputFile, place: str, cells: list[str]) -> list[str]:
    plain = [unguard(cell) for cell in cells]
    if plain != cells:
        source.note("an apostrophe that kept a cell from being a formula was dropped", place)
    return plain
