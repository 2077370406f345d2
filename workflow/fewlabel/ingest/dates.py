"""A column of dates, as people and their programs write them."""

import re
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import Literal

from fewlabel.ingest.source import InputFile, option

Order = Literal["dmy", "mdy", "ymd"]

# Three numbers of which the first is no year of four digits, and perhaps a time of day.
_NUMERIC = re.compile(r"(\d{1,2})\s*([/.\- ])\s*(\d{1,2})\s*\2\s*(\d{4}|\d\d)\.?(?:[ ,T]+\d.*)?")
_MONTH_AND_YEAR = re.compile(r"(\d{1,2})[/.-](\d{4})")
# A spreadsheet's count of days, from 1927 to 2173.
_SERIAL, _SERIAL_ZERO = re.compile(r"(\d{5})(?:[.,]\d+)?"), date(1899, 12, 30)
_EAST_ASIAN = str.maketrans("年月日", "-- ")


def read_dates(source: InputFile, column: str, places: Mapping[str, str]) -> dict[str, date]:
    """The date of each distinct cell. `places` says where each cell first stands.

    A missing day or month counts as the first.
    """
    numeric = {cell: match for cell in places if (match := _NUMERIC.fullmatch(cell))}
    order = source.columns.date_order or _find_order(source, column, numeric, places)
    dates = {}
    for cell, place in places.items():
        found = _in_order(numeric[cell], order) if cell in numeric else _written_out(cell)
        if found is None:
            raise source.error(
                f"{column!r} holds {cell[:50]!r}, which is no date"
                + f" in the order {order}" * (cell in numeric)
                + ". Write it as 2024-03-31.",
                place,
            )
        dates[cell] = found
    return dates


def _find_order(
    source: InputFile, column: str, numeric: Mapping[str, re.Match[str]], places: Mapping[str, str]
) -> Order:
    """The order that suits the most cells. The year comes first only as a last resort."""
    orders: tuple[Order, ...] = ("dmy", "mdy", "ymd")
    read = {order: [_in_order(match, order) for match in numeric.values()] for order in orders}
    best = min(orders, key=lambda order: read[order].count(None))
    if best == "dmy" and read["mdy"].count(None) == read["dmy"].count(None):
        for cell, day_first, month_first in zip(numeric, read["dmy"], read["mdy"], strict=True):
            if day_first and month_first and day_first != month_first:
                raise source.error(
                    f"is {cell!r} in {column!r} {day_first.day} {day_first:%B} or "
                    f"{month_first.day} {month_first:%B}? "
                    f"Set {option('date_order')} to dmy or mdy.",
                    places[cell],
                )
    return best


def _in_order(match: re.Match[str], order: Order) -> date | None:
    parts = dict(zip(order, match.group(1, 3, 4), strict=True))
    year = "%Y" if len(parts["y"]) == 4 else "%y"
    try:
        return datetime.strptime("{y} {m} {d}".format(**parts), f"{year} %m %d").date()
    except ValueError:
        return None


def _written_out(cell: str) -> date | None:
    from dateutil import parser

    if serial := _SERIAL.fullmatch(cell):
        return _SERIAL_ZERO + timedelta(int(serial[1]))
    if month := _MONTH_AND_YEAR.fullmatch(cell):
        cell = f"{month[2]}-{month[1]}"
    # RIS writes 2018///, and a spreadsheet's program may write 2018.0.
    cell = re.sub(r"^(\d{4})\.0$|[/ -]+$", r"\1", cell.translate(_EAST_ASIAN))
    try:
        # The two differ if the cell has no year.
        first, second = (
            parser.parse(cell[:100], default=datetime(year, 1, 1), ignoretz=True) for year in (4, 8)
        )
    except (ValueError, OverflowError):
        return None
    return first.date() if first == second else None
