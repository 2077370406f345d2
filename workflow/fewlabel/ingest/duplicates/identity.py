"""A record's identifiers, and the keys that name it in exported files.

Users' sheets hold these keys, so neither they nor the identifiers behind them may change.
"""

import hashlib
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from urllib.parse import unquote

from fewlabel.ingest.columns import headings
from fewlabel.ingest.columns.citations import DOI
from fewlabel.ingest.formats.table import Cell, cell_text
from fewlabel.ingest.rows import Row

# Shorter titles, such as "Editorial", belong to many publications.
MIN_TITLE_CHARACTERS = 20
# Different records can well have the same text if it is shorter, as "No abstract available" is.
MIN_TEXT_BYTES = 40

_KINDS = (
    dict.fromkeys(headings.DOI, "doi")
    | dict.fromkeys(("pmid", "pubmed_id", "pubmed", "pm"), "pmid")
    | dict.fromkeys(headings.TITLE, "title")
    | dict.fromkeys(headings.AUTHORS, "authors")
    | dict.fromkeys(headings.YEAR, "year")
    | dict.fromkeys(("volume", "journal_volume", "vl", "vo", "%v"), "volume")
    | dict.fromkeys(("issue", "journal_issue", "is", "%n"), "issue")
    | {"number": "number"}
    | dict.fromkeys(("journal", "jo", "jf", "t2", "so", "%j", "publication"), "journal")
    | dict.fromkeys(("source_title", "publication_title", "secondary_title"), "journal")
    | dict.fromkeys(
        ("pages", "page", "start_page", "startpage", "page_start", "sp", "bp", "%p"), "page"
    )
)
_TRAITS = {
    "authors": re.compile(r"\b(?!and\b|et\b|al\b)[^\W\d_]{2,}"),
    "year": re.compile(r"(?<!\d)(?:1[6-9]|20)[0-9]{2}(?!\d)"),
    "journal": re.compile(r"\b(?!journal\b|the\b|and\b|for\b)[^\W\d_]{3}"),
} | dict.fromkeys(("page", "volume", "issue", "number"), re.compile(r"\d+"))
_INITIALS = re.compile(r"\b[A-Z]{2}\b|(?<=[a-z,] )[A-Z]{3}\b")
_PMID = re.compile(r"(?:pmid:?\s*)?0*([1-9]\d*)(?:\.0)?")
_NOT_A_LETTER = re.compile(r"[\W_]+")


@lru_cache(4096)
def _kind(column: str) -> str | None:
    return _KINDS.get(headings.meaning(column))


def describe(fields: Mapping[str, Cell]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A record's identifiers and its traits, as far as it has them, each in one normal form.

    Identifiers are its DOI, PMID and title. Traits can only tell two records apart: a short title,
    the authors' names, the year, the starts of the journal's words, and the place in it.
    """
    found, traits = [], {}
    for column, cell in fields.items():
        if cell and (kind := _kind(column)):
            value = cell_text(cell)
            value = (_INITIALS.sub("", value[:300]) if kind == "authors" else value).casefold()
            if kind == "doi" and (match := DOI.search(unquote(value))):
                found.append(f"doi:{match[0]}")
            elif kind == "pmid" and (match := _PMID.fullmatch(value)):
                found.append(f"pmid:{match[1]}")
            elif kind == "title":
                letters = _NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", value))
                if len(letters.encode()) >= MIN_TITLE_CHARACTERS:
                    found.append(f"title:{letters}")
                elif letters:
                    traits[kind] = letters
            elif kind in _TRAITS and (parts := _TRAITS[kind].findall(_plain(value[:300]))):
                traits.setdefault(
                    kind, " ".join(parts) if kind in ("authors", "journal") else parts[0]
                )
    # Beside a volume, a number is the issue's. Otherwise it may count the rows.
    if (number := traits.pop("number", None)) and "volume" in traits:
        traits.setdefault("issue", number)
    return tuple(dict.fromkeys(found)), tuple(f"{kind}:{value}" for kind, value in traits.items())


def _plain(text: str) -> str:
    return (
        text
        if text.isascii()
        else "".join(
            letter
            for letter in unicodedata.normalize("NFKD", text)
            if not unicodedata.combining(letter)
        )
    )


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).hexdigest()


def text_digest(text: str) -> str:
    """Sixteen hexadecimal digits for a text, whatever its case and spacing."""
    return _digest(" ".join(text.casefold().split()))


def marks(rows: Sequence[Row]) -> list[str]:
    """A document's identifiers and, unless its text is empty, a digest of the text."""
    text = " ".join(row.text for row in rows)
    return [*rows[0].identifiers, *([f"text:{text_digest(text)}"] if text.strip() else [])]


def is_short(rows: Sequence[Row]) -> bool:
    """Whether a text, like "Editorial", is too short to tell its record from others."""
    return sum(len(row.text.encode("utf-8", "replace")) for row in rows) < MIN_TEXT_BYTES


def content_key(rows: Sequence[Row]) -> str:
    """A key that a document's exact copies share. The first release's files for review use it."""
    return "r" + _digest("\n".join(marks(rows)) or rows[0].id)


def record_key(rows: Sequence[Row]) -> str:
    """A document's key in exported files. It depends on the id only for a short, bare text."""
    if is_short(rows) and not rows[0].identifiers:
        return "r" + _digest("\n".join([*marks(rows), f"id:{rows[0].id}"]))
    return content_key(rows)
