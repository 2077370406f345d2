"""JSON Lines, Parquet, fastText, plain text and folders."""

import gzip
import io
import json
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fewlabel.core.errors import InputError
from fewlabel.ingest.rows import Columns, Row
from fewlabel.ingest.source import InputFile
from fewlabel.ingest.userfile import read_labelled, stream_texts

RECORDS = [
    {"id": 1, "text": "один", "labels": None},
    {"id": 2, "text": "two", "labels": ["a;b", "c"]},
    {"id": 3, "text": None, "labels": []},
]
ROWS = [Row("1", "один"), Row("2", "two", ("a;b", "c")), Row("3", "", ())]


def parquet(records):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records), file)
    return file.getvalue()


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


FILES = {
    "data.jsonl": jsonl(RECORDS),
    "data.txt": jsonl(RECORDS),
    "data.json": json.dumps(RECORDS, indent=2).encode(),
    "data.parquet": parquet(RECORDS),
    "data": parquet(RECORDS),
}


@pytest.mark.parametrize("name", FILES)
def test_typed_records_plain_and_gzipped(read, name):
    assert read(FILES[name], name).rows == ROWS
    assert read(gzip.compress(FILES[name]), f"{name}.gz").rows == ROWS


def test_a_json_key_may_first_appear_late(stream):
    records = [{"title": "Head"}] * 500 + [{"title": "Head", "abstract": "Body"}]
    assert stream(jsonl(records), "data.jsonl")[-1].text == "Head\n\nBody"


def test_nested_json_and_half_a_character(stream):
    rows = stream(jsonl([{"text": "cut \ud83d", "meta": {"n": 4}}]), "data.jsonl", id="meta.n")
    assert rows == [Row("4", "cut \ufffd")]


@pytest.mark.parametrize("line", [b'{"text": "cut\n', b"[1]\n", b'{"a":' * 5000])
def test_bad_json_names_its_line(read, line):
    with pytest.raises(InputError, match=r"data\.jsonl, line 4"):
        read(jsonl(RECORDS) + line, "data.jsonl")


def test_fasttext(read):
    reading = read("__label__a __label__b One, two\n\nthree __label__a\nfour\n", "data.train")
    assert reading.rows == [
        Row("1", "One, two", ("a", "b")),
        Row("2", "three", ("a",)),
        Row("3", "four"),
    ]


def test_plain_text_has_a_row_for_each_line(stream):
    rows = stream('One, two\n\n"Three, four\n\n', "data.txt")
    assert rows == [Row("1", "One, two"), Row("2", ""), Row("3", '"Three, four')]


def test_a_folder_for_each_class(save, tmp_path):
    save("Café\r\nau lait".encode("cp1252"), "drink/1.txt")
    save(gzip.compress(b"Bread"), "food/2.txt.gz")
    save("Loose", "loose.txt")
    save("%PDF-", "food/paper.pdf")
    save("", "food/.DS_Store")
    reading = read_labelled(InputFile(tmp_path, Columns()))
    assert reading.rows == [
        Row("drink/1.txt", "Café\nau lait", ("drink",)),
        Row("food/2.txt.gz", "Bread", ("food",)),
        Row("loose.txt", "Loose"),
    ]
    assert "food/paper.pdf" in reading.notes[-1]


def test_class_folders_within_split_folders(save, tmp_path):
    save("One", "test/a/1.txt")
    save("Two", "train/b/1.txt")
    rows = read_labelled(InputFile(tmp_path, Columns(split="split"))).rows
    assert [(row.split, row.labels) for row in rows] == [("test", ("a",)), ("train", ("b",))]


@pytest.mark.parametrize(
    ("name", "start", "record", "end"),
    [
        ("data.csv", "text\n", "TEXT\n", ""),
        ("data.jsonl", "", '{"text": "TEXT"}\n', ""),
        ("data.txt", "", "TEXT\n", ""),
        ("data.ris", "", "TY  - JOUR\nAB  - TEXT\nER  - \n", ""),
        ("data.nbib", "", "PMID- 1\nAB  - TEXT\n\n", ""),
        ("data.xml", "<Set>", "<PubmedArticle><A>TEXT</A></PubmedArticle>", "</Set>"),
    ],
)
def test_streaming_does_not_hold_the_file(save, name, start, record, end):
    path = save(start + record.replace("TEXT", "some words " * 400) * 3000 + end, name)
    tracemalloc.start()
    try:
        assert sum(1 for _ in stream_texts(InputFile(path, Columns()))) == 3000
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 2
