"""Abstrackr's exports, with a column for each screener and one for their consensus."""

import re
from collections.abc import Iterator

from fewlabel.ingest.columns import headings
from fewlabel.ingest.formats.table import Record
from fewlabel.ingest.source import InputFile, option

# What a record's screeners said. It serves where none of the records has had a second one.
VOTES = "votes"
# The other columns that may hold a 0 or a 1.
_OWN = re.compile(r"(?:^|_)id$|^(?:consensus|label|tags|column_1)$")


def with_votes(source: InputFile, records: Iterator[Record]) -> Iterator[Record]:
    """The records, without the heading that stands before those that nobody has screened."""
    agreed = lone = False
    for record in records:
        filled = [text for name in record.cells if (text := record.text(name))]
        if filled and " " in filled[-1] and _is_heading(record, filled):
            source.note(f"the heading {filled[-1][:60]!r} was passed over", record.place)
            continue
        screeners = (name for name in record.cells if not _OWN.search(headings.meaning(name)))
        votes = {record.text(name).removesuffix(".0") for name in screeners} & {"1", "0", "-1"}
        consensus = record.text("consensus").removesuffix(".0")
        agreed, lone = agreed or consensus in ("1", "-1"), lone or bool(consensus == "o" and votes)
        if agreed and lone and not source.columns.label:
            source.note(
                f"records with one screener's vote are unlabelled, unless {option('label')} names "
                f"{VOTES!r}"
            )
        yield record.with_cells({VOTES: votes.pop()}) if len(votes) == 1 else record


def _is_heading(record: Record, filled: list[str]) -> bool:
    """A line with one sentence and no more, or at most the row number that R or pandas adds."""
    return len(filled) == 1 or (len(filled) == 2 and filled[0] == record.text("column 1"))
