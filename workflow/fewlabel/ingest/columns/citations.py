"""The parts of a record's citation, whatever its database calls them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from urllib.parse import unquote

from fewlabel.ingest.columns import headings
from fewlabel.ingest.columns.authors import split_authors
from fewlabel.ingest.formats.markup import without_markup

Fields = Mapping[str, str | list[str] | tuple[str, ...]]


def _names(names: str) -> tuple[str, ...]:
    return tuple(names.split())


# Each role's headings and tags as `headings.meaning` folds them, in order of preference.
NAMES = {
    "title": (*headings.TITLE, "bti", "ct", *headings.RARE_TITLE),
    "abstract": (*headings.ABSTRACT, "oab"),
    "authors": (
        *headings.AUTHORS,
        *_names(
            "af author_full_names author(s) author/s contributors creators cn "
            "authorships_author_display_name authorships_raw_author_name"
        ),
    ),
    "year": (*headings.YEAR, *_names("pubyear publication_date publicationdate pubdate")),
    "journal": _names(
        "journal source_title jt jf jo t2 %j secondary_title journal/book journal_name "
        "journaltitle journal_title publication_title periodical_full periodical full_title "
        "pubtitle publication primary_location_source_display_name host_venue_display_name "
        "ta ja j2 booktitle %b so venue source"
    ),
    "doi": headings.DOI,
    "volume": _names("volume journal_volume biblio_volume vol vl vi vo %v"),
    "issue": _names("issue journal_issue biblio_issue ip is %n number"),
    "pages": _names(
        "pages page pagination start_page startpage page_start pagestart first_page "
        "biblio_first_page sp bp %p pg article_number art_no ar"
    ),
    "issn": _names("issn issns sn %@ is eissn ei primary_location_source_issn_l isbn"),
    "pmid": _names("pmid pubmed_id pubmed pm ids_pmid"),
}
LAST_PAGE = _names("end_page endpage page_end pageend last_page biblio_last_page ep other_pages op")
# Headings that have their role only beside one of these others. Without a volume, `number` may
# count the rows; `source` is mostly the database; OpenAlex's `display_name` could name a person.
_ONLY_BESIDE = {
    "number": NAMES["volume"],
    "source": ("cites", "longdbname"),
    "display_name": ("doi", "publication_year", "abstract"),
}
# Web of Science, whose records have `PY`, gives the number of pages as `PG`.
_NOT_BESIDE = {"pg": "py"}

DOI = re.compile(r"10\.\d{4,}/\S*[^\s.,;]")
_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d(?!\d)")
_ISSN = re.compile(r"(?<![\d-])(\d{4})-?(\d{3}[\dXx])(?![\d-])")
_PMID = re.compile(r"(?i)(?:pmid:?\s*|https?://\S{0,60}/)?0*([1-9]\d{0,8})(?:\.0|/)?")
_PAGE_RANGE = re.compile(r"([A-Za-z]{0,3})(\d{1,9}) ?[-‐‑–—]{1,2} ?([A-Za-z]{0,3})(\d{1,9})")
_NO_VALUE = frozenset(_names("na n/a nan none null unknown - n.pag n.pag-n.pag"))
# The end of "Lancet. 2019 Oct 17;381(16):1547-56", which PubMed's CSV has in place of columns.
_VOLUME_ISSUE_PAGES = re.compile(
    r"\d{4}[^;.]{0,20};(?P<volume>[^():.]{1,20})(?:\((?P<issue>[^)]{1,30})\))?(?::(?P<pages>[\w-]+))?"
)


def find_doi(text: str) -> str:
    """The first DOI in a text, or an empty string."""
    return match[0] if (match := DOI.search(unquote(text))) else ""


def citation(fields: Fields, roles: Collection[str] = NAMES) -> dict[str, str]:
    """The parts of a record's citation, by role. A role that the record lacks is left out.

    Titles and abstracts have no markup, authors are joined by "; ", the year has four digits, and
    a range of pages is written in full, as in "1547-1556".

    Args:
        fields: The record as its file has it.
        roles: Which of `NAMES` to look for.
    """
    columns, found = columns_by_role(tuple(fields)), {}
    for role in roles:
        for column in columns.get(role, ()):
            if (cell := fields[column]) and (text := _read(role, cell)):
                found[role] = text
                break
    if "volume" not in found:
        for text in _texts(fields, columns.get("citation", ())):
            if match := _VOLUME_ISSUE_PAGES.search(text):
                parts = match.groupdict().items()
                found = {role: part for role, part in parts if part and role in roles} | found
    if first := found.get("pages"):
        last = next(_texts(fields, columns.get("last page", ())), "").removesuffix(".0")
        found["pages"] = _page_range(first, last)
    return found


@lru_cache(4096)
def columns_by_role(columns: tuple[str, ...]) -> dict[str, list[str]]:
    """The columns that may hold each role, the last page or a whole citation, the best first."""
    by_meaning: dict[str, list[str]] = {}
    for column in columns:
        by_meaning.setdefault(headings.meaning(column), []).append(column)
    found: dict[str, list[str]] = {}
    for role, names in (NAMES | {"last page": LAST_PAGE, "citation": ("citation",)}).items():
        for name in names:
            applies = name in by_meaning and _NOT_BESIDE.get(name) not in by_meaning
            if applies and by_meaning.keys() & _ONLY_BESIDE.get(name, (name,)):
                found.setdefault(role, []).extend(by_meaning[name])
    return found


def _texts(fields: Fields, columns: Sequence[str]) -> Iterator[str]:
    return filter(None, (_joined(fields[column]) for column in columns if fields[column]))


def _joined(cell: str | Sequence[str]) -> str:
    return (cell if isinstance(cell, str) else " ".join(dict.fromkeys(cell))).strip()


def _read(role: str, cell: str | Sequence[str]) -> str:
    """A cell's value in the role's form, or an empty string if it cannot have that role."""
    text = _joined(cell)
    if len(text) < 12 and text.lower() in _NO_VALUE:
        return ""
    match role:
        case "title" | "abstract" | "journal":
            return without_markup(text)
        case "authors":
            return "; ".join(split_authors(without_markup(cell) if isinstance(cell, str) else cell))
        case "doi":
            return find_doi(text)
        case "year":
            return year[0] if (year := _YEAR.search(text)) else ""
        case "issn":
            return f"{issn[1]}-{issn[2].upper()}" if (issn := _ISSN.search(text)) else ""
        case "pmid":
            return pmid[1] if (pmid := _PMID.fullmatch(text)) else ""
        case "issue" if _ISSN.search(text):  # MEDLINE's `IS` is the ISSN, and RIS's the issue.
            return ""
        case _:
            return text.removesuffix(".0")


def _page_range(first: str, last: str) -> str:
    """Join the first and last page, and write MEDLINE's "1547-56" as "1547-1556"."""
    match = _PAGE_RANGE.fullmatch(first) or _PAGE_RANGE.fullmatch(f"{first}-{last}")
    if not match:
        return first
    letters, start, end_letters, end = match.groups()
    end = start[: max(len(start) - len(end), 0)] + end
    return f"{letters}{start}-{end_letters or letters}{end}"
