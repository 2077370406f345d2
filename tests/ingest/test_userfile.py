"""What holds for every file: real ones need no options, and bad ones raise only InputError."""

import gzip
import io
import tempfile
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from fewlabel.core.errors import InputError
from fewlabel.core.limits import MAX_TEXT_CHARACTERS
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source import InputFile
from fewlabel.ingest.userfile import read_labelled, stream_texts
from support.damage import damaged
from support.exports import EXPORTS, old_workbook


def valid_files():
    parquet, xlsx, book = io.BytesIO(), io.BytesIO(), Workbook()
    pq.write_table(pa.table({"text": ["one", "two"], "label": [["a"], ["b"]]}), parquet)
    book.active.append(["text", "label"])
    book.active.append(["one", "a"])
    book.save(xlsx)
    table = b'id,text,label\n1,"one, two",a\n2,three,b\n'
    return {
        "a.csv": table,
        "a.csv.gz": gzip.compress(table, mtime=0),
        "a.tsv": table.replace(b",", b"\t").decode().encode("utf-16"),
        "a.jsonl": b'{"text": "one", "label": ["a"]}\n{"text": "two", "label": 1}\n',
        "a.txt": b"__label__a one\n__label__b two\n",
        "a.ris": b"TY  - JOUR\nTI  - one\nLB  - a\nER  - \n",
        "a.nbib": b"PMID- 1\nTI  - one\n      two\nMH  - a\n",
        "a.xml": b"<S><PubmedArticle><M><PMID>1</PMID></M></PubmedArticle></S>",
        **{name: text.encode() for name, text in EXPORTS.items()},
        "a.xls": old_workbook([["text", "label"], ["one", 1.1]]),
        "a.parquet": parquet.getvalue(),
        "a.xlsx": xlsx.getvalue(),
    }


VALID = valid_files()


@pytest.mark.parametrize("name", VALID)
@settings(max_examples=40)
@given(data=st.data())
def test_only_input_error_escapes(name, data):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, data.draw(st.sampled_from([name, "a.txt"])))
        path.write_bytes(data.draw(damaged(VALID[name])))
        with suppress(InputError):
            read_labelled(InputFile(path, Columns()))
        with suppress(InputError):
            for row in stream_texts(InputFile(path, Columns())):
                (row.id + row.text).encode()


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "a.csv", "no records"),
        (b"text,label\n", "a.csv", "no records"),
        (VALID["a.csv.gz"][:-9], "a.csv.gz", "cut short"),
        (b"\xd0\xcf\x11\xe0", "a.xls", r"Save it as \.xlsx"),
        (VALID["a.csv"], "a.xlsx", r"not an \.xlsx workbook"),
        (VALID["a.csv"], "a.parquet", "not Parquet"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(read, content, name, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(content, name)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: cannot be read"):
        read_labelled(InputFile(tmp_path / "gone.csv", Columns()))


def test_an_overlong_text_is_refused(read):
    with pytest.raises(InputError, match="line 2: the text has 5,000,001 characters"):
        read(f"text,label\n{'a' * (MAX_TEXT_CHARACTERS + 1)},b\n")


@pytest.mark.parametrize(
    ("name", "count", "included"),
    [("Bannach-Brown_2019.csv", 1993, 280), ("Kitchenham_2010.csv", 1704, 45)],
)
def test_real_screening_files(mirror, name, count, included):
    reading = read_labelled(InputFile(mirror / name, Columns()))
    assert reading.columns == Columns(
        text=["title", "abstract"], label=["label_included"], id="record_id", positive="1"
    )
    assert len(reading.rows) == count
    assert sum(row.labels == ("1",) for row in reading.rows) == included


def test_real_unlabelled_abstracts(mirror):
    assert (
        sum(1 for _ in stream_texts(InputFile(mirror / "pubmed-unlabelled.jsonl.gz", Columns())))
        == 5401
    )
