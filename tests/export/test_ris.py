"""RIS from any format is a whole citation, as another reader of RIS sees it."""

import pytest
import rispy

from fewlabel.ingest.columns.authors import split_authors
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source import InputFile
from fewlabel.ingest.userfile import stream_texts
from fewlabel.ingest.writers.ris import write_ris

SOURCES = {
    "a.nbib": "PMID- 7\nIS  - 1234-567X (Print)\nVI  - 12\nIP  - 3\nDP  - 2019 Oct 17\n"
    "TI  - Naps at sea\nPG  - 101-9\nAU  - Lund K\nAU  - Moor AB\nJT  - Sleep\n",
    "pubmed.csv": "PMID,Title,Authors,Citation,First Author,Journal/Book,Publication Year\n"
    '7,Naps at sea,"Lund K, Moor AB.",Sleep. 2019 Oct 17;12(3):101-9. doi: x,Lund K,Sleep,2019\n',
    "a.bib": "@article{k,\ntitle={Naps at sea},author={Lund, K. and Moor, A.B.},year=2019,\n"
    "journal={Sleep},volume=12,number=3,pages={101--109},issn={1234-567X}}",
    "a.ciw": "FN x\nVR 1.0\nPT J\nAU Lund, K.\n   Moor, A.B.\nTI Naps at sea\nSO Sleep\n"
    "SN 1234-567X\nPY 2019\nVL 12\nIS 3\nBP 101\nEP 109\nPG 9\nER\n",
    "a.enw": "%0 Journal Article\n%T Naps at sea\n%A Lund, K.\n%A Moor, A.B.\n%D 2019\n%J Sleep\n"
    "%V 12\n%N 3\n%P 101-109\n%@ 1234-567X\n",
    "scopus.csv": "Authors,Title,Year,Source title,Volume,Issue,Page start,Page end,ISSN,EID\n"
    '"Lund K., Moor A.B.",Naps at <i>sea</i>,2019,Sleep,12,3,101,109,1234567X,e\n',
    "openalex.csv": "display_name,publication_year,primary_location.source.display_name,"
    "authorships.author.display_name,biblio.volume,biblio.issue,biblio.first_page,biblio.last_page\n"
    'Naps at sea,2019,Sleep,"Lund, K.|Moor, A.B.",12,3,101,109\n',
    "a.xml": "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><Article><Journal>"
    "<ISSN>1234-567X</ISSN><JournalIssue><Volume>12</Volume><Issue>3</Issue><PubDate><MedlineDate>"
    "2019 Oct-Nov</MedlineDate></PubDate></JournalIssue><Title>Sleep</Title></Journal>"
    "<ArticleTitle>Naps at sea</ArticleTitle><Pagination><MedlinePgn>101-9</MedlinePgn>"
    "</Pagination><AuthorList><Author><LastName>Lund</LastName><ForeName>K.</ForeName></Author>"
    "<Author><LastName>"
    "Moor</LastName><ForeName>A.B.</ForeName></Author></AuthorList></Article></MedlineCitation>"
    "</PubmedArticle></PubmedArticleSet>",
    "a.ris": "TY  - JOUR\nT1  - Naps at sea\nA1  - Lund, K. and Moor, A.B.\nPY  - 2019///\n"
    "JF  - Sleep\nVL  - 12\nIS  - 3\nSP  - 101\nEP  - 109\nSN  - 1234-567X\nER  - \n",
}
WHOLE = {
    "type_of_reference": "JOUR",
    "title": "Naps at sea",
    "authors": ["Lund, K.", "Moor, A.B."],
    "year": "2019",
    "journal_name": "Sleep",
    "volume": "12",
    "number": "3",
    "start_page": "101",
    "end_page": "109",
}


def written(tmp_path, fields, remarks=()):
    write_ris([fields], [remarks], path := tmp_path / "out.ris")
    (entry,) = rispy.load(path, encoding="utf-8")
    return entry


@pytest.mark.parametrize("name", SOURCES)
def test_the_citation_is_whole(tmp_path, name):
    (tmp_path / name).write_text(SOURCES[name])
    (row,) = stream_texts(InputFile(tmp_path / name, Columns()))
    entry = written(tmp_path, row.fields)
    assert {key: entry.get(key) for key in WHOLE} == WHOLE
    assert entry.get("issn") == ("1234-567X" if "567X" in SOURCES[name] else None)


@pytest.mark.parametrize(("given", "year"), [("2019/05/01/", "2019"), ("in press", None)])
def test_py_holds_only_a_year_and_the_rest_is_kept(tmp_path, given, year):
    entry = written(tmp_path, {"TY": "JOUR", "PY": given})
    assert (entry.get("year"), entry["date"]) == (year, given)


def test_an_old_decision_does_not_precede_the_new_one(tmp_path):
    fields = {"title": "Naps", "notes": "ASReview_relevant; read twice"}
    notes = written(tmp_path, fields, ["ASReview_irrelevant"])["notes"]
    assert ["ASReview" in note for note in notes] == [False, True]
    assert "read twice" in notes[0]


@pytest.mark.parametrize(
    ("joint", "names"),
    [
        (", ", ["Luirink IK", "van der Berg J-P", "King ML Jr", "Naps Study Group"]),
        (", ", ["Lund, K.", "King, M. L., Jr.", "Moor, A."]),
        (", ", ["Lund, Kari", "Moor, Ann"]),
        (", ", ["Kari Lund", "Ann B. Moor"]),
        (", ", ["K Lund", "AB Moor"]),
        (" and ", ["García Márquez, Ana Luz", "Le Fell, Bo"]),
        (" and ", ["Kari Lund", "Ann Moor"]),
        (" and ", ["Lund, K.", "Food and Drug Administration"]),
        (" & ", ["Lund, K.", "Moor, A."]),
        ("; ", ["Centers for Disease Control and Prevention", "Moor, Ann B."]),
        ("", ["Centers for Disease Control and Prevention"]),
        ("", ["Sberro Moor, Ann B."]),
        ("", ["Naps, Inc"]),
    ],
)
def test_authors_are_split_between_names_only(joint, names):
    assert split_authors(joint.join(names)) == names
