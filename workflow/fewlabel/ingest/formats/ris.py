"""RIS, as reference managers and literature databases export it.

rispy is not used: it drops a last record that lacks `ER`, merges others that do, and keeps only
the first `AB` of an abstract in several parts, all silently.
"""

import re
from collections.abc import Iterator

from fewlabel.ingest import rayyan
from fewlabel.ingest.decoding import read_head, read_lines
from fewlabel.ingest.formats.table import Record, Table
from fewlabel.ingest.formats.tagged import Entry, Fields, first_of, gather, named_tags, tag_cells
from fewlabel.ingest.headings import FEWLABEL_LABEL
from fewlabel.ingest.source import InputFile

SUFFIXES = (".ris",)

_START = re.compile(r"^ *TY {1,2}- ", re.MULTILINE)
# With one space before the dash, only the bounds of a record: "CI - 1.2" may be an abstract's line.
_FIELD = re.compile(r"\s*(?:([A-Z][A-Z0-9])\s\s|(TY|ER)\s)[-–](?:\s|$)")
_OURS = re.compile(rf"^{FEWLABEL_LABEL}: (.*)", re.MULTILINE)
_PUBMED = re.compile("pubmed|medline|nlm", re.IGNORECASE)
_ASREVIEW_DECISIONS = {"ASReview_relevant": "1", "ASReview_irrelevant": "0"}


def recognises(source: InputFile) -> bool:
    """Tell whether a record starts near the top."""
    return bool(_START.search(read_head(source)))


def read(source: InputFile) -> Table:
    """Read a record for each reference."""
    return Table(["title", "abstract"], _records(source))


def _records(source: InputFile) -> Iterator[Record]:
    tags = named_tags(source)
    for line, fields in _references(source):
        cells = tag_cells(fields, tags)
        cells["title"] = first_of(fields, "TI", "T1", "CT", "BT")
        cells["abstract"] = first_of(fields, "AB", "N2")
        if id_ := first_of(fields, "ID", "AN", "DO"):
            cells["id"] = id_
        if label := first_of(fields, "LB"):
            cells["label"] = label
        for note in fields.get("N1", ()):
            if note in _ASREVIEW_DECISIONS:
                cells["included"] = _ASREVIEW_DECISIONS[note]
        if "included" not in cells and (ours := _OURS.findall("\n".join(fields.get("N1", ())))):
            cells[FEWLABEL_LABEL] = ours[0]
        if votes := [note for note in fields.get("N1", ()) if rayyan.MARK in note]:
            cells["notes"] = tuple(votes)
        original = tag_cells(fields, fields)
        # Accession numbers are PMIDs only in records from PubMed.
        if "AN" in fields and _PUBMED.search(f"{fields.get('DB')} {fields.get('DP')}"):
            original["pmid"] = fields["AN"][0]
        yield Record(f"record at line {line}", cells, original)


def _references(source: InputFile) -> Iterator[tuple[int, Fields]]:
    """Yield each reference's first line number and its fields."""
    entries: list[Entry] = []
    start, typed = 0, False
    for number, line in enumerate(read_lines(source), 1):
        if match := _FIELD.match(line):
            tag = match[1] or match[2]
            if entries and (tag == "ER" or (tag == "TY" and typed)):
                yield start, gather(entries)
                entries, typed = [], False
            if tag != "ER":
                start, typed = start if entries else number, typed or tag == "TY"
                entries.append((tag, [line[match.end() :].strip()]))
        elif not (text := line.strip()):
            continue
        elif not entries:
            source.note("lines outside the records were passed over", f"line {number}")
        elif entries[-1][0] == "KW":  # EndNote tags only the first keyword.
            entries.append(("KW", [text]))
        else:
            entries[-1][1].append(text)
    if entries:
        source.note("the last record has no ER line, so the file may be cut short")
        yield start, gather(entries)
    if not start and read_head(source).strip():
        raise source.error("no line starts with 'TY  - ', so this is not RIS. Export it again.")
