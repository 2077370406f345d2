"""Whatever is wrong with a corpus, a concept source, word vectors or a file that comes back, the
user gets an `InputError`. `test_userfile.py` shows the same of users' own tables."""

import json
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewlabel import Project
from fewlabel.core import registry
from fewlabel.core.errors import InputError
from fewlabel.core.fitting import FitContext
from fewlabel.ingest.dataset.pool import stream_documents
from fewlabel.ingest.rows import Columns
from fewlabel.text.annotate.lexicon import Lexicon
from fewlabel.text.annotate.metamap import MetaMapTypes
from fewlabel.text.annotate.umls import UmlsTypes
from fewlabel.text.vectors.pretrained import PretrainedVectors
from support.damage import damaged
from support.stages import corpus_of


def corpus(name, archived=True):
    def read(files):
        paths = list(files.values())
        if archived:
            with tarfile.open(path := paths[0].with_name("archive.tar"), "w") as archive:
                for member, file in files.items():
                    archive.add(file, member)
            paths = [path]
        registry.resolve(registry.READERS[name])().read(paths, Columns())

    return read


def concepts(source):
    def read(files):
        folder = next(iter(files.values())).parent
        FitContext(None, files | {".": folder}).fitted(source).annotate(corpus_of("a cold heart"))

    return read


def vectors(files):
    FitContext(None, files).fitted(PretrainedVectors(path=next(iter(files))))


def pool(files):
    list(stream_documents(files["pool"], Columns(), []))


def returned(files):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "data.csv")).write_text("id,text\nk1,one\nk2,two\n")
        with Project.create(folder, path, criteria="", encoder=False) as project:
            project.import_labels(*files.values())


ENTITY = {"docid": "a.txt", "start": 2, "length": 4}
ENTITY |= {"evlist": [{"conceptinfo": {"semantictypes": ["dsyn"]}}]}
METAMAP = concepts(MetaMapTypes(path="."))
CASES = {
    "hallmarks": (corpus("hallmarks"), {"text/1.txt": b"A.\nB.", "labels/1.txt": b"< a--b < "}),
    "newsgroups": (corpus("newsgroups"), {"20news-bydate-train/a/1": b"From: a\n\nText"}),
    "imdb": (corpus("imdb"), {"train/pos/1_9.txt": b"Good.<br />Yes."}),
    "openi": (
        corpus("openi"),
        {
            "1.xml": b'<r><AbstractText Label="FINDINGS">Clear.</AbstractText>'
            b"<MeSH><major>normal</major></MeSH></r>"
        },
    ),
    "pubmed-rct": (corpus("pubmed-rct", archived=False), {"a.txt": b"###1\nAIM\tWhy.\n"}),
    "extracted": (pool, {"pool": b'<doc id="1">\nText\n</doc>\n'}),
    "dump": (
        pool,
        {
            "pool": b"<mediawiki><page><ns>0</ns><id>1</id><revision><text>A</text></revision>"
            b"</page></mediawiki>"
        },
    ),
    "pubtator": (pool, {"pool": b"1|t|Title\n1|a|Text\n1\t0\t5\tTitle\tT1\tC1\n"}),
    "lexicon": (concepts(Lexicon(path="a")), {"a": b'term,concept,n\n"cold heart",x,2\n'}),
    "typed lexicon": (
        concepts(Lexicon(path="a", type_names="b")),
        {"a": b"heart\tT1\t3\n", "b": b"bpoc|T1|Body Part\n"},
    ),
    "umls": (
        concepts(UmlsTypes(mrconso="a", mrsty="b")),
        {"a": b"C1|ENG||||||||||MSH|||Heart|0|N||\n", "b": b"C1|T1|B2|Body Part|AT1||\n"},
    ),
    "mmi": (METAMAP, {"a.txt": b"a cold heart", "a.mmi": b"a|MMI|5|Cold|C1|[dsyn]|x|TX|2/4|\n"}),
    "json": (METAMAP, {"a.txt": b"a cold heart", "a.json": json.dumps([ENTITY]).encode()}),
    "glove": (vectors, {"a.txt": b"heart 1 2\nlung 3 4\n"}),
    "word2vec": (vectors, {"a.bin": b"2 2\nheart \0\0\x80?\0\0\0@\nlung \0\0@@\0\0\x80@"}),
    "audit": (
        returned,
        {
            "a.csv": b"fewlabel_label,fewlabel_draw,fewlabel_pool,fewlabel_found,id,text\n"
            b"yes,1,50,3,k1,one\nno,2,50,3,k2,two\n"
        },
    ),
}


def saved(folder, contents):
    files = {name: Path(folder, name.replace("/", "-")) for name in contents}
    for name, content in contents.items():
        files[name].write_bytes(content)
    return files


@pytest.mark.parametrize("name", CASES)
@settings(max_examples=60)
@given(data=st.data())
def test_only_input_error_escapes(name, data):
    read, contents = CASES[name]
    victim = data.draw(st.sampled_from(list(contents)))
    with tempfile.TemporaryDirectory() as folder:
        read(saved(folder, contents))
        with suppress(InputError):
            read(saved(folder, contents | {victim: data.draw(damaged(contents[victim]))}))
