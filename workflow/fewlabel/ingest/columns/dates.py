"""A column of dates, as people and their programs write them."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Literal

from fewlabel.ingest.source import InputFile, option

Order = Literal["dmy", "mdy", "ymd"]

# Three numbers of which the first is no year of four digits, perhaps with a weekday and a time.
_NUMERIC = re.compile(
    r"(?i)(?:[^\W\d]+\.?,? )?(?:\d\d?:[\d:]+ ?(?:[ap]m)?,? )?"
    r"(\d{1,2})\s*([/.\- ])\s*(\d{1,2})\s*\2\s*(\d{4}|\d\d)\.?(?:[ ,T].*)?"
)
_PACKED = re.compile(r"(\d\d)(\d\d)(\d\d|(?:19|20)\d\d)")
_YEAR_FIRST = re.compile(r"^\D*(?:\d{8}|\d{4}\D)")
_MONTH_AND_YEAR = re.compile(r"(\d{1,2})[/.-](\d{4})")
# A spreadsheet's count of days, from 1927 to 2173.
_SERIAL, _SERIAL_ZERO = re.compile(r"(\d{5})(?:[.,]\d+)?"), date(1899, 12, 30)
# What dateutil would not read: a month as Excel shows it, RIS's 2018///, a spreadsheet's 2018.0,
# and SAS's colon before the time.
_REWRITTEN = {
    r"(?i)^([a-z]{3})-(\d\d)$": r"1-\1-\2",
    r"^(\d{4})\.0$|[/ -]+$": r"\1",
    r"(?i)^(\d\d[a-z]{3}\d{4}):": r"\1 ",
}
# An earlier year is a typing error, or a database's mark for a missing date.
_FIRST_YEAR = 1000
_EAST_ASIAN = str.maketrans("年月日", "-- ")


def read_dates(source: InputFile, column: str, places: Mapping[str, str]) -> dict[str, date]:
    """The date of each distinct cell. `places` says where each cell first stands.

    A missing day or month counts as the first.
    """
    numeric = dict.fromkeys(filter(_NUMERIC.fullmatch, places))
    order = source.columns.date_order or _find_order(source, column, numeric, places)
    dates = {}
    for cell, place in places.items():
        found = _read(cell, order if cell in numeric else source.columns.date_order)
        if found is None:
            raise source.error(
                f"{column!r} holds {cell[:50]!r}, which is no date"
                + f" in the order {order}" * (cell in numeric)
                + ". Write it as 2024-03-31"
                + f", or set {option('date_order')}" * bool(_PACKED.fullmatch(cell))
                + ".",
                place,
            )
        dates[cell] = found
    return dates


@lru_cache(maxsize=100_000)
def readings(cell: str, order: Order | None) -> frozenset[date]:
    """The dates that a cell may stand for, when it is seen without the rest of its column."""
    orders: tuple[Order, ...] = (order,) if order else ("dmy", "mdy")
    return frozenset(filter(None, (_read(cell, each) for each in orders)))


def _read(cell: str, order: Order | None) -> date | None:
    if order and (match := _NUMERIC.fullmatch(cell)):
        return _in_order(match.group(1, 3, 4), order)
    if order and (match := _PACKED.fullmatch(cell)) and (found := _in_order(match.groups(), order)):
        return found
    return _written_out(cell)


def _find_order(
    source: InputFile, column: str, numeric: Collection[str], places: Mapping[str, str]
) -> Order:
    """The order that suits the most cells. A year of two digits seldom comes first."""
    orders: tuple[Order, ...] = ("dmy", "mdy", "ymd")
    read = {order: [_read(cell, order) for cell in numeric] for order in orders}
    best = min(orders, key=lambda order: read[order].count(None))
    if best != "ymd" and all(read["ymd"]) and _years(read["ymd"]) < _years(read[best]):
        cell = next(iter(numeric))
        raise source.error(
            f"does {cell!r} in {column!r} start with the year? Set {option('date_order')} to ymd, "
            "dmy or mdy.",
            places[cell],
        )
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


def _years(dates: list[date | None]) -> int:
    """Count the different years. A wrong order, which takes days for years, gives many."""
    return len({day.year for day in dates if day})


def _in_order(numbers: Sequence[str], order: Order) -> date | None:
    parts = dict(zip(order, numbers, strict=True))
    year = "%Y" if len(parts["y"]) == 4 else "%y"
    try:
        found = datetime.strptime("{y} {m} {d}".format(**parts), f"{year} %m %d").date()
    except ValueError:
        return None
    return found if found.year >= _FIRST_YEAR else None


def _written_out(cell: str) -> date | None:
    from dateutil import parser

    if serial := _SERIAL.fullmatch(cell):
        return _SERIAL_ZERO + timedelta(int(serial[1]))
    if month := _MONTH_AND_YEAR.fullmatch(cell):
        cell = f"{month[2]}-{month[1]}"
    cell = cell[:100].translate(_EAST_ASIAN)
    for pattern, replacement in _REWRITTEN.items():
        cell = re.sub(pattern, replacement, cell)
    # Two readings differ if the cell has no year, or leaves open which number is the day.
    settings = (4, False), (8, not _YEAR_FIRST.search(cell))
    try:
        first, second = (
            parser.parse(cell, default=datetime(year, 1, 1), dayfirst=day_first, ignoretz=True)
            for year, day_first in settings
        )
    except (ValueError, OverflowError):
        return None
    return first.date() if first == second and first.year >= _FIRST_YEAR else None
