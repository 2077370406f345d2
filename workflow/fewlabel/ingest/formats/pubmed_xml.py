"""PubMed XML, as E-utilities and the annual baseline give it."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from fewlabel.ingest.decoding import open_text, read_head
from fewlabel.ingest.formats.table import Cell, Record, Table
from fewlabel.ingest.source import InputFile

SUFFIXES = (".xml",)

_START = re.compile(r"\s*<(\?xml|!DOCTYPE Pubmed|Pubmed(Book)?Article)")
_ARTICLES = ("PubmedArticle", "PubmedBookArticle")
_FIX = "Export it again from PubMed."


def recognises(source: InputFile) -> bool:
    """Tell whether the file starts as XML does."""
    return bool(_START.match(read_head(source)))


def read(source: InputFile) -> Table:
    """Read a record for each article or book chapter."""
    return Table(["pmid", "title", "abstract"], _records(source))


def _records(source: InputFile) -> Iterator[Record]:
    try:
        for number, article in enumerate(_articles(source), 1):
            yield Record(f"record {number}", _cells(article))
    except ParseError as error:
        raise source.error(
            f"the XML is damaged or cut short ({ErrorString(error.code)}). {_FIX}",
            f"line {error.position[0]}",
        ) from error
    except RecursionError as error:
        raise source.error(f"the XML is nested too deeply. {_FIX}") from error
    except DefusedXmlException as error:
        raise source.error(f"the XML defines entities, which PubMed's does not. {_FIX}") from error


def _articles(source: InputFile) -> Iterator[Element]:
    with open_text(source) as text:
        events = iterparse(text, events=("start", "end"))
        _, root = next(events)
        found = False
        for event, element in events:
            if event == "end" and element.tag in _ARTICLES:
                found = True
                yield element
                root.clear()
    if not found and root.tag != "PubmedArticleSet":
        raise source.error(
            f"this XML holds <{root.tag}>, not PubMed articles. Export it as RIS or CSV."
        )


def _cells(article: Element) -> dict[str, Cell]:
    titles = (
        _texts(article, "*/Article/ArticleTitle")
        or _texts(article, "*/Article/VernacularTitle")
        or _texts(article, "BookDocument/ArticleTitle")
        or _texts(article, "BookDocument/Book/BookTitle")
    )
    sections = article.findall(".//Abstract/AbstractText") or article.findall(
        "*/OtherAbstract[1]/AbstractText"
    )
    return {
        "pmid": _texts(article, "*/PMID")[:1],
        "doi": _texts(article, "*/ArticleIdList/ArticleId[@IdType='doi']")[:1],
        "title": titles,
        "abstract": tuple(map(_section, sections)),
        "mesh": _texts(article, "*/MeshHeadingList/MeshHeading/DescriptorName") or "",
        "chemicals": _texts(article, "*/ChemicalList/Chemical/NameOfSubstance") or "",
    }


def _section(element: Element) -> str:
    """Write a part of an abstract as MEDLINE does: "METHODS: We …"."""
    label = element.get("Label", "UNLABELLED")
    return _text(element) if label == "UNLABELLED" else f"{label}: {_text(element)}"


def _texts(article: Element, path: str) -> tuple[str, ...]:
    return tuple(filter(None, map(_text, article.iterfind(path))))


def _text(element: Element) -> str:
    """Give all the text, with what is inside markup such as <i> and <sub>."""
    return " ".join("".join(element.itertext()).split())
