"""A record's title, abstract, authors, year and DOI, whatever its database calls them."""

import re
from collections.abc import Mapping

from fewlabel.ingest.columns import headings
from fewlabel.ingest.duplicates.identity import find_doi

Fields = Mapping[str, str | list[str] | tuple[str, ...]]

# The columns that screening tools look for, each with its other names, in order of preference.
NAMES = {
    "title": (*headings.TITLE, "bti", "ct"),
    "abstract": (*headings.ABSTRACT, "oab"),
    "authors": headings.AUTHORS,
    "year": headings.YEAR,
    "journal": ("journal", "source_title", "jt", "jf", "jo", "t2", "%j", "secondary_title", "so"),
    "doi": headings.DOI,
}
_YEAR = re.compile(r"(?<!\d)(1[6-9]|20)\d\d(?!\d)")


def citation(fields: Fields) -> dict[str, str]:
    """Those of `NAMES` that the record has. Authors are joined by semicolons."""
    cells = {headings.meaning(name): cell for name, cell in reversed(list(fields.items())) if cell}
    found = {}
    for role, names in NAMES.items():
        for cell in (cells[name] for name in names if name in cells):
            text = (
                cell if isinstance(cell, str) else ("; " if role == "authors" else " ").join(cell)
            )
            if role == "year":
                text = match[0] if (match := _YEAR.search(text)) else ""
            if text := (find_doi(text) if role == "doi" else text.strip()):
                found[role] = text
                break
    return found


def missing_columns(columns: Mapping[str, object] | list[str]) -> list[str]:
    """Those of `NAMES` that these columns hold, but not under the name that tools look for."""
    meanings, taken = (
        set(map(headings.meaning, columns)),
        {name.strip().lower() for name in columns},
    )
    return [role for role, names in NAMES.items() if meanings & {*names} and role not in taken]
