"""What tells that two records are the same publication: a DOI, a PMID, a title, or the text."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Generic, TypeVar
from urllib.parse import unquote

from fewlabel.ingest import headings
from fewlabel.ingest.formats.table import Cell
from fewlabel.ingest.rows import Row

T = TypeVar("T")

# Shorter titles, such as "Editorial", belong to many publications.
MIN_TITLE_CHARACTERS = 20
# What more records than this share, such as a form's heading, identifies none of them.
MAX_COPIES = 10
# Different records can well have the same text if it is shorter, as "No abstract available" is.
MIN_TEXT_BYTES = 40

_KINDS = (
    dict.fromkeys(("doi", "do", "di", "lid", "aid"), "doi")
    | dict.fromkeys(("pmid", "pubmed_id", "pubmed"), "pmid")
    | dict.fromkeys(headings.TITLE, "title")
)
_DOI = re.compile(r"10\.\d{4,}/\S*[^\s.,;]")
_PMID = re.compile(r"(?:pmid:?\s*)?0*([1-9]\d*)(?:\.0)?")
_NOT_A_LETTER = re.compile(r"[\W_]+")


@lru_cache(4096)
def _kind(column: str) -> str | None:
    return _KINDS.get(headings.meaning(column))


def identifiers(fields: Mapping[str, Cell]) -> tuple[str, ...]:
    """A record's DOI, PMID and title, as far as it has them, each in one normal form."""
    found = []
    for column, cell in fields.items():
        if cell and (kind := _kind(column)):
            value = (cell if isinstance(cell, str) else " ".join(cell)).strip().casefold()
            if kind == "doi" and (match := _DOI.search(unquote(value))):
                found.append(f"doi:{match[0]}")
            elif kind == "pmid" and (match := _PMID.fullmatch(value)):
                found.append(f"pmid:{match[1]}")
            elif kind == "title":
                letters = _NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", value))
                found += [f"title:{letters}"] * (len(letters.encode()) >= MIN_TITLE_CHARACTERS)
    return tuple(dict.fromkeys(found))


def find_doi(text: str) -> str:
    """The first DOI in a text, or an empty string."""
    return match[0] if (match := _DOI.search(unquote(text))) else ""


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).hexdigest()


def text_digest(text: str) -> str:
    """Sixteen hexadecimal digits for a text, whatever its case and spacing."""
    return _digest(" ".join(text.casefold().split()))


def marks(rows: Sequence[Row]) -> list[str]:
    """All that a document's duplicates may share with it. An empty text is no such thing."""
    text = " ".join(row.text for row in rows)
    return [*rows[0].identifiers, *([f"text:{text_digest(text)}"] if text.strip() else [])]


def is_short(rows: Sequence[Row]) -> bool:
    """Whether a text, like "Editorial", is too short to tell its record from others."""
    return sum(len(row.text.encode("utf-8", "replace")) for row in rows) < MIN_TEXT_BYTES


def content_key(rows: Sequence[Row]) -> str:
    """What a document's exact copies share. The first release's files for review name it so."""
    return "r" + _digest("\n".join(marks(rows)) or rows[0].id)


def record_key(rows: Sequence[Row]) -> str:
    """A document's name in the files for review. It takes the id only where nothing else tells."""
    if is_short(rows) and not rows[0].identifiers:
        return "r" + _digest("\n".join([*marks(rows), f"id:{rows[0].id}"]))
    return content_key(rows)


class Duplicates(Generic[T]):
    """Documents, each with a value, that can be looked up by their duplicates."""

    def __init__(self, documents: Iterable[tuple[Sequence[Row], T]]) -> None:
        pairs = [(mark, value) for rows, value in documents for mark in marks(rows)]
        counts = Counter(mark for mark, _ in pairs)
        self._values: dict[str, list[T]] = {}
        for mark, value in pairs:
            if counts[mark] <= MAX_COPIES or mark.startswith("text:"):
                self._values.setdefault(mark, []).append(value)

    def of(self, rows: Sequence[Row]) -> list[T]:
        """The values of the documents that this one duplicates, the surest match first."""
        return [value for mark in marks(rows) for value in self._values.get(mark, ())]

    def sets(self) -> list[list[T]]:
        """The values that share a mark."""
        return [values for values in self._values.values() if len(values) > 1]


def link(count: int, sets: Iterable[Sequence[int]]) -> list[int]:
    """Number `count` items by the first that they share a set with, directly or through others."""
    parent = list(range(count))

    def root(node: int) -> int:
        while parent[node] != node:
            parent[node] = parent[parent[node]]
            node = parent[node]
        return node

    for first, *others in sets:
        for other in others:
            low, high = sorted((root(first), root(other)))
            parent[high] = low
    return [root(item) for item in range(count)]


def duplicate_sets(documents: Sequence[Sequence[Row]]) -> list[list[int]]:
    """The places of the documents that are duplicates of each other."""
    known = Duplicates((rows, place) for place, rows in enumerate(documents))
    sets: dict[int, list[int]] = {}
    for place, first in enumerate(link(len(documents), known.sets())):
        sets.setdefault(first, []).append(place)
    return [places for places in sets.values() if len(places) > 1]
