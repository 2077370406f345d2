"""What the two kinds of workbook share: which sheet to read, and how a cell is shown."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from fewlabel.ingest.columns import headings
from fewlabel.ingest.formats.grid import SAMPLE_ROWS, GridRow, count_headings
from fewlabel.ingest.formats.table import to_text
from fewlabel.ingest.source import InputFile, option, quoted

# A number format that pads with zeros, before the point or after it.
_PADDED = re.compile(r"(0{1,30})(?:\.(0{1,15}))?(?:_.| )?")


def choose_sheet(
    source: InputFile, sheets: Mapping[str, Callable[[], Iterator[GridRow]]], visible: Sequence[str]
) -> str:
    """The sheet that was named, or the one that holds a table. Each gives its filled rows."""
    if (given := source.columns.sheet) is not None:
        for title in sheets:
            if headings.fold(title) == headings.fold(given):
                return title
        if source.strict:
            raise source.error(
                f"there is no sheet {given!r}. Set {option('sheet')} to one of {quoted(sheets)}."
            )
        source.note(f"there is no sheet {given!r}, so the one with a table was read")
    tops = {title: list(islice(sheets[title](), SAMPLE_ROWS)) for title in visible}
    known = {
        title: max(count_headings(source, cells) for _, cells in rows)
        for title, rows in tops.items()
        if rows
    }
    # A sheet of notes may mention one heading in a row, but hardly two.
    best = min(2, max(known.values(), default=0))
    tables = [title for title in known if known[title] >= best] or list(sheets)[:1]
    if len(tables) > 1:
        raise source.error(f"which sheet: {quoted(tables)}? Name one with {option('sheet')}.")
    if len(known) > 1:
        source.note(f"only the sheet {tables[0]!r} was read; {option('sheet')} names another")
    return tables[0]


def shown(value: object, number_format: str) -> str:
    """A cell's text, with the zeros that its format adds: as a code, 1.10 is not 1.1."""
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    if (
        isinstance(value, int | float)
        and not isinstance(value, bool)
        and (padded := _PADDED.fullmatch(number_format))
    ):
        decimals = len(padded[2] or "")
        if round(value, decimals) == value:  # no digit is lost
            return f"{value:0{len(padded[1]) + decimals + bool(decimals)}.{decimals}f}"
    return to_text(value)
