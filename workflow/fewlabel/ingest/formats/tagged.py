"""What RIS and MEDLINE share: references made of tagged fields."""

from collections.abc import Collection, Iterable

from fewlabel.ingest.formats.table import Cell
from fewlabel.ingest.source import InputFile

# A reference's values by tag. A tag may come several times.
Fields = dict[str, list[str]]
# A tag and the lines of one value.
Entry = tuple[str, list[str]]


def gather(entries: Iterable[Entry]) -> Fields:
    """Join each value's lines, and group the values by tag."""
    fields: Fields = {}
    for tag, lines in entries:
        fields.setdefault(tag, []).append(" ".join(lines).strip())
    return fields


def named_tags(source: InputFile) -> set[str]:
    """Give the tags that the options may be naming as columns.

    No other tag becomes a column, so that a language or a year is never guessed to be the label.
    """
    return {name.strip().upper() for name in source.columns.named()}


def tag_cells(fields: Fields, tags: Collection[str]) -> dict[str, Cell]:
    """Make a cell of each of these tags that the reference has."""
    return {
        tag: values[0] if len(values) == 1 else tuple(values)
        for tag in tags
        if (values := fields.get(tag))
    }


def first_of(fields: Fields, *tags: str) -> str:
    """Join the values of the first of these tags that has any."""
    for tag in tags:
        if text := " ".join(dict.fromkeys(fields.get(tag, ()))).strip():
            return text
    return ""
