"""A small file that unpacks to more than a limit is refused before it fills the memory."""

import gzip
import io
import sys
import zipfile

import openpyxl
import pytest

from support.commands import run

MB = 1 << 20
# The start of a file, and what then goes on for 300 MB.
ENDLESS = {
    "a.ris.gz": (b"TY  - JOUR\nAB  - ", b"a\n"),
    "a.nbib.gz": (b"PMID- 1\nTI  - a\n", b"AU  - Moor, A.\n\n"),
    "a.ciw.gz": (b"FN Web of Science\nVR 1.0\nPT J\n", b"   and on it goes\n"),
    "a.bib.gz": (b"@misc{k, title={", b"and on it goes\n"),
    "a.json.gz": (b'[{"text": "', b"a"),
    "a.xml.gz": (b"<PubmedArticleSet><PubmedArticle>", b"<a/>"),
    "a.csv.gz": (b'text,label\n"', b"and on it goes\n"),
    "rows.csv.gz": (b"text,label\n", b"and on it goes,b\n"),
    "blank.txt.gz": (b"a\n", b"        \n"),
}
_CAPPED = """
import resource, sys, fewlabel
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
for path in sys.argv[1:]:
    try:
        print(len(fewlabel.read(path)))
    except fewlabel.InputError as error:
        print(error)
"""


def write_endless(folder):
    for name, (start, piece) in ENDLESS.items():
        member = gzip.compress(piece * (MB // len(piece)))
        (folder / name).write_bytes(gzip.compress(start) + 300 * member)
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["text", "label"])
    book.save(file)
    with (
        zipfile.ZipFile(file) as small,
        zipfile.ZipFile(folder / "a.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as large,
    ):
        for name in small.namelist():
            large.writestr(name, small.read(name).replace(b">text<", b">" + b"a" * 50 * MB + b"<"))
    return [folder / name for name in (*ENDLESS, "a.xlsx")]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_each_format_refuses_what_is_past_a_limit_within_2_gb(tmp_path):
    files = write_endless(tmp_path)
    lines = run(sys.executable, "-c", _CAPPED, *files).splitlines()
    assert [line.startswith(str(file)) for line, file in zip(lines, files, strict=True)] == [
        True
    ] * len(files)
    assert [line for line in lines if "limit" not in line and "far longer" not in line] == []
