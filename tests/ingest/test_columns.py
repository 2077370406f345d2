"""Naming and guessing columns."""

import pytest

from fewlabel.core.errors import InputError
from fewlabel.ingest.rows import Columns, Row

RIS = "TY  - JOUR\nTI  - Café\nAB  - Body\nER  - \n"


def test_title_and_abstract_are_joined_and_notes_are_left_out(read):
    reading = read("Abstract,notes,Title,PMID,Included\nBody,Seen twice,Head,9,1\n,,Only,8,0\n")
    assert reading.rows == [Row("9", "Head\n\nBody", ("1",)), Row("8", "Only", ("0",))]
    assert reading.columns == Columns(
        text=["Title", "Abstract"], label=["Included"], id="PMID", positive="1"
    )


def test_unfamiliar_columns_are_told_by_their_content(read):
    rows = "".join(f"A finding of some length {i},{'ab'[i % 2]},{2000 + i % 2}\n" for i in range(6))
    columns = read("befund,gruppe,year\n" + rows).columns
    assert (columns.text, columns.label) == (["befund"], ["gruppe"])


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("text,label,category", "'label', 'category'.*`label:` or --label"),
        ("text,label,label", r"'label', 'label \(3\)'"),
        ("text,abstract,label", "'text', 'abstract'.*`text:` or --text"),
        ("notes,year,label", "no column looks like the text"),
        ("text,year,authors", "no column looks like the label"),
    ],
)
def test_doubt_gets_a_question(read, header, message):
    with pytest.raises(InputError, match=message):
        read(f"{header}\nA remark that is long enough for prose,b,c\n")


def test_named_columns_match_in_any_case(read):
    assert read("My Text,x\nhello,a\n", text="my_text", label="X").columns.text == ["My Text"]


def test_a_missing_column_lists_the_others(read):
    with pytest.raises(InputError, match=r"no column 'site'.*--group to one of 'text', 'label'"):
        read("text,label\na,b\n", group="site")


def test_empty_texts_and_repeated_or_blank_ids_are_kept(read):
    rows = read("id,text,label\n1,,a\n1,x,b\n,y,b\n").rows
    assert [(row.id, row.text) for row in rows] == [("1", ""), ("1", "x"), ("row-3", "y")]


def test_splits_and_groups(read):
    content = "text,label,part,site\na,x,Train,s\nb,x,validation,\nc,x,val,s\nd,x, TEST,t\ne,,,t\n"
    rows = read(content, split="part", group="site").rows
    assert [row.split for row in rows] == ["train", "dev", "dev", "test", None]
    assert [row.group for row in rows] == ["s", None, "s", "t", "t"]
    with pytest.raises(InputError, match=r"line 2: 'site' holds 's'.*--split"):
        read(content, split="site")


def test_keywords_come_from_mesh_and_chemicals_unless_they_are_the_label(read):
    content = 'text,label,MeSH,chemicals\na,x,"Mice; Carcinoma, Basal",Urea\n'
    assert read(content).rows[0].keywords == ("Mice", "Carcinoma, Basal", "Urea")
    assert read(content, label="mesh").rows[0].keywords == ("Urea",)


def test_another_files_options_are_hints(stream):
    notes = []
    options = {"text": ["Heading", "Summary"], "id": "key", "document": "doc", "encoding": "cp1251"}
    assert stream(RIS, "pool.ris", notes, **options) == [Row("1", "Café\n\nBody")]
    assert any("whole documents" in note for note in notes)
    assert stream("id,text\n5,a;b\n", delimiter=";", label="topic") == [Row("5", "a;b")]


def test_hints_are_followed_where_they_fit(stream):
    rows = stream("doc,text,gist,label\nd,long,short,a\n", text="Gist", document="doc")
    assert rows == [Row("1", "short", document="d")]


def test_strict_options_must_fit(stream):
    with pytest.raises(InputError, match="no column 'Summary'"):
        stream(RIS, "pool.ris", strict=True, text="Summary")
