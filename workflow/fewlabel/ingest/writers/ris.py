"""RIS, for reference managers and screening tools."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from fewlabel.ingest.columns import headings
from fewlabel.ingest.columns.authors import family_name_first
from fewlabel.ingest.columns.citations import Fields, citation, columns_by_role
from fewlabel.ingest.exporters import asreview
from fewlabel.ingest.formats.markup import without_markup
from fewlabel.ingest.formats.table import cell_values

Entry = tuple[str, str]

# The tags of `citation`'s roles. Some programs read the journal from T2, and others from JO.
_TAGS_OF_ROLE = {
    "title": ("TI",),
    "abstract": ("AB",),
    "authors": ("AU",),
    "year": ("PY",),
    "journal": ("T2", "JO"),
    "doi": ("DO",),
    "volume": ("VL",),
    "issue": ("IS",),
    "pages": ("SP",),
    "issn": ("SN",),
    "pmid": ("AN",),
}
# The tags of other usual columns.
_OTHER_TAGS = {
    "AB": headings.BODY,
    "UR": ("url", "urls", "link", "%u"),
    "KW": ("keywords", "keyword", "author_keywords", "mesh", "mh", "de", "k1", "%k"),
    "ID": ("id", "record_id", "key"),
    "PB": ("publisher", "pu", "pb", "%i"),
    "LA": ("language", "la", "%g"),
    "SN": ("isbn", "bn", "%@"),
}
# Other columns for these roles only repeat them, as `AU` repeats `FAU`. A date says more.
_REPEATED_ROLES = ("authors", "volume", "issue", "pages")
_TYPE_COLUMNS = ("entry_type", "entrytype", "item_type", "document_type", "type", "%0", "rt")
# The first pattern that is found in the type decides. Anything else is a journal's article.
_TYPES = {
    "CHAP": "chapter|section|incollection|inbook",
    "CPAPER": "conference|proceedings",
    "THES": "thesis|dissertation",
    "RPRT": "^(tech)?report$",
    "BOOK": "^book(, whole)?$",
}
_TAG = re.compile("[A-Z][A-Z0-9]")
# Whatever some reader takes for the end of a line, so that no text can start a field of its own.
_BREAK = re.compile("[\x00-\x08\n-\x1f\x85\u2028\u2029]+")


def write_ris(records: Iterable[Fields], remarks: Iterable[Sequence[str]], path: Path) -> list[str]:
    """Write references as RIS, and give notes for the user.

    Args:
        records: Each record's fields, from any format.
        remarks: For each record, the texts to add as its last notes.
        path: The file to write.
    """
    joined = False
    with path.open("w", encoding="utf-8", newline="\r\n") as file:
        for fields, notes in zip(records, remarks, strict=True):
            entries = _from_ris(fields) if "TY" in fields else _from_other_format(fields)
            if any(re.fullmatch(asreview.MARK, note) for note in notes):
                entries = _without_asreview_decision(entries)
            for tag, value in [*entries, *(("N1", note) for note in notes), ("ER", "")]:
                line, breaks = _BREAK.subn(" ", value)
                joined |= breaks > 0
                file.write(f"{tag}  - {line}\n")
            file.write("\n")
    return [f"{path.name}: RIS holds no line breaks, so they became spaces."] * joined


def _from_ris(fields: Fields) -> Iterator[Entry]:
    """A record from RIS keeps its tags, and gains those that all tools read."""
    cited = citation(fields)
    yield "TY", cell_values(fields["TY"])[0]
    for role, text in cited.items():
        for tag, value in _cited_entries(role, text):
            if tag in ("AU", "PY") or not (fields.get(tag) or tag in ("T2", "EP")):
                yield tag, value
    rewritten = {"TY", "ER", "PY"}
    if "authors" in cited:
        rewritten.add("AU" if fields.get("AU") else "A1")
    for tag, cell in fields.items():
        if _TAG.fullmatch(tag) and tag not in rewritten:
            yield from ((tag, value) for value in cell_values(cell))
    # ASReview refuses a PY such as "2019/05/01/" or "in press", so the rest moves elsewhere.
    for date in cell_values(fields.get("PY", ())):
        if date.strip("/ ") not in ("", cited.get("year")):
            yield ("N1", f"PY: {date}") if fields.get("DA") else ("DA", date)


def _from_other_format(fields: Fields) -> Iterator[Entry]:
    """The citation comes first. A field that has no tag becomes a note."""
    cited, columns = citation(fields), columns_by_role(tuple(fields))
    entries = [entry for role, text in cited.items() for entry in _cited_entries(role, text)]
    yield from [("TY", _type(fields)), *entries]
    used, written = {tag for tag, _ in entries}, {value for _, value in entries}
    roles = [role for role in _REPEATED_ROLES if role in cited]
    repeated = {name for role in roles for name in columns.get(role, ())}
    repeated.update(columns.get("last page", ()) if "EP" in used else ())
    for name, cell in fields.items():
        values = [value for value in cell_values(cell) if value]
        if name in repeated and name not in columns.get("issn", ()):
            continue
        if values and (tag := _other_tag(name)) and (tag == "KW" or tag not in used):
            used.add(tag)
            parts = (
                [part for value in values for part in value.split(";")] if tag == "KW" else values
            )
            yield from ((tag, part.strip()) for part in parts if part.strip())
        elif without_markup(" ".join(values)).strip() not in written:
            yield from (("N1", f"{name}: {value}") for value in values)


def _cited_entries(role: str, text: str) -> list[Entry]:
    if role == "authors":
        return [("AU", family_name_first(author)) for author in text.split("; ")]
    if role == "pages" and re.fullmatch(r"\w+-\w+", text):
        return list(zip(("SP", "EP"), text.split("-"), strict=True))
    return [(tag, text) for tag in _TAGS_OF_ROLE[role]]


def _without_asreview_decision(entries: Iterable[Entry]) -> Iterator[Entry]:
    """ASReview goes by the first decision that any note mentions, which would be the old one."""
    for tag, value in entries:
        rest = re.sub(asreview.MARK, "", value) if tag == "N1" else value
        if rest or not value:
            yield tag, rest


def _type(fields: Fields) -> str:
    for name, cell in fields.items():
        if cell and headings.meaning(name) in _TYPE_COLUMNS:
            given = cell_values(cell)[0].strip().lower()
            return next((tag for tag, words in _TYPES.items() if re.search(words, given)), "JOUR")
    return "JOUR"


@lru_cache(4096)
def _other_tag(column: str) -> str:
    meaning = headings.meaning(column)
    return next((tag for tag, names in _OTHER_TAGS.items() if meaning in names), "")
