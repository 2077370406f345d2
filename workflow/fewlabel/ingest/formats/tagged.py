"""What the formats of references share: from tagged fields to records."""

import re
from collections.abc import Collection, Iterable, Iterator

from fewlabel.ingest.columns.headings import FEWLABEL_LABEL
from fewlabel.ingest.exporters import asreview, rayyan
from fewlabel.ingest.exporters.exporter import Exporter
from fewlabel.ingest.formats.table import Cell, Record, Table
from fewlabel.ingest.source import InputFile

# A reference's values by tag. A tag may come several times.
Fields = dict[str, list[str]]
# A tag and the lines of one value.
Entry = tuple[str, list[str]]
# Where a reference starts, and its fields.
Reference = tuple[str, Fields]

_OURS = re.compile(rf"(?m)(?:^|<p>){FEWLABEL_LABEL}: (.*?)(?:</p>|$)")


def gather(entries: Iterable[Entry]) -> Fields:
    """Join each value's lines, and group the values by tag."""
    fields: Fields = {}
    for tag, lines in entries:
        fields.setdefault(tag, []).append(" ".join(lines).strip())
    return fields


def reference_table(
    source: InputFile, exporter: Exporter, references: Iterable[Reference]
) -> Table:
    """The table of a format whose tags play the roles that `exporter` gives them."""
    source.exporter = exporter
    return Table(["title", "abstract"], _records(source, exporter, references))


def _records(
    source: InputFile, exporter: Exporter, references: Iterable[Reference]
) -> Iterator[Record]:
    # No other tag becomes a column, so that a language or a year is never guessed to be the label.
    named = {name.strip().casefold() for name in source.columns.named()}
    for place, fields in references:
        cells = tag_cells(fields, [tag for tag in fields if tag.casefold() in named])
        for role in ("title", "abstract"):
            text = first_of(fields, getattr(exporter, role))
            cells[role] = re.sub(exporter.markup, "", text) if exporter.markup else text
        for role in ("id", "label", "pmid"):
            if value := first_of(fields, getattr(exporter, role), role == "label"):
                cells[role] = value
        notes = [note for tag in exporter.notes.split() for note in fields.get(tag, ())]
        if decided := asreview.decision(source, notes, place):
            cells[asreview.COLUMN] = decided
        elif ours := _OURS.findall("\n".join(notes)):
            cells[FEWLABEL_LABEL] = ours[0]
        if votes := [note for note in notes if rayyan.MARK in note]:
            cells["notes"] = tuple(votes)
        yield Record(place, cells, tag_cells(fields, fields))


def tag_cells(fields: Fields, tags: Collection[str]) -> dict[str, Cell]:
    """Make a cell of each of these tags that the reference has."""
    return {
        tag: values[0] if len(values) == 1 else tuple(values)
        for tag in tags
        if (values := fields.get(tag))
    }


def first_of(fields: Fields, tags: str, listed: bool = False) -> str:
    """Join the values of the first of these tags that has any."""
    for tag in tags.split():
        if text := (";" if listed else " ").join(dict.fromkeys(fields.get(tag, ()))).strip():
            return text
    return ""
