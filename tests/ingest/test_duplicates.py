"""Which records are the same publication."""

import pytest

import fewlabel
from fewlabel.ingest.duplicates.clusters import Duplicates, duplicate_sets, find_duplicates, fullest
from fewlabel.ingest.duplicates.identity import describe, record_key
from fewlabel.ingest.rows import Row


def test_records_are_duplicates_only_if_nothing_contradicts_it(save):
    title = "Highlights of this issue"
    rows = [
        "Naps,,10.1000/book,2020,Moor",
        "Moss,,10.1000/book,2020,Moor",
        f"{title},,,2019,Moor",
        f"{title},,,2020,Moor",
        f"{title},,,2020,Fell",
        f"{title.upper()},,10.1000/a,2019,A. Moor",
        f"{title},,10.1000/b,2019,Moor",
        "Naps.,,doi:10.1000/BOOK,2020,Moor",
    ]
    found = fewlabel.read(save("\n".join(["title,abstract,doi,year,authors", *rows])))
    assert found.duplicate_of.fillna("").tolist() == [*[""] * 5, "row-3", "", "10.1000/book"]


NAPS = "Nurses learned word lists before a short nap and recalled more on the following morning."
MOSS = "Moss covered slate roofs sooner than tiled ones wherever trees shaded them in summer."
LONG = "Afternoon naps and the recall of words in night nurses"


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (f"Preface,{NAPS},10.1000/b,,Moor A,", f"Preface,{MOSS},10.1000/b,,Fell B,", False),
        ("Chapter 1,,10.1000/b,,,", "Chapter 2,,10.1000/b,,,", False),
        ("Highlights of this issue,,,,Moor AB,", "Highlights of this issue,,,,Fell AB,", False),
        ("Highlights of this issue,,,,,J Sleep", "Highlights of this issue,,,,,J Paint", False),
        ("Highlights of this issue,,,,,J Paint", "Highlights of this issue,,,,,Painting", True),
        (
            "Anatomy of the upper limb,,10.1000/b,,,",
            "Anatomy of the lower limb,,10.1000/b,,,",
            False,
        ),
        (f"{LONG}: part I,,10.1000/b,,,", f"{LONG}: part II,,10.1000/b,,,", False),
        (f"{LONG} in paediatrics,,10.1000/b,,,", f"{LONG} in pediatrics,,10.1000/b,,,", True),
        (f"{LONG},{NAPS} {MOSS},,2020,Moor,", f"{LONG},… {NAPS[:52]} …,,2021,Moor A,", True),
        (f"{LONG},{NAPS},10.1000/a,,Moor,", f"{LONG},{MOSS},10.1000/a,,Moor,", True),
    ],
)
def test_what_tells_two_records_apart(save, first, second, same):
    found = fewlabel.read(save(f"title,abstract,doi,year,authors,journal\n{first}\n{second}"))
    assert found.duplicate_of.notna().tolist() == [False, same]


@pytest.mark.parametrize(("heading", "same"), [("Volume", False), ("Edition", True)])
def test_a_number_is_the_issue_only_beside_a_volume(save, heading, same):
    found = fewlabel.read(save(f"Title,{heading},Number,label\n{LONG},5,1,a\n{LONG},5,2,a\n"))
    assert found.duplicate_of.notna().tolist() == [False, same]


ARTICLE = {
    "title": "TNF-α and the recall of words after afternoon naps in night nurses",
    "authors": "Müller, Anna; Lund, Kari",
    "year": "2020",
    "journal": "Journal of Invented Sleep Research",
    "volume": "12",
    "issue": "3",
    "pages": "101-109",
}
TITLE = ARTICLE["title"]
NO_PLACE = {"volume": "", "issue": "", "pages": ""}


def rows(*records):
    texts = ("\n\n".join(filter(None, (r.get("title"), r.get("abstract")))) for r in records)
    return [Row(str(n), text, fields=records[n]) for n, text in enumerate(texts)]


def outcome(first, second):
    found = find_duplicates(rows(first, second))
    return "sure" if found.sure else found.doubtful[0].why if found.doubtful else "different"


@pytest.mark.parametrize("place", [{}, NO_PLACE])
@pytest.mark.parametrize(
    "changes",
    [
        {"title": TITLE.upper() + ". [Review] [41 refs]"},
        {"title": f"[{TITLE}]. [German]"},
        {"title": f"{TITLE}; [Erinnerung an Wörter nach dem Mittagsschlaf]"},
        {"title": "Erinnerung an Wörter nach dem Mittagsschlaf [" + TITLE + "]"},
        {"title": TITLE.replace("α", "alpha")},
        {"title": TITLE.replace("α", "?")},
        {"title": TITLE.replace("α", "<i>&#945;</i>")},
        {"title": TITLE.replace("afternoon", "afteroon").replace("the ", "")},
        {"title": TITLE.replace("naps", "npas")},
        {"title": f"Clinical practice. {TITLE}"},
        {"authors": "Mueller A, Lund K.", "journal": "J Invent Sleep Res"},
        {"authors": "", "year": "2019"},
    ],
)
def test_what_does_not_hide_a_copy(changes, place):
    copy = ARTICLE | changes | place
    assert outcome(ARTICLE, copy) == outcome(copy, ARTICLE) == "sure"


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"pages": "101-9", "issue": "4711"}, "sure"),
        ({"title": "Erinnerung an Wörter nach dem Mittagsschlaf"}, "sure"),
        ({"journal": "medRxiv", **NO_PLACE}, "a preprint and its article"),
        ({"journal": "Naps", "volume": "7", "pages": "S44"}, "same title, but another journal"),
        ({"title": TITLE.replace("nurses", "porters"), **NO_PLACE}, "similar titles"),
        ({"title": TITLE.replace("α", "β"), **NO_PLACE}, "similar titles"),
        ({"title": f"Erratum: {TITLE}", **NO_PLACE}, "different"),
        ({"title": f"{TITLE} (vol 12, pg 101, 2020)", "pages": "400"}, "different"),
        ({"title": f"{TITLE} - Reply", "authors": "Fell, B."}, "different"),
        ({"title": "Moss on slate roofs in summer", "pages": "101-101"}, "different"),
    ],
)
def test_pairs_are_sure_doubtful_or_different(changes, expected):
    assert outcome(ARTICLE, ARTICLE | changes) == expected


@pytest.mark.parametrize(
    "words", ["typical atypical", "Iran Iraq", "microbes macrobes", "2019 2020"]
)
def test_one_letter_may_make_another_study(words):
    first, second = (ARTICLE | NO_PLACE | {"title": f"{LONG}: {word}"} for word in words.split())
    assert outcome(first, second) != "sure"


def test_a_column_that_counts_the_rows_is_no_issue():
    titles = [LONG, NAPS, MOSS, TITLE, LONG]
    records = [{"title": t, "volume": "5", "number": str(n)} for n, t in enumerate(titles, 1)]
    assert [pair[:2] for pair in find_duplicates(rows(*records)).sure] == [(0, 4)]


def test_a_sparse_copy_does_not_join_two_publications():
    records = rows(ARTICLE | {"doi": "10.1000/a"}, ARTICLE | {"doi": "10.1000/b"}, {"title": TITLE})
    for new_from in (0, 2):
        found = find_duplicates(records, new_from)
        assert [pair[:2] for pair in found.sure] == [(0, 2)]
        assert len(found.doubtful) == (new_from == 0)


def test_only_pairs_with_a_new_row_are_given():
    records = rows(ARTICLE, ARTICLE, {"title": MOSS}, ARTICLE | {"title": TITLE.upper() + "."})
    assert [pair[:2] for pair in find_duplicates(records, 2).sure] == [(0, 3)]


def test_answers_are_duplicates_only_if_equal_and_not_short():
    texts = ["Fine", "Fine", NAPS, NAPS.upper(), NAPS.replace("short", "shart"), *[MOSS] * 2000]
    job = {"title": "Senior research associate"}
    found = find_duplicates([Row(str(n), text, fields=job) for n, text in enumerate(texts)])
    assert [pair[:2] for pair in found.sure] == [(2, 3), *((5, n) for n in range(6, 2005))]
    assert not found.doubtful


def test_sentences_of_one_abstract_are_no_duplicates():
    texts = [NAPS, MOSS, "It helped.", "It hurt.", NAPS]
    found = find_duplicates([Row(str(n), t, fields={"pmid": "7"}) for n, t in enumerate(texts)])
    assert ([pair[:2] for pair in found.sure], found.doubtful) == ([(0, 4)], [])


def test_rows_that_dropped_their_fields_still_match():
    records = rows(ARTICLE, ARTICLE | {"title": f"{TITLE}. [Review]"}, ARTICLE | {"year": "1990"})
    for row in records:
        (row.identifiers, row.traits), row.fields = describe(row.fields), None
    assert duplicate_sets([[row] for row in records]) == [[0, 1]]
    assert list(Duplicates([(records[:1], "first")]).of(rows(ARTICLE | NO_PLACE))) == ["first"]


def test_the_fullest_copy_has_the_abstract_and_then_the_longest_citation():
    bare = {"title": TITLE, "abstract": f"{NAPS} (c) 2020"}
    assert fullest(rows(ARTICLE, bare)) == 1
    assert fullest(rows(bare, ARTICLE | {"abstract": NAPS}, ARTICLE | {"abstract": NAPS})) == 1


def test_keys_are_those_that_released_versions_wrote_into_sheets(read):
    (row,) = read(f"title,abstract,doi,label\n{LONG} [Review],{NAPS},10.1000/A,x\n").rows
    assert record_key([row]) == "rb1ef9eefc4869e2e"
