"""Which format a file is in. A new format is a module like `Format`, and an entry in `FORMATS`."""

from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Protocol

from fewlabel.core.errors import InputError
from fewlabel.ingest.columns import headings
from fewlabel.ingest.exporters import asreview
from fewlabel.ingest.exporters.known import recognise
from fewlabel.ingest.formats import (
    bibtex,
    delimited,
    fasttext,
    folder,
    jsonl,
    line_tags,
    medline,
    parquet,
    plain,
    ris,
    xls,
    xlsx,
    xml,
)
from fewlabel.ingest.formats.table import Table
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source import InputFile, option

# How many records are looked at to tell the exporter.
_SAMPLE_RECORDS = 20


class Format(Protocol):
    """What a format's module defines."""

    @property
    def SUFFIXES(self) -> tuple[str, ...]:
        """The suffixes that settle the matter where the content does not, without `.gz`."""

    @property
    def OPTIONS(self) -> tuple[str, ...]:
        """Which of `FILE_OPTIONS` it has a use for."""

    def recognises(self, source: InputFile) -> bool:
        """Tell the format by the content."""

    def read(self, source: InputFile) -> Table:
        """Read the records, raising only `InputError`."""


FILE_OPTIONS = ("encoding", "delimiter", "quoting", "sheet")
_BINARY: tuple[Format, ...] = (xlsx, xls, parquet)
# Asked in this order, so the most distinctive come first.
_STRUCTURED: tuple[Format, ...] = (xml, jsonl, ris, medline, line_tags, bibtex)
FORMATS: tuple[Format, ...] = (*_BINARY, *_STRUCTURED, fasttext, delimited, plain)


def find_format(source: InputFile) -> Format:
    """The content decides, since databases give their files any suffix. `plain` takes the rest."""
    if folder.recognises(source):
        return folder
    if found := next((each for each in _BINARY if each.recognises(source)), None):
        return found
    named = next((each for each in FORMATS if source.suffix in each.SUFFIXES), None)
    # A table's cells may quote anything, tagged lines too.
    if named in _BINARY or (named is delimited and delimited.has_usual_headings(source)):
        return named or plain
    structured = (each for each in _STRUCTURED if each.recognises(source))
    if found := next(structured, None):
        return found
    if named in _STRUCTURED and delimited.has_usual_headings(source, at_least=2):
        return delimited
    return named or next(each for each in FORMATS[-3:] if each.recognises(source))


def read_table(source: InputFile) -> Table:
    """A file's records, in the shape that its exporter means. This sets `source.exporter`."""
    table = find_format(source).read(source)
    if table.headed and source.exporter is None:
        sample = list(islice(table.records, _SAMPLE_RECORDS))
        names = [*table.names, *(name for record in sample for name in record.cells)]
        table.records = chain(sample, table.records)
        source.exporter = source.exporter or recognise(list(dict.fromkeys(names)), sample)
        if source.exporter and source.exporter.reshape:
            table.records = source.exporter.reshape(source, table.records)
        # In a library that is partly screened, the first such note may stand anywhere.
        if notes := [name for name in names if headings.meaning(name) in headings.NOTES]:
            table.records = asreview.from_notes(source, table.records, set(notes))
    return table


def refuse_unused(columns: Columns, paths: Iterable[Path]) -> None:
    """Refuse an option about the file itself that none of the files has a use for."""
    given, paths = [name for name in FILE_OPTIONS if getattr(columns, name)], list(paths)
    formats = [find_format(InputFile(path, columns)) for path in paths if given]
    for name in given:
        if paths and not any(name in each.OPTIONS for each in formats):
            raise InputError(
                f"{paths[0]}: {option(name)} does not apply to this kind of file. Leave it out."
            )
