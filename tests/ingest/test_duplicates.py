"""Which records are the same publication."""

import pytest

import fewlabel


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
