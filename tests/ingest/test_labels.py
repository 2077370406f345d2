"""From cells to classes."""

import pytest

from fewlabel.core.errors import InputError
from fewlabel.core.limits import MAX_LABELS


def table(cells, heading="label"):
    return f"text,{heading}\n" + "".join(f"some text,{cell}\n" for cell in cells)


def labels(reading):
    return [row.labels for row in reading.rows]


def test_spellings_become_the_commonest(read):
    reading = read(table([" heart  disease", "Heart disease", "Heart disease ", "ＨEART disease."]))
    assert labels(reading) == [("Heart disease",)] * 4
    assert reading.notes


def test_several_labels_in_a_cell(read):
    reading = read(table(["a; b", "b|a|A", "\"['a', 'c']\"", "[]", " "]))
    assert labels(reading) == [("a", "b"), ("b", "a"), ("a", "c"), (), None]


def test_one_column_of_yes_and_no_is_two_classes(read):
    reading = read(table(["1", "1.0", "yes", "TRUE", "1.00E+00", "0", "0.0", "No", "false"]))
    assert labels(reading) == [("1",)] * 5 + [("0",)] * 4
    assert reading.columns.positive == "1"


def test_several_columns_of_yes_and_no(read):
    content = table(["1,0", "yes,TRUE", "0,0.0", ",", "x,"], "a,b")
    assert labels(read(content, label=["a", "b"])) == [("a",), ("a", "b"), (), None, ("a",)]
    with pytest.raises(InputError, match="line 7: 'b' holds 'maybe'"):
        read(content + "text,1,maybe\n", label=["a", "b"])


def test_the_no_label_value(read):
    assert labels(read(table(["a", "None", ""]), no_label="none")) == [("a",), (), None]


def test_a_blank_sentence_has_no_class_if_its_document_has_labels(read):
    content = table([",1", "a,1", ",2"], "label,doc")
    assert labels(read(content, document="doc")) == [(), ("a",), None]
    with pytest.raises(InputError, match="line 5: 'doc' is blank"):
        read(content + "text,a,\n", document="doc")


def test_minus_one_is_unlabelled_only_in_asreviews_columns(read):
    assert labels(read(table(["1", "0", "-1"], "label_included")))[2] is None
    assert labels(read(table(["1", "0", "-1"])))[2] == ("-1",)


@pytest.mark.parametrize(
    ("cells", "given", "positive"),
    [
        (["Include", "Exclude"], None, "Include"),
        (["relevant", "irrelevant"], None, "relevant"),
        (["cat", "dog"], None, None),
        (["yes", "no", "maybe"], None, None),
        (["Cat", "dog"], " CAT", "Cat"),
        (["1", "0"], "True", "1"),
    ],
)
def test_the_positive_class(read, cells, given, positive):
    assert read(table(cells), positive=given).columns.positive == positive


@pytest.mark.parametrize("cells", [["a", "b"], ["a", "b", "c"]])
def test_an_impossible_positive_class_is_refused(read, cells):
    with pytest.raises(InputError, match="`positive:` or --positive"):
        read(table(cells), positive="c")


def test_too_many_labels_are_refused(read):
    with pytest.raises(InputError, match=f"line {MAX_LABELS + 2}: .*different labels"):
        read(table(range(MAX_LABELS + 1)))


def test_codes_keep_their_zeros(read):
    assert labels(read(table(["250.0", "250.00", "007"]))) == [("250.0",), ("250.00",), ("007",)]


@pytest.mark.parametrize(("switch", "positive"), [(True, "Yes"), (False, "No")])
def test_a_bare_yes_or_no_in_yaml_names_the_positive_class(read, switch, positive):
    assert read("text,label\none,Yes\ntwo,No\n", positive=switch).columns.positive == positive
