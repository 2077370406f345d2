"""What databases and labelling tools export."""

import json
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fewlabel
from fewlabel.cli import main
from fewlabel.ingest.writers.ris import write_ris
from support.exports import LABELLED, REFERENCES, TEXTS, old_workbook

SAVED = {
    "as it is": lambda text: text.encode(),
    "on Windows": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "between empty lines": lambda text: f"\n\n{text}\n\n\n".encode("utf-8-sig"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", REFERENCES)
def test_a_search_export_gives_its_titles_and_abstracts_and_no_label(save, name, saved):
    rows = fewlabel.read(save(SAVED[saved](REFERENCES[name]), name))
    assert (rows.text.tolist(), rows.labels.tolist()) == (TEXTS, [None, None])


@pytest.mark.parametrize("name", [name for name in REFERENCES if not name.endswith(".xml")])
def test_a_title_line_above_an_export_changes_nothing(save, name):
    assert (
        fewlabel.read(save(f"My search of May\n\n{REFERENCES[name]}", name)).text.tolist() == TEXTS
    )


@pytest.mark.parametrize("name", LABELLED)
def test_a_labelling_tools_export_gives_what_was_decided(save, name):
    text, labels = LABELLED[name]
    assert fewlabel.read(save(text, name)).labels.tolist() == labels


def test_check_names_the_exporter_and_accepts_a_file_without_labels(save, capsys):
    more = save(REFERENCES["scopus.bib"], "more.bib")
    assert (
        main(["check", str(save(REFERENCES["wos.txt"], "a.txt")), "--unlabelled", str(more)]) == 0
    )
    shown = capsys.readouterr().out
    assert "0 labelled, 2 unlabelled\nexporter: Web of Science" in shown
    assert "more.bib: 2 rows unlabelled" in shown


@pytest.mark.parametrize(
    "text",
    [
        "OWN - ERIC\nTI  - Tea\nAB  - We slept.\nISSN - ISSN-0000-0000\n",
        "RT Book\nT1 0RW1S34RfeSDcfkexd09rT2Tea1RW1S34RfeSDcfkexd09rT2\nAB We slept.\n",
        "title,primary_title,abstract,asreview_label\nTea,Tea,We slept.,\n",
        '[{"annotations": [], "data": {"Title": "Tea", "Abstract Note": "We slept."}}]',
    ],
)
def test_the_text_is_the_title_and_abstract_and_no_more(save, text):
    assert fewlabel.read(save(text, "a.txt")).text.tolist() == ["Tea\n\nWe slept."]


@pytest.mark.parametrize(
    "text",
    [
        "FN Web\nVR 1.0\nnullPT J\nAU Moor\nTI Tea\nER\n\nAU Fell\nTI Moss\nER\n",
        "%T Tea\n%0 Book\n%A Moor\n\n%T Moss\n%0 Book\n%A Fell\n",
        "TY  - JOUR\nTI  - Tea\nER  - \n\nNL  - a\nER  - \n\nTY  - JOUR\nST  - Moss\nER  - \n",
        "TY  - JOUR\nT1  - Tea\nTY  - Article\nTI  - Tea\nER  - \nTY  - JOUR\nTI  - Moss\nER  - \n",
        "Item.Title,Publication.Title,Item.DOI\nTea,Roofs,\nMoss,Roofs,\n",
    ],
)
def test_records_in_rarer_layouts_keep_their_bounds(save, text):
    assert fewlabel.read(save(text, "a.ris")).text.tolist() == ["Tea", "Moss"]


@pytest.mark.parametrize(
    ("heading", "cells", "labels"),
    [
        ("Include (Y/N)", "YNYNY", [[own] for own in "YNYNY"]),
        ("openAccess", "YNYNY", [None] * 5),
        ("Category", ["Include", "Exclude"], [["Include"], ["Exclude"]]),
        ("Round 1", ["Include", "Exclude: rats", "?"], [["Include"], ["Exclude: rats"], ["?"]]),
        ("Status", ["Accepted", "Published"], [None] * 2),
        ("Label", ["Moor2020", "Fell2019", "Lee", "Ng2018", "Wu2020"], [None] * 5),
        ("Label", ["4101", "4102", "4103", "4101", "4102"], [None] * 5),
    ],
)
def test_which_further_column_of_an_export_holds_decisions(save, heading, cells, labels):
    rows = "".join(f"Title {at},Roofs,{cell}\n" for at, cell in enumerate(cells))
    found = fewlabel.read(save(f"Item Title,Publication Title,{heading}\n{rows}"))
    assert found.labels.tolist() == labels


@pytest.mark.parametrize(
    "values", [["Embase"], ["PubMed", "CINAHL 2"], ["2019", "2020"], ["Ng2018"]]
)
def test_bookkeeping_in_the_label_field_is_no_label(save, values):
    text = "".join(f"TY  - JOUR\nTI  - Tea\nLB  - {value}\nER  - \n" for value in 3 * values)
    assert {*fewlabel.read(save(text, "a.ris")).labels} == {None}


def test_under_a_heading_of_exclusion_the_wanted_class_is_no(save):
    files = [save(f"title,{own}?\nTea,yes\nMoss,no\n", f"{own}.csv") for own in ("Exclude", "Keep")]
    assert [fewlabel.read(file).attrs["positive"] for file in files] == ["no", "yes"]
    with pytest.raises(fewlabel.InputError, match="only one says yes to exclude"):
        fewlabel.read(files)


def test_a_note_of_asreview_counts_wherever_it_first_stands(save):
    rows = "".join(f"Title {at},,book,\n" for at in range(40)) + "Tea,,book,ASReview_relevant\n"
    found = fewlabel.read(save(f"Title,Abstract Note,Item Type,Notes\n{rows}"))
    assert found.labels.tolist() == [None] * 40 + [["1"]]


def test_two_questions_in_a_flat_export_of_label_studio_get_a_question(save):
    text = "annotation_id\tannotator\ttext\ttopic\tq\n1\t1\ta\tx\t{'choices': ['y', 'z']}\n"
    with pytest.raises(fewlabel.InputError, match="which column is the label: 'q', 'topic'"):
        fewlabel.read(save(text, "a.tsv"))


def _lines(*cells):
    return "".join(
        json.dumps({"id": at, "text": "ab"[at]} | own) + "\n" for at, own in enumerate(cells)
    )


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (_lines({"label": ["x"]}, {"label": []}), [["x"], None]),
        (
            _lines(
                {"annotation_approver": None, "annotations": [{"label": 2}]}, {"annotations": []}
            ),
            [["2"], None],
        ),
        (
            _lines({"label": "x", "answer": "accept"}, {"label": "x", "answer": "ignore"}),
            [["x"], None],
        ),
        (
            _lines(
                {"annotations": [{"label": 1, "user": 1}, {"label": 1, "user": 2}]},
                {"annotations": [{"label": 1, "user": 1}, {"label": 2, "user": 2}]},
            ),
            [["1"], None],
        ),
        (_lines({"cats": {"x": 1.0, "y": 0.0}}, {"cats": {"x": 0, "y": 0}}), [["x"], []]),
        (_lines({"label": 0, "label_text": "x"}, {"label": 1, "label_text": "y"}), [["x"], ["y"]]),
        (
            "Source title,EID,text,annotation_id,annotator,choice\nJ,1,a,1,1,x\nJ,2,b,2,1,y\n",
            [["x"], ["y"]],
        ),
        (
            'StartDate,text,label\nStart Date,Why?,Team?\n2024,a,"x,y, or z"\n2024,b,-99\n',
            [["x", "y, or z"], None],
        ),
        (_lines({"q": {"choices": ["x", "y"]}}, {"q": "x"}), [["x", "y"], ["x"]]),
        ("text\tq\na\t{'choices': ['x', 'y']}\nb\tx\n", [["x", "y"], ["x"]]),
        ('{"text": "a", "label": 1.1}\n{"text": "b", "label": 1.10}', [["1.1"], ["1.10"]]),
        ("__label__x a __comment__sure?\n__label__y b\n", [["x"], ["y"]]),
        ("StartDate,text,label\nStart Date,Why?,Team?\n2024,a,x\n2024,b,y\n", [["x"], ["y"]]),
        ("(internal) id,title,consensus,ana\n1,a,o,1\n0,b,o,-1\n", [["include"], ["exclude"]]),
    ],
)
def test_older_and_trimmed_exports_of_labelling_tools(save, text, labels):
    found = fewlabel.read(save(text, "a.txt"))
    assert (found.text.tolist(), found.labels.tolist()) == (["a", "b"], labels)


def test_class_numbers_of_hugging_face_get_their_names(tmp_path):
    features = {"label": {"_type": "List", "feature": {"names": ["x", "y"]}}}
    header = {"huggingface": json.dumps({"info": {"features": features}})}
    table = pa.table({"text": ["a", "b"], "label": [[1, 0], []]}, metadata=header)
    pq.write_table(table, tmp_path / "a.parquet")
    assert fewlabel.read(tmp_path / "a.parquet").labels.tolist() == [["y", "x"], []]


def test_an_old_workbook_shows_its_codes_as_excel_does(save):
    book = old_workbook([["My codes"], ["text", "label"], ["a", 1.1], ["b", 2.25]], "0.00")
    assert fewlabel.read(save(book, "a.xls")).labels.tolist() == [["1.10"], ["2.25"]]
    assert fewlabel.read(save("text\tlabel\na\tx\n", "text.xls")).labels.tolist() == [["x"]]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["81", "81.0", "81.00"], [["81"], ["81.0"], ["81.00"]]),
        (["1.0", "1.1"], [["1.0"], ["1.1"]]),
        (["0.0", "1", "1.0", "2.0"], [["0"], ["1"], ["1"], ["2"]]),
        (["[0 1 1]", "[0. 0. 0.]"], [["1", "2"], []]),
        (["1,0,0", "0,1,1"], [["0"], ["1", "2"]]),
        (["[0]", "[0, 1]"], [["0"], ["0", "1"]]),
        (["['a' 'b c']", "[]"], [["a", "b c"], []]),
        (["c('a', 'b')", "character(0)"], [["a", "b"], []]),
        (["{a,b}", "{a}"], [["a", "b"], ["a"]]),
        (["[unclear]", "b"], [["[unclear]"], ["b"]]),
        (["(a)", "(b)"], [["(a)"], ["(b)"]]),
        (["008", "008.0", "01.0"], [["008"], ["008.0"], ["01.0"]]),
        (["c(1, 3)", "2"], [["1", "3"], ["2"]]),
        (["[np.int64(0), np.int64(1)]", "array([1, 0], dtype=int8)"], [["1"], ["0"]]),
        (["[np.str_('a b')]", "[u'c']", "nan"], [["a b"], ["c"], None]),
        (["{'a': 1, 'b': 0}", "{'a': 0, 'b': 0}"], [["a"], []]),
        ([r"['caf\u00e9']", "[]"], [["café"], []]),
        (["a#b", "a", "b", "C#"], [["a", "b"], ["a"], ["b"], ["C#"]]),
        (["1,0", "0,0"], [["1"], ["0"]]),
    ],
)
def test_what_a_label_cell_means(save, cells, labels):
    text = "text\tlabel\n" + "".join(f"text {at}\t{cell}\n" for at, cell in enumerate(cells))
    assert fewlabel.read(save(text, "a.tsv")).labels.tolist() == labels


@pytest.mark.parametrize(
    "text",
    [
        "Record #1 of 2\nID: CN-1\nTI: Tea\nAB: Porters.\n\nRecord #2 of 2\nID: CN-2\nTI: Moss\n",
        "Title: Tea\nAuthor: Moor\nAbstract: Porters slept.\n",
        "1. Roofs. 2020;1:1.\n\nMoss on roofs.\n\nIt grew.\n\nDOI: 10.1000/1\nPMID: 1\n",
        "<html><body><table><tr><td>Tea</td></tr></table></body></html>",
        "- text: one\n  label: a\n- text: two\n  label: b\n",
        ".I 1\n.T\nTea\n.W\nPorters slept.\n",
        "TI- Tea\nAU- Moor\nAB- Porters slept.\n",
        "RECORD 1\nTITLE\n  Tea\nABSTRACT\n  Porters slept.\n",
        "1: Moor A. Tea and sleep.\nRoofs. 2020;1:1. PMID: 12.\n",
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_records_that_no_reader_knows_are_not_read_line_by_line(save, text, name):
    with pytest.raises(fewlabel.InputError, match="looks like tagged or structured records"):
        fewlabel.read(save(text, name))


@pytest.mark.parametrize(
    "text",
    [
        "CT of the chest is clear.\nMRI shows a cyst.\nCT shows gas.\nUS is fine.\nMRI is clear.\n",
        "Doctor: any pain?\nPatient: none.\nDoctor: any cough?\nPatient: a little.\n",
        "FINDINGS: clear lungs.\nFINDINGS: a nodule.\n",
        "[Effects of tea on sleep].\n[Moss on roofs].\n",
    ],
)
def test_texts_that_only_start_like_records_are_texts(save, text):
    assert fewlabel.read(save(text, "a.txt")).text.tolist() == text.splitlines()


def test_an_option_applies_to_every_file_or_is_refused(save):
    files = [save(f'text,label\n"{name},2\n', f"{name}.csv") for name in "ab"]
    rows = fewlabel.read(files, quoting="none", label_map={"2": "x"})
    assert (rows.text.tolist(), rows.labels.tolist()) == (['"a', '"b'], [["x"], ["x"]])
    with pytest.raises(fewlabel.InputError, match="--sheet does not apply"):
        fewlabel.read(files, sheet="first")
    with pytest.raises(fewlabel.InputError, match="--label-map does not go with it"):
        fewlabel.read(classes={"x": files[0]}, label_map={"2": "x"})


WORDS = st.lists(
    st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=6)
    | st.sampled_from(["ER  - ", "TY  - JOUR", "\nAB  - ", "%0", "@misc{"]),
    min_size=1,
    max_size=5,
).map(" ".join)


@settings(max_examples=60)
@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=3))
def test_ris_that_fewlabel_writes_reads_back_the_same(records):
    with tempfile.TemporaryDirectory() as folder:
        fields = [{"title": title, "abstract": abstract} for title, abstract in records]
        write_ris(fields, [["fewlabel_label: x"]] * len(fields), path := Path(folder, "a.ris"))
        rows = fewlabel.read(path)
    assert [text.split() for text in rows.text] == [" ".join(own).split() for own in records]
    assert rows.labels.tolist() == [["x"]] * len(records)
