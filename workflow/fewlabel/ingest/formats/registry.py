"""Which format a file is in. A new format is a module like `Format`, and an entry in `FORMATS`."""

from typing import Protocol

from fewlabel.ingest.formats import (
    delimited,
    fasttext,
    folder,
    jsonl,
    medline,
    parquet,
    plain,
    pubmed_xml,
    ris,
    xlsx,
)
from fewlabel.ingest.formats.table import Table
from fewlabel.ingest.source import InputFile


class Format(Protocol):
    """What a format's module defines."""

    @property
    def SUFFIXES(self) -> tuple[str, ...]:
        """The suffixes that settle the matter, without `.gz`."""

    def recognises(self, source: InputFile) -> bool:
        """Tell the format by the content, for a file whose suffix says nothing, such as .txt."""

    def read(self, source: InputFile) -> Table:
        """Read the records, raising only `InputError`."""


# Asked in this order, so the most distinctive come first; `plain` takes what is left.
FORMATS: tuple[Format, ...] = (
    xlsx,
    parquet,
    pubmed_xml,
    jsonl,
    medline,
    ris,
    fasttext,
    delimited,
    plain,
)


def read_table(source: InputFile) -> Table:
    """Read a file in the format that its suffix names or, failing that, its content shows."""
    if source.is_folder():
        return folder.read(source)
    by_suffix = (each for each in FORMATS if source.suffix in each.SUFFIXES)
    by_content = (each for each in FORMATS if each.recognises(source))
    return (next(by_suffix, None) or next(by_content)).read(source)
