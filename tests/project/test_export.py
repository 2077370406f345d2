import openpyxl
import pandas as pd
import pytest

import fewlabel
from fewlabel import Project

MEDLINE = """PMID- 11
DP  - 2019 Mar 3
TI  - Exercise for depression in older adults.
AB  - =1+1 We tested it.
FAU - Ito, Mei
FAU - Roy, Jo
LID - S0140-6736 [pii]
AID - 10.1000/Abc [doi]
"""
RIS = "TY  - JOUR\nT1  - Yoga for back pain in nurses\n"
RIS += "N2  - It helped.\nA1  - Lund, K\nY1  - 2020///\nER  - \n"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "a.nbib").write_text(MEDLINE)
    (tmp_path / "b.ris").write_text(RIS)
    files = [tmp_path / "a.nbib", tmp_path / "b.ris"]
    made = Project.create(tmp_path / "project", files, criteria="yoga", encoder=False)
    made.label("11", "exclude", by="ana", note="two\nlines")
    return made


def test_a_table_has_the_columns_that_screening_tools_read(project, tmp_path):
    project.export(tmp_path / "out.parquet")
    first, second = pd.read_parquet(tmp_path / "out.parquet").to_dict("records")
    assert (first["doi"], first["year"], first["authors"]) == (
        "10.1000/Abc",
        "2019",
        "Ito, Mei; Roy, Jo",
    )
    assert (second["title"], second["abstract"], second["T1"]) == (
        "Yoga for back pain in nurses",
        "It helped.",
        second["title"],
    )
    assert (first["fewlabel_label"], first["asreview_label"], first["fewlabel_notes"]) == (
        "exclude",
        0,
        "ana: two\nlines",
    )
    assert second["fewlabel_rank"] == 1


def test_ris_has_the_tags_that_screening_tools_read(project, tmp_path):
    project.export(tmp_path / "out.ris")
    lines = set((tmp_path / "out.ris").read_text().splitlines())
    wanted = [
        "DO  - 10.1000/Abc",
        "PY  - 2019",
        "AU  - Roy, Jo",
        "AU  - Lund, K",
        "AB  - It helped.",
    ]
    assert lines >= {*wanted, "TI  - Yoga for back pain in nurses", "N1  - ASReview_irrelevant"}


def test_a_workbook_is_ready_for_use(project, tmp_path):
    project.export(tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    (rule,) = book.active.data_validations.dataValidation
    assert (book.active.freeze_panes, book.active["D2"].alignment.wrap_text) == ("A2", True)
    assert "A2" in rule.sqref
    assert [row[0].value for row in book["choices"][rule.formula1.partition("!")[2]]] == [
        "include",
        "exclude",
    ]


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "ris", "jsonl", "parquet"])
def test_an_export_reads_back_with_its_texts_and_labels(project, suffix, tmp_path):
    project.export(tmp_path / f"out.{suffix}")
    again = Project.create(
        tmp_path / "again", tmp_path / f"out.{suffix}", criteria="", encoder=False
    )
    assert again.status()["classes"] == {"include": 0, "exclude": 1}
    assert fewlabel.read(tmp_path / f"out.{suffix}")["text"][0].endswith(
        "adults.\n\n=1+1 We tested it."
    )


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_nothing_in_a_table_keeps_asreview_from_our_decisions(suffix, tmp_path):
    """It takes `included` before `asreview_label`, folds headings, and needs whole years."""
    (tmp_path / "a.csv").write_text("Title,Year,Included\nTea and sleep,2019///,0\nMoss,n.d.,1\n")
    (tmp_path / "b.csv").write_text("title,year\nRain on slate roofs,2021\n")
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    project = Project.create(tmp_path / "p", files, criteria="tea", encoder=False)
    project.label("1", "include", settle=True)
    project.export(path := tmp_path / f"out.{suffix}")
    table = (pd.read_csv if suffix == "csv" else pd.read_excel)(path, dtype=str).fillna("")
    folded = [name.strip().lower() for name in table]
    assert (len(set(folded)), "included" in folded) == (len(folded), False)
    assert list(table["Title"]) == ["Tea and sleep", "Moss", "Rain on slate roofs"]
    assert list(table["asreview_label"]) == ["1", "1", ""]
    assert list(table["Year"]) == ["2019", "", "2021"]
    assert list(table["original_Year"]) == ["2019///", "n.d.", ""]
    assert list(table["original_Included"]) == ["0", "1", ""]
    again = Project.create(tmp_path / "again", path, encoder=False)
    assert list(again.next(9)["text"]) == ["Rain on slate roofs"]
