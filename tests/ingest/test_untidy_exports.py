"""Exports with markup, fields out of place, nested answers, or a title under a rare heading."""

import json

import pytest

import fewlabel

TEA, MOSS = "TY  - JOUR\nTI  - Tea\nER  - \n", "TY  - JOUR\nTI  - Moss\nER  - \n"


@pytest.mark.parametrize(
    "after",
    ["AB  - Hot,\n2 cups\n", "\nAB  - Hot, 2 cups\n\n", "N2  - Hot, 2 cups\nKW  - a\nER  - \n"],
)
def test_an_abstract_after_er_belongs_to_the_record_before(save, after):
    found = fewlabel.read(save(TEA + after + MOSS + after, "a.ris"))
    assert found.text.tolist() == ["Tea\n\nHot, 2 cups", "Moss\n\nHot, 2 cups"]


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("CO<sub>2</sub> &amp; <I>tea</I>", "CO2 & tea"),
        ("<jats:title>Aim</jats:title><jats:p id='a'>Tea</jats:p>", "Aim Tea"),
        ("&lt;i&gt;Tea&lt;/i&gt; &#x3b1; &amp;amp; &nosuch;", "Tea α & &nosuch;"),
        ("p<0.05 if a<b and c>d in R&D", "p<0.05 if a<b and c>d in R&D"),
    ],
)
def test_markup_leaves_abstracts_but_neither_fields_nor_other_texts(save, written, plain):
    found = fewlabel.read(save(f"title,abstract\nT,{written}\n"))
    assert (found.text[0], found.abstract[0]) == (f"T\n\n{plain}", written)
    assert fewlabel.read(save(f"id,text\n1,{written}\n")).text[0] == written


def test_openalex_json_has_its_abstract_and_authors(save):
    work = {
        "title": "Tea",
        "display_name": "Tea",
        "publication_year": 2019,
        "authorships": [{"author": {"display_name": "Kari Lund"}}],
        "abstract_inverted_index": {"tea": [1, 3], "Hot": [0], "is": [2]},
    }
    found = fewlabel.read(save(json.dumps(work), "a.jsonl"))
    assert (found.text[0], found.authors[0]) == ("Tea\n\nHot tea is tea", ["Kari Lund"])


def test_a_title_under_another_heading_is_read_or_mentioned(save, read):
    rows = "".join(f"The {n}th cup of tea on a cold day,Hot,x\n" for n in range(4))
    assert read(f"Study Title,abstract,label\n{rows}").columns.text == ["Study Title", "abstract"]
    assert "If 'Titel' is the title" in read(f"Titel,abstract,label\n{rows}").notes[0]


ANSWERS = [
    [("a", "submitted"), ("a", "submitted")],
    [("a", "submitted"), ("b", "submitted")],
    [("a", "draft"), ("b", "submitted")],
    [(["a", "b"], "submitted")],
    [],
]


def nested(answers):
    given = [{"value": value, "user_id": "u", "status": state} for value, state in answers]
    return {
        "fields": {"text": "Tea"},
        "suggestions": {"topic": {"value": "c"}},
        "responses": {"topic": given} if given else {},
    }


def flat(answers):
    return {
        "text": "Tea",
        "status": "completed",
        "_server_id": "s",
        "topic.responses": [value for value, _ in answers],
        "topic.responses.status": [state for _, state in answers],
        "topic.suggestion": "c",
    }


@pytest.mark.parametrize("options", [{}, {"text": "text", "label": "topic"}])
@pytest.mark.parametrize("shape", [nested, flat])
def test_argilla_gives_the_responses_that_people_agree_on(save, shape, options):
    found = fewlabel.read(save(json.dumps(list(map(shape, ANSWERS))), "a.json"), **options)
    assert found.labels.tolist() == [["a"], None, ["b"], ["a", "b"], None]
    assert set(found.text) == {"Tea"}


@pytest.mark.parametrize("shape", [nested, flat])
def test_argillas_suggestions_are_never_labels(save, shape):
    assert fewlabel.read(save(json.dumps([shape([])] * 6), "a.json")).labels.tolist() == [None] * 6
