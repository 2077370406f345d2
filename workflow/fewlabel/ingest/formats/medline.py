"""MEDLINE, which PubMed calls "PubMed format" and saves as .txt or .nbib."""

import re
from collections.abc import Iterator

from fewlabel.ingest.decoding import read_head, read_lines
from fewlabel.ingest.formats.table import Record, Table
from fewlabel.ingest.formats.tagged import Entry, Fields, first_of, gather, named_tags, tag_cells
from fewlabel.ingest.source import InputFile

SUFFIXES = (".nbib", ".medline")

_START = re.compile(r"^PMID- *\d", re.MULTILINE)
# A tag is padded to four characters.
_FIELD = re.compile(r"(?=.{4}[-–])([A-Z]{2,4})\s*[-–]")
# A registry number, then the name in brackets: "EC 3.4.21.5 (Thrombin)".
_CHEMICAL = re.compile(r"[^(]*\((.*)\)")


def recognises(source: InputFile) -> bool:
    """Tell whether a record starts near the top."""
    return bool(_START.search(read_head(source)))


def read(source: InputFile) -> Table:
    """Read a record for each citation."""
    return Table(["pmid", "title", "abstract"], _records(source))


def _records(source: InputFile) -> Iterator[Record]:
    # These have columns already. Under a second name, a label could pass for a keyword too.
    tags = named_tags(source) - {"PMID", "MH", "RN"}
    for line, fields in _citations(source):
        cells = tag_cells(fields, tags)
        cells["pmid"] = first_of(fields, "PMID")
        cells["title"] = first_of(fields, "TI", "BTI", "TT")
        cells["abstract"] = first_of(fields, "AB", "OAB")
        cells["mesh"] = tuple(map(_descriptor, fields.get("MH", ()))) or ""
        cells["chemicals"] = tuple(map(_substance, fields.get("RN", ()))) or ""
        yield Record(f"record at line {line}", cells, tag_cells(fields, fields))


def _citations(source: InputFile) -> Iterator[tuple[int, Fields]]:
    """Yield each citation's first line number and its fields."""
    entries: list[Entry] = []
    start, after_blank = 0, True
    for number, line in enumerate(read_lines(source), 1):
        text = line.strip()
        if match := _FIELD.match(line):
            # PubMed starts each record with its PMID. Other databases only leave a blank line.
            by_pmid = bool(entries) and entries[0][0] == "PMID"
            if entries and (match[1] == "PMID" if by_pmid else after_blank):
                yield start, gather(entries)
                entries = []
            start = start if entries else number
            entries.append((match[1], [line[match.end() :].strip()]))
        elif text and entries and (line[0].isspace() or not after_blank):
            entries[-1][1].append(text)
        elif text:
            source.note("lines outside the records were passed over", f"line {number}")
        after_blank = not text
    if entries:
        yield start, gather(entries)
    elif read_head(source).strip():
        raise source.error("no line starts with 'PMID- '. Export it again in PubMed format.")


def _descriptor(heading: str) -> str:
    """Drop the qualifiers and the mark of a major topic from "*Software/standards"."""
    return heading.partition("/")[0].lstrip("*")


def _substance(entry: str) -> str:
    return match[1] if (match := _CHEMICAL.fullmatch(entry)) else entry
