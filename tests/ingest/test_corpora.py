import bz2
import io
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewlabel.core.errors import InputError
from fewlabel.ingest.corpora import archive
from fewlabel.ingest.corpora.newsgroups import Newsgroups
from fewlabel.ingest.corpora.pubmed_rct import PubmedRct
from fewlabel.ingest.dataset import pool
from fewlabel.ingest.dataset.clinical import Cleaning
from fewlabel.ingest.rows import Columns, Row
from support.stages import Prepared, corpus_of, study


@pytest.mark.parametrize(
    ("name", "documents", "sentences"),
    [("hallmarks", 1580, 14919), ("hallmarks-blurb", 1852, 17464), ("nicta", 1000, None)],
)
def test_public_corpora_have_their_known_sizes(name, documents, sentences, mirror, tmp_path):
    config = study("benchmarks")
    config["datasets"][name]["unlabelled"] = []
    corpus = Prepared(config, tmp_path, name).corpus
    assert len(corpus) == documents
    assert sentences in (None, corpus.size("sentence"))


@pytest.mark.parametrize(
    ("name", "documents", "sentences"),
    [("by-sentence", 14919, 14919), ("marked", 1580, 4443), ("marked-by-sentence", 4443, 4443)],
)
def test_the_other_readings_of_the_hallmarks(name, documents, sentences, mirror, tmp_path):
    config = study("baker2016")
    config["datasets"][f"hallmarks-{name}"]["unlabelled"] = []
    corpus = Prepared(config, tmp_path, f"hallmarks-{name}").corpus
    assert (len(corpus), corpus.size("sentence")) == (documents, sentences)


def test_a_bad_line_of_pubmed_rct_is_named(save):
    with pytest.raises(InputError, match="line 3"):
        PubmedRct().read([save("###1\nAIM\tOne.\nno tab\n")], Columns())


def tar_of(name, content):
    buffer, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(content)
    with tarfile.open(fileobj=buffer, mode="w:gz") as file:
        file.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({}, "From: Quoted Body Signature"),
        ({"remove": ("headers",)}, "Quoted Body Signature"),
        ({"remove": ("footers", "headers")}, "Quoted Body"),
        ({"stripped": True}, "Body"),
    ],
)
def test_parts_of_a_post_are_removed_as_asked(options, kept, save):
    post = b"From: a\n\n> Quoted\nBody\n--\nSignature\n"
    path = save(tar_of("20news-bydate-train/sci.med/1", post), "posts.tgz")
    (row,) = Newsgroups(**options).read([path], Columns()).rows
    assert [word for word in row.text.split() if word[0].isupper()] == kept.split()


EXTRACTED = b'<doc id="7" title="Heart">\nThe heart is a muscle.\n</doc>\n'
DUMP = b"""<mediawiki xmlns="urn:test"><page><ns>0</ns><id>7</id><revision>
<text>The '''heart''' is a [[muscle tissue|muscle]].{{cite}}</text></revision></page>
<page><ns>0</ns><id>8</id><redirect/></page><page><ns>1</ns><id>9</id></page></mediawiki>"""


@pytest.mark.parametrize(
    "content", [EXTRACTED, tar_of("../AA/wiki_00", EXTRACTED), bz2.compress(DUMP)]
)
def test_wikipedia_is_streamed_and_nothing_is_unpacked(content, save, tmp_path):
    path = save(content, "inner/wiki")
    assert list(pool.stream_documents(path, Columns(), [])) == [
        [Row("7", "The heart is a muscle.")]
    ]
    assert [own for own in tmp_path.rglob("*") if own.is_file()] == [path]


def test_an_archive_past_the_limit_is_refused(save, monkeypatch):
    monkeypatch.setattr(archive, "MAX_MEMBER_BYTES", 10)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        list(archive.members(save(tar_of("wiki_00", EXTRACTED), "a.tgz"), "wiki_00"))


def test_a_large_pool_is_sampled_evenly_down_to_the_cap():
    sample = pool.sample(([Row(str(at), "two words")] for at in range(10_000)), 1000, seed=0)
    kept = [int(rows[0].id) for rows in sample.documents]
    assert (sample.offered, sample.words, kept) == (10_000, 1000, sorted(kept))
    assert sum(kept) / len(kept) == pytest.approx(5000, abs=400)


def test_clinical_text_keeps_chosen_sections_and_is_scrubbed():
    text = (
        "HISTORY: cough.\nFINDINGS: A 54-year-old woman, seen by Dr. Roe on 3/4/2019.\nPLAN: none."
    )
    found = Cleaning(sections=("findings",), scrub=True).transform(text)
    assert found == "A [AGE] [GENDER], seen by [NAME] on [DATE]."


@given(st.lists(st.text(), min_size=1, max_size=3))
def test_tokens_lose_nothing_but_white_space(texts):
    corpus = corpus_of(*texts)
    bounds = corpus.bounds("document")
    for text, first, end in zip(texts, bounds, bounds[1:], strict=False):
        tokens = [text[start:stop] for start, stop in corpus.spans[first:end]]
        assert tokens == [corpus.words.spellings[at] for at in corpus.tokens[first:end]]
        assert "".join("".join(tokens).split()) == "".join(text.split())


def test_sentences_end_at_stops_but_not_at_abbreviations():
    sentences = ["Dr. Roe gave 2.5 mg, e.g. daily (Fig. 2).", "Did it work?", "It did."]
    assert corpus_of(" ".join(sentences)).row_texts("sentence") == sentences
