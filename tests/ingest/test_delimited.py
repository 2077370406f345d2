"""CSV and TSV as people save them."""

import gzip

import pytest

from fewlabel.core.errors import InputError
from fewlabel.ingest.rows import Row

CLEAN = 'id,text,label\n007,"Café, au lait",NA\n008,"Two\nlines",None\n009,"A ""word""",NA\n'
ROWS = [
    Row("007", "Café, au lait", ("NA",)),
    Row("008", "Two\nlines", ("None",)),
    Row("009", 'A "word"', ("NA",)),
]


def delimited_by(delimiter):
    return CLEAN.replace(",", delimiter).replace(f"é{delimiter}", "é,")


SAVED_FORMS = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons": delimited_by(";"),
    "tabs": delimited_by("\t"),
    "bars": delimited_by("|"),
    "spaces after commas": delimited_by(", "),
    "excel's hint": "sep=;\n" + delimited_by(";"),
    "title": "Screening, round 2\n\n" + CLEAN,
    "padded title": "Screening,,\nDate,2024,\n,,\n" + CLEAN,
    "empty rows": CLEAN.replace("NA\n", "NA\n\n,,\n"),
    "headings": CLEAN.replace("id,text,label", " ID ,TEXT, Label"),
    "repeated header": CLEAN.replace("008", "\ufeffid,text,label\n008"),
    "totals": CLEAN + "Total,,3\n",
    "markdown fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("content", SAVED_FORMS.values(), ids=SAVED_FORMS)
def test_saved_forms_read_as_the_clean_file(read, content):
    assert read(content).rows == ROWS


def test_excels_unicode_text_is_a_table(read):
    assert read(delimited_by("\t").encode("utf-16"), "data.txt").rows == ROWS


def test_another_legacy_encoding_is_asked_for(read):
    content = "text,label\nПривет мир,да\n".encode("cp1251")
    with pytest.raises(InputError, match=r"line 2: .*`encoding:` or --encoding"):
        read(content)
    assert read(content, encoding="cp1251").rows == [Row("1", "Привет мир", ("да",))]


def test_damaged_utf8_is_not_taken_for_windows_1252(read):
    with pytest.raises(InputError, match="line 3"):
        read("text,label\nCafé naïve,a\n".encode() + b"cut \xc3,b\n")


@pytest.mark.parametrize("options", [{"encoding": "hex"}, {"encoding": "?"}, {"delimiter": ",,"}])
def test_a_bad_option_is_named(read, options):
    with pytest.raises(InputError, match=f"--{next(iter(options))}"):
        read(CLEAN, **options)


@pytest.mark.parametrize(
    "rows",
    [
        '1,"never closed,a\n2,next,b\n',
        '1,"never closed,a\n2,"next, quoted",b\n',
        '1,"closed by chance,a\n2,between,b\n3,a disk of 5",a\n',
    ],
)
def test_broken_quoting_is_refused_where_it_starts(read, rows):
    with pytest.raises(InputError, match=r"data\.csv, line 2: .*--quoting"):
        read("id,text,label\n" + rows)


def test_the_quoting_option_settles_it(read):
    content = 'id,text,label\n1,"one,a\n2,two",b\n'
    assert [row.text for row in read(content, quoting="none").rows] == ['"one', 'two"']
    assert [row.text for row in read(content, quoting="standard").rows] == ["one,a\n2,two"]


def test_a_tsv_need_not_quote(read):
    reading = read('text\tlabel\n"No" he said\ta\n"Open\tb\n', "data.tsv")
    assert [row.text for row in reading.rows] == ['"No" he said', '"Open']


def test_a_letter_in_a_cell_is_not_taken_for_rows(read):
    assert read('text,label\n"Dear Jo,\nthanks",a\n').rows[0].text == "Dear Jo,\nthanks"


def test_an_unquoted_delimiter_is_refused(read):
    with pytest.raises(InputError, match="line 3: there are more cells"):
        read("text,label\nfine,a\nnot, fine,b\n")


def test_a_short_row_is_kept_and_noted(read):
    reading = read("text,label\none,a\ntwo\n")
    assert reading.rows[1] == Row("2", "two")
    assert "line 3" in reading.notes[0]


def test_one_column_keeps_commas_and_empty_texts(stream):
    rows = stream('text\nred, green\n\n""\nblue, grey\n')
    assert [row.text for row in rows] == ["red, green", "", "blue, grey"]


@pytest.mark.parametrize("label", ["spam", "include"])
def test_a_file_without_a_header_loses_no_row(read, label):
    lines = [f"{[label, 'other'][i % 2]}\tThis is the text of row {i}\n" for i in range(6)]
    reading = read("".join(lines), "data.tsv")
    assert len(reading.rows) == 6
    assert reading.rows[0] == Row("1", "This is the text of row 0", (label,))
