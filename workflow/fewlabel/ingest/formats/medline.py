"""MEDLINE, which PubMed calls "PubMed format", and the like of it from ERIC and Ovid."""

import re
from collections.abc import Iterator

from fewlabel.ingest.exporters.known import MEDLINE
from fewlabel.ingest.formats.decoding import read_head, read_lines
from fewlabel.ingest.formats.size_limits import RecordSize
from fewlabel.ingest.formats.table import Record, Table
from fewlabel.ingest.formats.tagged import Entry, Reference, gather, reference_table
from fewlabel.ingest.source import InputFile

SUFFIXES = (".nbib", ".medline")
OPTIONS = ("encoding",)

_START = re.compile(r"^(PMID- *\d|OWN - \w)", re.MULTILINE | re.IGNORECASE)
_TITLE = re.compile(r"^TI  [-–] ", re.MULTILINE)
# A tag is padded to four characters, but ERIC puts a space after its two that have four.
_FIELD = re.compile(
    r"(?=(?:.{4}|IS[BS]N )[-–](?:\s|\d|$))([A-Z][A-Z0-9]{1,3}|(?i:pmid)|[a-z]{2,3}(?= ))\s*[-–]"
)
# Tags that start a record wherever they stand, if the file starts with one.
_OPENING = ("PMID", "OWN")
# A registry number, then the name in brackets: "EC 3.4.21.5 (Thrombin)".
_CHEMICAL = re.compile(r"[^(]*\((.*)\)")


def recognises(source: InputFile) -> bool:
    """Tell whether a record starts near the top. One with a title and no RIS type will do."""
    head = read_head(source)
    return bool(_START.search(head) or _TITLE.search(head))


def read(source: InputFile) -> Table:
    """Read a record for each citation."""
    table = reference_table(source, MEDLINE, _citations(source))
    table.records = map(_with_keywords, table.records)
    return table


def _with_keywords(record: Record) -> Record:
    """MeSH headings and chemicals as columns, under these names alone."""
    cells = record.cells
    for tag, name, plain in (("MH", "mesh", _descriptor), ("RN", "chemicals", _substance)):
        values = record.fields.get(tag, ())
        cells[name] = tuple(map(plain, [values] if isinstance(values, str) else values)) or ""
        cells.pop(tag, None)
    cells.pop("PMID", None)
    if "pmid" in cells:
        cells.pop("id", None)
    return record


def _citations(source: InputFile) -> Iterator[Reference]:
    """Paragraphs are one record until the file's first tag, or a title, comes again."""
    held: list[Entry] = []
    start, first, titled, size = 0, "", False, RecordSize(source)
    for line, entries in _paragraphs(source):
        has_title = any(tag == "TI" for tag, _ in entries)
        if held and (entries[0][0] == first or (titled and has_title)):
            yield f"record at line {start}", gather(held)
            held, titled, size = [], False, RecordSize(source)
        start, first, titled = start if held else line, first or entries[0][0], titled or has_title
        size.add(sum(len(text) for _, lines in entries for text in lines), start)
        held += entries
    if held:
        yield f"record at line {start}", gather(held)
    elif read_head(source).strip():
        raise source.error("no line starts with 'PMID- '. Export it again in PubMed format.")


def _paragraphs(source: InputFile) -> Iterator[tuple[int, list[Entry]]]:
    """Each run of fields, with its first line's number."""
    entries: list[Entry] = []
    start, opening, after_blank, size = 0, None, True, RecordSize(source)
    for number, line in enumerate(read_lines(source), 1):
        text = line.strip()
        size.add(len(line), start or number)
        if match := _FIELD.match(line):
            tag = match[1].upper()
            opening = (tag if tag in _OPENING else "") if opening is None else opening
            if entries and (after_blank or tag == opening):
                yield start, entries
                entries, size = [], RecordSize(source)
            start = start if entries else number
            entries.append((tag, [line[match.end() :].strip()]))
        elif text and entries and (line[0].isspace() or not after_blank):
            entries[-1][1].append(text)
        elif text:
            source.note("lines outside the records were passed over", f"line {number}")
            continue
        after_blank = not text
    if entries:
        yield start, entries


def _descriptor(heading: str) -> str:
    """Drop the qualifiers and the mark of a major topic from "*Software/standards"."""
    return heading.partition("/")[0].lstrip("*")


def _substance(entry: str) -> str:
    return match[1] if (match := _CHEMICAL.fullmatch(entry)) else entry
