"""Reading no labels, or only those of classes that are known beforehand."""

import pytest

from fewlabel.core.errors import InputError
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source import InputFile
from fewlabel.ingest.userfile import read_labelled

PAYMENTS = ["card", "transfer", "cash"]
SCREENING = ["include", "exclude"]
RAYYAN = 'TY  - JOUR\nTI  - T\nN1  - RAYYAN-INCLUSION: {"A"=>"Included"}\nER  -\n'
ASREVIEW = "TY  - JOUR\nTI  - T\nN1  - ASReview_relevant\nER  -\n"


@pytest.fixture
def read(save):
    def read(content, name="data.csv", **options):
        return read_labelled(InputFile(save(content, name), Columns(**options)), need_labels=False)

    return read


@pytest.mark.parametrize(
    ("content", "name"), [("text,label\na,x\n", "a.csv"), (RAYYAN, "a.ris"), (ASREVIEW, "a.ris")]
)
def test_label_false_reads_no_labels(read, content, name):
    assert read(content, name).rows[0].labels
    reading = read(content, name, label=False)
    assert (reading.rows[0].labels, reading.columns.label) == (None, [])
    assert Columns(**reading.columns.model_dump()).ignore_labels


def test_labels_cannot_be_both_named_and_ignored():
    with pytest.raises(InputError, match="Leave one of them out"):
        Columns(label="topic", ignore_labels=True)


@pytest.mark.parametrize(
    ("heading", "values", "classes", "taken"),
    [
        ("age", ["young", "old"], PAYMENTS, False),
        ("paid by", ["CARD", "", "cash; Transfer"], PAYMENTS, True),
        ("predicted", ["card", "cash"], PAYMENTS, False),
        ("label", ["card", "cash", "cheque"], PAYMENTS, False),
        ("smoker", ["yes", "no"], SCREENING, False),
        ("Include?", ["yes", "no", "maybe"], SCREENING, True),
        ("included", ["1", "0", "-1"], SCREENING, True),
        ("Ana", ["Included", "Excluded"], SCREENING, True),
    ],
)
def test_only_a_column_of_the_known_classes_is_guessed(read, heading, values, classes, taken):
    lines = [f"text {n},{value},{n % 2 + 7}" for n, value in enumerate(values * 4)]
    reading = read("\n".join([f"text,{heading},ward", *lines]), known_classes=classes)
    assert reading.columns.label == [heading] * taken
    assert any("'cheque'" in note for note in reading.notes) == ("cheque" in values)
    assert "known_classes" not in reading.columns.model_dump()


@pytest.mark.parametrize("content", [RAYYAN, ASREVIEW])
def test_exporters_decisions_count_only_for_screening(read, content):
    assert read(content, "a.ris", known_classes=SCREENING).rows[0].labels
    assert read(content, "a.ris", known_classes=PAYMENTS).rows[0].labels is None
