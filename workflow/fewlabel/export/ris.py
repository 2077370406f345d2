"""RIS, for reference managers and screening tools."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from fewlabel.ingest import headings

Fields = Mapping[str, str | list[str]]

_TAGS = {
    "TI": headings.TITLE,
    "AB": headings.ABSTRACT + headings.BODY,
    "AU": ("author", "authors", "au"),
    "PY": ("year", "publication_year", "py"),
    "JO": ("journal", "jt"),
    "DO": ("doi",),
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


def write_ris(records: Iterable[Fields], remarks: Iterable[str], path: Path) -> list[str]:
    """Write each record with a remark as its last note, and give notes for the user."""
    joined = False
    with path.open("w", encoding="utf-8", newline="\r\n") as file:
        for fields, remark in zip(records, remarks, strict=True):
            for tag, value in [*_entries(fields), ("N1", remark), ("ER", "")]:
                line, breaks = _BREAK.subn(" ", value)
                joined |= breaks > 0
                file.write(f"{tag}  - {line}\n")
            file.write("\n")
    return [f"{path.name}: RIS holds no line breaks, so they became spaces."] * joined


def _entries(fields: Fields) -> Iterator[tuple[str, str]]:
    """A record from RIS keeps its tags. Of any other, a field without a tag becomes a note."""
    native, used = "TY" in fields, set()
    yield "TY", str(fields["TY"]) if native else "JOUR"
    for name, cell in fields.items():
        values = [cell] if isinstance(cell, str) else cell
        if native:
            tag = name if _TAG.fullmatch(name) and name not in ("TY", "ER") else ""
            yield from ((tag, value) for value in values if tag)
        elif (tag := _tag_of(name)) and tag not in used and any(values):
            used.add(tag)
            yield from ((tag, value) for value in values)
        else:
            yield from (("N1", f"{name}: {value}") for value in values if value)


@lru_cache(4096)
def _tag_of(column: str) -> str:
    return next((tag for tag, names in _TAGS.items() if headings.meaning(column) in names), "")
