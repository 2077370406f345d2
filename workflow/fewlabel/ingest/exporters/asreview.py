"""ASReview's decisions where they are notes, which a reference manager may have reformatted."""

import re
from collections.abc import Iterable, Iterator

from fewlabel.ingest.formats.table import Record
from fewlabel.ingest.source import InputFile

COLUMN = "included"
# BibTeX escapes the underscore.
MARK = r"(?i)ASReview\\?_(relevant|irrelevant|not\\?_seen)\b"
_DECISIONS = {"relevant": "1", "irrelevant": "0"}


def decision(source: InputFile, notes: Iterable[str], place: str) -> str | None:
    """1 or 0, or an empty string if ASReview has none for the record. None without its note."""
    found = {word.lower() for note in notes for word in re.findall(MARK, note)}
    decided = {_DECISIONS[word] for word in found if word in _DECISIONS}
    if len(decided) > 1:
        source.note(
            "records that ASReview's notes call both relevant and not are unlabelled", place
        )
    return decided.pop() if len(decided) == 1 else "" if found else None


def from_notes(source: InputFile, records: Iterator[Record], columns: set[str]) -> Iterator[Record]:
    """The records of a table, with a column of the decisions in these columns of notes."""
    for record in records:
        found = decision(source, map(record.text, columns), record.place)
        yield record.with_cells({COLUMN: found}) if found and not record.text(COLUMN) else record
