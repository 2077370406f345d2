"""XML: PubMed's, as E-utilities and the annual baseline give it, and EndNote's."""

import re
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from fewlabel.core.limits import MAX_RECORD_CHARACTERS
from fewlabel.ingest.exporters.known import ENDNOTE_XML, PUBMED_XML
from fewlabel.ingest.formats.decoding import open_text, read_head
from fewlabel.ingest.formats.size_limits import too_long
from fewlabel.ingest.formats.table import Cell, Record, Table
from fewlabel.ingest.formats.tagged import Fields, reference_table
from fewlabel.ingest.source import InputFile

SUFFIXES = (".xml",)
OPTIONS = ("encoding",)

_START = re.compile(r"\s*<(\?xml|!DOCTYPE Pubmed|Pubmed(Book)?Article|xml>|records>)")
_ENDNOTE = re.compile(r"<xml>\s*<records>|<records>\s*(<record>|</records>)")
_ELEMENT_OVERHEAD, _MAX_DEPTH = 40, 200
_ARTICLES = ("PubmedArticle", "PubmedBookArticle")
_CITATION = {
    "journal": "*/Article/Journal/Title",
    "volume": "*/Article/Journal/JournalIssue/Volume",
    "issue": "*/Article/Journal/JournalIssue/Issue",
    "pages": "*/Article/Pagination/MedlinePgn",
    "issn": "*/Article/Journal/ISSN",
}
_FIX = "Export it again."


def recognises(source: InputFile) -> bool:
    """Tell whether the file starts as XML does."""
    return bool(_START.match(read_head(source)))


def read(source: InputFile) -> Table:
    """Read a record for each article, chapter or reference."""
    if _ENDNOTE.search(read_head(source)):
        references = (
            (place, _fields(element)) for place, element in _elements(source, ("record",), "xml")
        )
        return reference_table(source, ENDNOTE_XML, references)
    source.exporter, articles = PUBMED_XML, _elements(source, _ARTICLES, "PubmedArticleSet")
    records = (Record(place, _cells(article)) for place, article in articles)
    return Table(["pmid", "title", "abstract"], records)


class _Metered:
    """A text file that refuses to give too much between two records."""

    def __init__(self, source: InputFile, text: IO[str]) -> None:
        self.source, self.text, self.size, self.records, self.started = source, text, 0, 0, False

    def read(self, size: int) -> str:
        chunk = self.text.read(size)
        # An element takes far more memory than its characters.
        self.size += len(chunk) + _ELEMENT_OVERHEAD * chunk.count("<")
        if self.size > MAX_RECORD_CHARACTERS:
            raise too_long(self.source, f"record {self.records + 1}")
        chunk, self.started = chunk if self.started else chunk.lstrip("\ufeff \t\n"), True
        return chunk


def _elements(
    source: InputFile, tags: tuple[str, ...], root_tag: str
) -> Iterator[tuple[str, Element]]:
    """Each element with one of these tags, which is let go once the next is asked for."""
    try:
        with open_text(source) as text:
            metered, parents = _Metered(source, text), list[Element]()
            for event, element in iterparse(metered, events=("start", "end")):
                if event == "start":
                    parents.append(element)
                    if len(parents) > _MAX_DEPTH:
                        raise source.error(f"the XML is nested too deeply. {_FIX}")
                elif (last := parents.pop()).tag in tags:
                    metered.size, metered.records = 0, metered.records + 1
                    yield f"record {metered.records}", element
                    for parent in parents[-1:]:
                        parent.clear()
    except ParseError as error:
        raise source.error(
            f"the XML is damaged or cut short ({ErrorString(error.code)}). {_FIX}",
            f"line {error.position[0]}",
        ) from error
    except DefusedXmlException as error:
        raise source.error(f"the XML defines entities, which no export does. {_FIX}") from error
    if not metered.records and last.tag != root_tag:
        raise source.error(
            f"this XML holds <{last.tag}>, not PubMed articles or EndNote records. Export it as "
            "RIS or CSV."
        )


def _fields(record: Element) -> Fields:
    """EndNote's fields, by the names of the innermost elements around their styled text."""
    fields: Fields = {}
    for element in record.iter():
        if (
            element.tag != "style"
            and all(child.tag == "style" for child in element)
            and (text := _text(element))
        ):
            fields.setdefault(element.tag, []).append(text)
    return fields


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
    } | _citation(article)


def _citation(article: Element) -> dict[str, Cell]:
    """The authors, and where and when an article appeared, as far as the record says."""
    authors = (
        ", ".join(_texts(author, "LastName") + _texts(author, "ForeName"))
        or " ".join(_texts(author, "CollectiveName"))
        for author in article.findall("*/Article/AuthorList/Author")
        or article.findall("BookDocument/AuthorList/Author")
    )
    dates = _texts(article, ".//PubDate/Year") or _texts(article, ".//PubDate/MedlineDate")
    cells: dict[str, Cell] = {
        "authors": tuple(filter(None, authors)),
        "year": "".join(dates[:1])[:4],
    }
    cells |= {name: "".join(_texts(article, path)[:1]) for name, path in _CITATION.items()}
    return {name: cell for name, cell in cells.items() if cell}


def _section(element: Element) -> str:
    """Write a part of an abstract as MEDLINE does: "METHODS: We …"."""
    label = element.get("Label", "UNLABELLED")
    return _text(element) if label == "UNLABELLED" else f"{label}: {_text(element)}"


def _texts(article: Element, path: str) -> tuple[str, ...]:
    return tuple(filter(None, map(_text, article.iterfind(path))))


def _text(element: Element) -> str:
    """Give all the text, with what is inside markup such as <i> and <sub>."""
    return " ".join("".join(element.itertext()).split())
