"""What a record says about its publication, in the form in which records are compared."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from fewlabel.ingest.columns import headings
from fewlabel.ingest.columns.authors import family_name
from fewlabel.ingest.columns.citations import Fields, citation, columns_by_role
from fewlabel.ingest.duplicates.titles import Title, plain_words, read_title
from fewlabel.ingest.formats.table import cell_text
from fewlabel.ingest.rows import Row

_ROLES = ("title", "authors", "year", "journal", "doi", "pmid", "volume", "issue", "pages", "issn")
_ORIGINAL_TITLE = ("tt", "original_title", "translated_title", "%q")
_MAX_AUTHORS = 12
# Weeklies have this many issues a year. A higher `number` is taken for the record's own.
_MAX_ISSUE = 53
_MIN_COUNTED_ROWS = 3
_NUMBER = re.compile(r"\d{1,9}")
# A spreadsheet has made a date of the pages "3-9" or the issue "1-2".
_DATE = re.compile(r"(?i)jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|\d[/-]\d+[/-]\d")
_PAGES = re.compile(r"(\d{1,9})(?:\D{1,6}(\d{1,9}))?")
_JOURNAL_SMALL_WORDS = frozenset(
    {"the", "of", "and", "for", "in", "on", "de", "der", "fur", "und", "et", "la", "journal", "j"}
    | {"proceedings", "proc", "annual", "st", "nd", "rd", "th"}
)
_PREPRINT_SERVER = re.compile(r"(?i)rxiv|\bssrn\b|preprint|research square|^res sq$|^corr$")
# arXiv, bioRxiv and medRxiv, Research Square, SSRN, Preprints.org, OSF's servers, JMIR.
_PREPRINT_DOI = re.compile(
    r"10\.(?:48550/|1101/\d|21203/|2139/ssrn|20944/|312(?:19|34|35)/|2196/preprints)|rxiv"
)


class Reference(NamedTuple):
    """A publication's details. Whatever the record lacks is empty, or 0."""

    title: Title
    doi: str
    pmid: str
    # The family names of the first authors, and all words of their names, joined by spaces.
    families: tuple[str, ...]
    names: str
    year: int
    journal: tuple[str, ...]
    issn: str
    volume: int
    issue: int
    first_page: int
    last_page: int
    preprint: bool


def read_reference(row: Row) -> Reference | None:
    """The row's publication, or None if the row is no reference, such as a survey's answer."""
    fields: Fields = row.fields if row.fields is not None else _remembered_fields(row)
    columns = tuple(fields)
    if not _may_be_reference(columns):
        return None
    cited = citation(fields, _ROLES)
    title = read_title(cited.get("title", ""), _original_title(fields, columns))
    if not (cited.keys() & {"doi", "pmid", "journal", "authors"} or _starts_with(row.text, title)):
        return None  # Its `title` is a person's job, or the name of a form.
    if not (title.letters or cited.keys() & {"doi", "pmid", "pages"}):
        return None
    authors = cited.get("authors", "").split("; ", _MAX_AUTHORS)[:_MAX_AUTHORS]
    doi, journal = cited.get("doi", "").casefold(), cited.get("journal", "")[:300]
    issue = _number(cited.get("issue", ""))
    first_page, last_page = _pages(cited.get("pages", ""))
    year, volume = int(cited.get("year", 0)), _number(cited.get("volume", ""))
    return Reference(
        title=title,
        doi=doi,
        pmid=cited.get("pmid", ""),
        families=tuple(filter(None, map(_family, authors))),
        names=" ".join(plain_words(" ".join(authors)[:600])),
        year=year,
        journal=_journal_words(journal),
        issn=cited.get("issn", ""),
        volume=0 if volume == year else volume,  # Some databases fill it with the year.
        issue=issue if issue <= _MAX_ISSUE else 0,
        first_page=first_page,
        last_page=last_page,
        preprint=bool(_PREPRINT_DOI.search(doi) or _PREPRINT_SERVER.search(journal)),
    )


def has_false_issues(references: Sequence[Reference]) -> bool:
    """Whether the numbers that were read as issues are something else, such as row numbers.

    They are if they mostly count up from one title to the next, or if copies of one article mostly
    differ in them.
    """
    numbered = [reference for reference in references if reference.issue]
    counting = [
        after.issue == before.issue + 1
        for before, after in pairwise(numbered)
        if before.title != after.title
    ]
    first_issue: dict[object, int] = {}
    differing = []
    for each in numbered:
        if each.last_page > each.first_page > 1:
            article = (each.title.letters, each.volume, each.first_page, each.last_page)
            if article in first_issue:
                differing.append(first_issue[article] != each.issue)
            first_issue.setdefault(article, each.issue)
    counts_rows = sum(counting) >= max(_MIN_COUNTED_ROWS, 0.8 * len(counting))
    return counts_rows or 2 * sum(differing) > len(differing)


def _remembered_fields(row: Row) -> Fields:
    """Fields for a row that has dropped its own to save memory, from its identifiers and traits."""
    fields = dict(mark.split(":", 1) for mark in (*row.identifiers, *row.traits))
    if "authors" in fields:
        fields["authors"] = fields["authors"].replace(" ", ";")
    heading = row.text[:1000].partition("\n\n")[0]
    if "title" in fields and heading[:1].casefold() in (fields["title"][0], "["):
        fields["title"] = heading
    return fields


@lru_cache(4096)
def _may_be_reference(columns: tuple[str, ...]) -> bool:
    roles = columns_by_role(columns).keys()
    return bool(roles & {"title", "doi", "pmid"}) or roles >= {"authors", "journal", "pages"}


@lru_cache(4096)
def _original_title_columns(columns: tuple[str, ...]) -> list[str]:
    return [column for column in columns if headings.meaning(column) in _ORIGINAL_TITLE]


def _original_title(fields: Fields, columns: tuple[str, ...]) -> str:
    cells = (fields[column] for column in _original_title_columns(columns))
    return next((cell_text(cell if isinstance(cell, str) else tuple(cell)) for cell in cells), "")


def _starts_with(text: str, title: Title) -> bool:
    return bool(title.letters) and title.letters[:8] in read_title(text[:60]).letters


@lru_cache(1 << 16)
def _family(author: str) -> str:
    """The last word of the family name, since databases differ on "van der" and double names."""
    words = plain_words(family_name(author[:100]))
    return words[-1] if words else ""


@lru_cache(1 << 14)
def _journal_words(journal: str) -> tuple[str, ...]:
    words = plain_words(journal)
    return tuple(word for word in words if word not in _JOURNAL_SMALL_WORDS and not word.isdigit())


def _number(text: str) -> int:
    match = _NUMBER.search(text)
    return int(match[0]) if match and (text.isdigit() or not _DATE.search(text)) else 0


def _pages(text: str) -> tuple[int, int]:
    match = _PAGES.search(text)
    if not match or _DATE.search(text):
        return 0, 0
    first, last = int(match[1]), int(match[2] or 0)
    return first, last
