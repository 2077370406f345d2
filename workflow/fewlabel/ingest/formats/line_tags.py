"""References with a tag and a space before each field: Web of Science, EndNote and RefWorks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fewlabel.ingest.exporters import known
from fewlabel.ingest.exporters.exporter import Exporter
from fewlabel.ingest.formats.decoding import read_head, read_lines
from fewlabel.ingest.formats.size_limits import RecordSize
from fewlabel.ingest.formats.table import Table
from fewlabel.ingest.formats.tagged import Entry, Reference, gather, reference_table
from fewlabel.ingest.source import InputFile

SUFFIXES = (".ciw", ".enw", ".isi")
OPTIONS = ("encoding",)


@dataclass(frozen=True)
class _Dialect:
    exporter: Exporter
    # What only a file of this dialect has near its top.
    mark: re.Pattern[str]
    # A tag at the start of a line.
    tag: re.Pattern[str]
    opening: str
    closing: str = ""
    # Tags about the file, which stand outside its records.
    outside: tuple[str, ...] = ()
    # Tags under which each line is an item, and no part of a sentence.
    listed: tuple[str, ...] = ()
    # Tags that start a record which lacks the opening one.
    also_opening: tuple[str, ...] = ()


_DIALECTS = (
    _Dialect(
        known.WEB_OF_SCIENCE,
        re.compile(r"(?mi)^FN .*\s+VR \d|^PT [A-Z]\s*\n(AU|AF|BE|BA|GP|CA|TI|AN|Z2|PN) "),
        re.compile(r"([A-Za-z][A-Za-z0-9])(?:\s|$)"),
        opening="PT",
        closing="ER",
        outside=("FN", "VR", "EF"),
        listed=("AU", "AF", "BA", "BF", "BE", "CA", "C1", "CR"),
        also_opening=("AU", "AF", "TI"),
    ),
    _Dialect(
        known.ENDNOTE,
        re.compile(r"(?m)^%[0A] .*\n\s*%[A-Z0-9] "),
        re.compile(r"(%\S)(?:\s|$)"),
        opening="%0",
        listed=("%K", "%A"),
    ),
    _Dialect(
        known.REFWORKS,
        re.compile(r"(?m)^RT [A-Z][\w ,/]{2,30}\n\s*[A-Z][A-Z0-9] "),
        # An abstract's next line may start with "CT" or "UK", so only its own tags count.
        re.compile(
            r"(RT|SR|ID|A[1-6BDNV]|T[1-3]|J[FO]|YR|FD|VO|IS|SP|OP|K1|NO|ED|PB|PP|SN|LA|CL|SF|OT|LK"
            r"|DO|CN|DB|DS|IP|RD|ST|U[1-9L]|U1[0-5]|SL|LL|CR|WT|WV|WP|OL|PMID|PMCID)(?:\s|$)"
        ),
        opening="RT",
    ),
)


def recognises(source: InputFile) -> bool:
    """Tell whether a record of one of the dialects starts near the top."""
    return _dialect(source) is not None


def _dialect(source: InputFile) -> _Dialect | None:
    head = read_head(source)
    return next((dialect for dialect in _DIALECTS if dialect.mark.search(head)), None)


def read(source: InputFile) -> Table:
    """Read a record for each reference."""
    if (dialect := _dialect(source)) is not None:
        return reference_table(source, dialect.exporter, _references(source, dialect))
    if read_head(source).strip():
        raise source.error(
            "no record starts with '%0 ' as EndNote's do, or with 'PT ' as Web of Science's do. "
            "Export it again, or as RIS."
        )
    return Table([], iter(()))


def _references(source: InputFile, dialect: _Dialect) -> Iterator[Reference]:
    entries: list[Entry] = []
    start, typed, after_blank, size = 0, False, True, RecordSize(source)
    for number, line in enumerate(read_lines(source), 1):
        size.add(len(line), start if entries else number)
        match, text = dialect.tag.match(line), line.strip()
        tag = match[1].upper() if match else ""
        if tag == dialect.closing:
            tag = tag if text.upper() == tag else ""
        # If the opening tag is not the first, or missing, an empty line ends a record.
        ends = tag in (dialect.closing, *dialect.outside) or (after_blank and not typed)
        ends = ends or (tag == dialect.opening and any(seen == tag for seen, _ in entries))
        if tag and entries and ends:
            yield f"record at line {start}", gather(entries)
            entries, size = [], RecordSize(source)
        if (
            match
            and tag
            and tag not in (dialect.closing, *dialect.outside)
            and (entries or _opens(dialect, match))
        ):
            start, typed = (start, typed) if entries else (number, tag == dialect.opening)
            entries.append((tag, [line[match.end() :].strip()]))
        elif text and entries and entries[-1][0] in dialect.listed:
            entries.append((entries[-1][0], [text]))
        elif text and entries:
            entries[-1][1].append(text)
        elif text and tag not in (*dialect.outside, dialect.closing or None):
            source.note("lines outside the records were passed over", f"line {number}")
        after_blank = not text
    if entries:
        if dialect.closing:
            source.note("the last record has no ER line, so the file may be cut short")
        yield f"record at line {start}", gather(entries)


def _opens(dialect: _Dialect, tag: re.Match[str]) -> bool:
    """Whether a tag can start a record, as the first word of a title above the records cannot."""
    return (
        tag[1].upper() == dialect.opening
        or tag[1] in dialect.also_opening
        or tag[1].startswith("%")
    )
