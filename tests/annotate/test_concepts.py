import json

import pytest

from fewlabel.core.errors import InputError
from fewlabel.core.fitting import FitContext
from fewlabel.text.annotate.lexicon import Lexicon
from fewlabel.text.annotate.metamap import MetaMapTypes, read_mentions
from fewlabel.text.annotate.metamap_texts import export_texts
from fewlabel.text.annotate.umls import UmlsTypes
from fewlabel.text.annotate.wordnet import WordNetCategories
from fewlabel.text.vectors.pretrained import PretrainedVectors
from support.stages import corpus_of


def fitted(part, **paths):
    return FitContext(None, paths).fitted(part)


def concepts(source, text):
    return [source.names()[at] for at in source.annotate(corpus_of(text))]


@pytest.mark.parametrize(
    "content",
    [
        b"heart\torgan\nheart attack\tevent\n",
        b'term,concept\r\nHeart,organ\r\n\r\n"heart attack",event',
        b'"concept"\t"term"\n"organ"\t"heart"\n"event"\t"heart attack"\n',
        b'heart\torgan\n"heart\tattack"\tevent\n',
        "heart;organ\nheart attack;event\n".encode("utf-16"),
    ],
)
def test_a_lexicon_matches_the_longest_phrase_first(content, tmp_path):
    (tmp_path / "terms").write_bytes(content)
    source = fitted(Lexicon(path="terms"), terms=tmp_path / "terms")
    assert concepts(source, "A Heart attack, a heart") == [
        "none",
        "event",
        "event",
        "none",
        "none",
        "organ",
    ]


def test_a_term_without_a_concept_is_refused_with_its_line(tmp_path):
    (tmp_path / "terms").write_text("heart\torgan\nlung\n")
    with pytest.raises(InputError, match="line 2"):
        fitted(Lexicon(path="terms"), terms=tmp_path / "terms")


def test_umls_keeps_english_unsuppressed_strings(tmp_path):
    strings = [("ENG", "Lung cancer", "N"), ("GER", "Lunge", "N"), ("ENG", "tumour", "O")]
    lines = [
        f"C1|{language}||||||||||MSH|||{text}|0|{flag}||\n" for language, text, flag in strings
    ]
    (tmp_path / "conso").write_text("".join(lines))
    (tmp_path / "sty").write_text("C1|T191|B2|Neoplastic Process|AT1||\n")
    source = fitted(UmlsTypes(mrconso="a", mrsty="b"), a=tmp_path / "conso", b=tmp_path / "sty")
    assert concepts(source, "lung cancer Lunge tumour") == [
        *["Neoplastic Process"] * 2,
        "none",
        "none",
    ]


@pytest.mark.parametrize("suffix", ["mmi", "json"])
def test_metamaps_offsets_in_exported_texts_map_back_to_tokens(suffix, tmp_path):
    text = "Naïve 😀 case:\na cold room, and a cold."
    export_texts(["one"], [text], tmp_path / "index.csv")
    (exported,) = tmp_path.glob("*.txt")
    start = exported.read_text("ascii").rindex("cold")
    entity = {"docid": exported.name, "start": start, "length": 4}
    outputs = {
        "mmi": f'00000000|MMI|5|Cold|C1|[dsyn]|["Cold"-tx-1-"cold"-noun-0]|TX|{start}/4|\n',
        "json": json.dumps([entity | {"evlist": [{"conceptinfo": {"semantictypes": ["dsyn"]}}]}]),
    }
    exported.with_suffix(f".{suffix}").write_text(outputs[suffix])
    source = fitted(MetaMapTypes(path="folder"), folder=tmp_path)
    assert concepts(source, text) == [*["none"] * 10, "dsyn", "none"]
    assert concepts(source, "another cold") == ["none", "dsyn"]


def test_real_mmi_and_json_of_one_text_agree(mirror):
    samples = mirror.parent / "formats" / "metamap"
    if not samples.is_dir():
        pytest.skip("the mirror has no MetaMap samples beside it")
    mmi, listed = (
        {(own.start, own.end) for own in read_mentions(samples / f"209784.{suffix}")}
        for suffix in ("mmi", "json")
    )
    assert len(mmi) > 20
    assert mmi == listed


def test_wordnet_disambiguates_by_the_document(mirror):
    source = fitted(WordNetCategories(path="zip"), zip=mirror / "wordnet.zip")
    assert concepts(source, "mice")[0] == "noun.animal"  # no context: the first sense
    assert concepts(source, "bass")[0] == "noun.attribute"
    assert concepts(source, "bass and the singer")[0] == "noun.person"  # a hypernym of that sense
    assert concepts(source, "bass and the singer, a smallmouth, a largemouth")[0] == "noun.person"
    assert concepts(source, "bass singer percoid percoid")[0] == "noun.animal"
    assert concepts(source, "the zzqx") == ["none", "none"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", b"Heart 1 2\nlung 3 4\n"),
        ("word2vec.txt", b"2 2\nheart 1 2\nlung 3 4\n"),
        ("word2vec.bin", b"2 2\nheart \0\0\x80?\0\0\0@\nlung \0\0@@\0\0\x80@"),
    ],
)
def test_word_vector_files(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    vectors = fitted(PretrainedVectors(path="file"), file=tmp_path / name)
    assert (vectors.index_.words, vectors.matrix_.tolist()) == (["heart", "lung"], [[1, 2], [3, 4]])
