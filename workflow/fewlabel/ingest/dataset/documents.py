"""Documents, put together from rows. They carry no labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby

from fewlabel.ingest.rows import Row

# The "group" of unlabelled documents that the input itself puts in the test split.
TEST_SPLIT = -1


def tested_in(fold: int) -> int:
    """The "group" of unlabelled documents from a site that this fold tests."""
    return TEST_SPLIT - 1 - fold


@dataclass
class Document:
    """A text, with the character at which each sentence starts if the input says so."""

    text: str
    sentence_offsets: list[int] | None = None
    keywords: list[str] = field(default_factory=list)


def to_document(rows: Sequence[Row]) -> Document:
    """The document that one row is, or that several rows are the sentences of."""
    keywords = list(dict.fromkeys(keyword for row in rows for keyword in row.keywords))
    if rows[0].document is None:
        return Document(rows[0].text, None, keywords)
    offsets = accumulate((len(row.text) + 1 for row in rows[:-1]), initial=0)
    return Document("\n".join(row.text for row in rows), list(offsets), keywords)


def gather_rows(rows: Iterable[Row]) -> list[list[Row]]:
    """The rows of each document, in order of first appearance."""
    documents: dict[str | int, list[Row]] = {}
    for number, row in enumerate(rows):
        documents.setdefault(number if row.document is None else row.document, []).append(row)
    return list(documents.values())


def consecutive(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Put together neighbouring rows that name the same document."""
    for document, found in groupby(rows, lambda row: row.document):
        if document is None:
            yield from ([row] for row in found)
        else:
            yield list(found)
