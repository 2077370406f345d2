"""RIS, MEDLINE and PubMed XML."""

import gzip

import pytest

from fewlabel.core.errors import InputError
from fewlabel.ingest.rows import Columns, Row
from fewlabel.ingest.source import InputFile
from fewlabel.ingest.userfile import stream_texts

RIS = """Provider: a database

1.
TY  - JOUR
ID  - 007
TI  - First
AB  - Part one
goes on.
AB  - Part two.
N1  - ASReview_relevant
C1  - a; b
ER  -
Link to the full text
TY  - JOUR
T1  - Second
N2  - No end.
AN  - 8
N1  - ASReview_irrelevant
TY  - JOUR
TI  - Third
DO  - 10.1/x
"""
MEDLINE = """
PMID- 12
TI  - CO2 in
      cafés.
AB  - AIM: To see. RESULTS: We saw.
RN  - 0 (Poly(A))
MH  - *Air/analysis
MH  - Humans

PMID- 13
BTI - A book
"""
XML = """<?xml version="1.0" encoding="UTF-8"?>
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID>12</PMID>
  <Article><ArticleTitle>CO<sub>2</sub> in cafés.</ArticleTitle><Abstract>
    <AbstractText Label="AIM">To <i>see</i>.</AbstractText>
    <AbstractText Label="RESULTS">We saw.</AbstractText>
  </Abstract></Article>
  <ChemicalList><Chemical><NameOfSubstance>Poly(A)</NameOfSubstance></Chemical></ChemicalList>
  <CommentsCorrectionsList><CommentsCorrections><PMID>99</PMID></CommentsCorrections>
  </CommentsCorrectionsList>
  <MeshHeadingList>
    <MeshHeading><DescriptorName>Air</DescriptorName><QualifierName>analysis</QualifierName>
    </MeshHeading>
    <MeshHeading><DescriptorName>Humans</DescriptorName></MeshHeading>
  </MeshHeadingList>
</MedlineCitation></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>13</PMID><Book><BookTitle>A book</BookTitle></Book>
</BookDocument></PubmedBookArticle>
</PubmedArticleSet>
"""


@pytest.mark.parametrize("name", ["data.ris", "data.txt"])
def test_ris_as_exporters_write_it(read, name):
    assert read(RIS, name).rows == [
        Row("007", "First\n\nPart one goes on. Part two.", ("1",)),
        Row("8", "Second\n\nNo end.", ("0",)),
        Row("10.1/x", "Third"),
    ]


def test_a_tag_can_be_named_as_a_column(read):
    assert [row.labels for row in read(RIS, "data.ris", label="c1").rows] == [
        ("a", "b"),
        None,
        None,
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("content", "name"),
    [(MEDLINE, "data.nbib"), (MEDLINE, "data.txt.gz"), (XML, "data.xml.gz"), (XML, "data.txt")],
    ids=["nbib", "medline as txt", "xml", "xml as txt"],
)
def test_medline_and_xml_agree(stream, content, name, encoding):
    data = content.encode(encoding)
    assert stream(gzip.compress(data) if name.endswith(".gz") else data, name) == [
        Row(
            "12",
            "CO2 in cafés.\n\nAIM: To see. RESULTS: We saw.",
            keywords=("Air", "Humans", "Poly(A)"),
        ),
        Row("13", "A book"),
    ]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (XML[:200], "data.xml", "line 5: the XML is damaged"),
        ("<records/>", "data.xml", "not PubMed articles"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "data.xml", "entities"),
        ("Some prose.", "data.ris", "not RIS"),
        ("Some prose.", "data.nbib", "PMID"),
    ],
)
def test_other_content_is_refused(stream, content, name, message):
    with pytest.raises(InputError, match=message):
        stream(content, name)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("embase.ris", 6),
        ("pubmed_zotero.ris", 6),
        ("pubmed_endnote.txt", 6),
        ("pubmed1.xml", 2),
        ("pubmed4.xml", 1),
        ("pubmed_result2.txt", 4),
    ],
)
def test_real_exports(mirror, name, count):
    rows = list(
        stream_texts(InputFile(mirror.parent / "formats" / "bibliography" / name, Columns()))
    )
    assert len({row.id for row in rows}) == len(rows) == count
    assert "\n\n" in rows[-1].text
