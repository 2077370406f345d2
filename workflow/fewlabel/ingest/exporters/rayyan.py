"""Rayyan's exports, which keep the reviewers' votes inside the notes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from fewlabel.ingest.columns import headings
from fewlabel.ingest.formats.table import Record
from fewlabel.ingest.source import InputFile

COLUMN = "Rayyan label"
MARK = "RAYYAN-INCLUSION:"

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_VOTES = re.compile(rf"{MARK}\s*\{{((?:{_QUOTED}|[^}}\"])*)\}}")
_VOTE = re.compile(rf'{_QUOTED}\s*(?:=>|:)\s*"(\w+)"')


def votes(notes: Iterable[str]) -> set[str]:
    """The distinct votes in a record's notes, in lower case."""
    lists = (listed for note in notes for listed in _VOTES.findall(note))
    return {vote.casefold() for listed in lists for vote in _VOTE.findall(listed)}


def with_decisions(source: InputFile, records: Sequence[Record]) -> list[Record] | None:
    """The records with a column of their unanimous decisions, or None if none has a vote."""
    names = {name for record in records for name in record.cells}
    notes = [name for name in names if headings.meaning(name) in headings.NOTES]
    cast = [votes(map(record.text, notes)) for record in records]
    if not any(cast):
        return None
    kinds = [
        next(iter(distinct)) if len(distinct) == 1 else "conflict" if distinct else ""
        for distinct in cast
    ]
    counts = Counter(kinds)
    if open_ := len(kinds) - sum(counts[kind] for kind in ("included", "excluded", "")):
        source.note(
            f"{counts['conflict']} records with conflicting votes in Rayyan and "
            f"{open_ - counts['conflict']} with Maybe count as unlabelled"
        )
    return [
        record.with_cells({COLUMN: kind.title()}) if kind in ("included", "excluded") else record
        for record, kind in zip(records, kinds, strict=True)
    ]
