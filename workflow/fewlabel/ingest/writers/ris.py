"""RIS, for reference managers and screening tools."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from fewlabel.ingest.columns import headings
from fewlabel.ingest.writers.citations import Fields, citation

# The tags of `citation`'s roles, and of other usual columns.
_CITED = {
    "title": "TI",
    "abstract": "AB",
    "authors": "AU",
    "year": "PY",
    "journal": "JO",
    "doi": "DO",
}
_TAGS = {
    "AB": headings.BODY,
    "UR": ("url",),
    "KW": ("keywords", "mesh", "mh"),
    "VL": ("volume",),
    "IS": ("issue",),
    "ID": ("id", "record_id", "key"),
    "AN": ("pmid", "pubmed_id"),
}
_TAG = re.compile("[A-Z][A-Z0-9]")
# Whatever some reader takes for the end of a line, so that no text can start a field of its own.
_BREAK = re.compile("[\x00-\x08\n-\x1f\x85\u2028\u2029]+")


def write_ris(records: Iterable[Fields], remarks: Iterable[Sequence[str]], path: Path) -> list[str]:
    """Write each record with its remarks as its last notes, and give notes for the user."""
    joined = False
    with path.open("w", encoding="utf-8", newline="\r\n") as file:
        for fields, notes in zip(records, remarks, strict=True):
            for tag, value in [*_entries(fields), *(("N1", note) for note in notes), ("ER", "")]:
                line, breaks = _BREAK.subn(" ", value)
                joined |= breaks > 0
                file.write(f"{tag}  - {line}\n")
            file.write("\n")
    return [f"{path.name}: RIS holds no line breaks, so they became spaces."] * joined


def _entries(fields: Fields) -> Iterator[tuple[str, str]]:
    """A record from RIS keeps its tags. Of any other, a field without a tag becomes a note.

    Either way, the citation is under the tags that all tools read.
    """
    native, cited = "TY" in fields, citation(fields)
    yield "TY", str(fields["TY"]) if native else "JOUR"
    used = {_CITED[role] for role in cited}
    for role, text in cited.items():
        if not (native and fields.get(_CITED[role])):
            yield from (
                (_CITED[role], part) for part in (text.split("; ") if role == "authors" else [text])
            )
    for name, cell in fields.items():
        values = [cell] if isinstance(cell, str) else cell
        if native:
            moved = name == "A1" and not fields.get("AU")
            tag = name if _TAG.fullmatch(name) and name not in ("TY", "ER") and not moved else ""
            yield from ((tag, value) for value in values if tag)
        elif (tag := _tag_of(name)) and tag not in used and any(values):
            used.add(tag)
            yield from ((tag, value) for value in values)
        elif "; ".join(values).strip() not in cited.values():
            yield from (("N1", f"{name}: {value}") for value in values if value)


@lru_cache(4096)
def _tag_of(column: str) -> str:
    return next((tag for tag, names in _TAGS.items() if headings.meaning(column) in names), "")
