"""Labels as screening tools save them."""

import re

import pytest

from fewlabel.core.errors import InputError
from fewlabel.ingest.dataset.combine import read_by_class, read_several
from fewlabel.ingest.duplicates.clusters import duplicate_sets
from fewlabel.ingest.rows import Columns

RAYYAN = """key,title,abstract,notes
r1,One,First,"RAYYAN-INCLUSION: {""A""=>""Included"", ""B""=>""Included""}"
r2,Two,Second,"Cited | RAYYAN-INCLUSION: {""A}""=>""Excluded""} | REASONS: Included"
r3,Three,Third,"RAYYAN-INCLUSION: {""A""=>""Included"", ""B""=>""Excluded""}"
r4,Four,Fourth,"RAYYAN-INCLUSION: {""A""=>""Maybe""}"
r5,Five,Fifth,
"""


def labels(reading):
    return [row.labels and row.labels[0] for row in reading.rows]


@pytest.mark.parametrize("options", [{}, {"label": "notes"}])
def test_rayyan_votes_count_when_they_are_unanimous(read, options):
    reading = read(RAYYAN, **options)
    assert labels(reading) == ["Included", "Excluded", None, None, None]
    assert (reading.columns.text, reading.columns.positive) == (["title", "abstract"], "Included")
    assert "1 records with conflicting votes in Rayyan and 1 with Maybe" in reading.notes[0]
    assert list(reading.rows[0].fields) == ["key", "title", "abstract", "notes"]


def test_rayyan_votes_beside_a_label_column_get_a_question(read):
    with pytest.raises(InputError, match="which column is the label"):
        read(re.sub(r"(?m)^r\d", "1", RAYYAN.replace("key,", "included,")))


def test_rayyan_votes_in_ris(read):
    record = 'TY  - JOUR\nTI  - T\nN1  - RAYYAN-INCLUSION: {{"A"=>"{}"}}\nER  -\n'
    reading = read(record.format("Excluded") + record.format("Included"), "a.ris")
    assert labels(reading) == ["Excluded", "Included"]


def test_a_map_from_values_to_labels(read):
    mapping = {"2": "include", "0": "exclude", "1": "exclude", "?": None}
    reading = read("text,label\na,2.0\nb,0\nc,1\nd,?\n", label_map=mapping)
    assert (labels(reading), reading.columns.positive) == (
        ["include", "exclude", "exclude", None],
        "include",
    )


ALL = """title,abstract,doi,pmid
Aspirin and the risk of stroke,a,10.1000/ABC,
Statins in the very old,b,,123
Müller cells: a long-term review,c,,
Editorial,d,,
,,,456
"""
INCLUDED = """TY  - JOUR\nTI  - Aspirin and the risk of stroke: a cohort study of older adults
DO  - https://doi.org/10.1000/abc.\nER  -
TY  - JOUR\nTI  - Renamed too\nAN  - 123\nDP  - NLM\nER  -
TY  - JOUR\nTI  - MULLER CELLS - A LONG TERM REVIEW.\nER  -
TY  - JOUR\nTI  - Editorial\nER  -
"""


@pytest.mark.parametrize("rest", ["exclude", None])
def test_included_records_are_matched_by_doi_pmid_or_title(save, rest):
    reading = read_by_class([save(ALL)], [("include", save(INCLUDED, "in.ris"))], rest, Columns())
    assert labels(reading) == ["include"] * 3 + [rest, rest, "include"]
    assert any("1 records match none" in note for note in reading.notes)


def test_a_file_for_each_class(save):
    files = [("yes", save("first text\n", "a.txt")), ("no", save("second text\n", "b.txt"))]
    reading = read_by_class([], files, None, Columns())
    assert (labels(reading), reading.columns.positive) == (["yes", "no"], "yes")
    assert [row.id for row in reading.rows] == ["1", "b.txt:1"]


def test_several_labelled_files_share_their_classes(save):
    files = [save("text,included\na,1\nb,0\nc,1\nd,0\n"), save(RAYYAN, "rayyan.csv")]
    assert labels(read_several(files, Columns()))[:7] == ["1", "0", "1", "0", "1", "0", None]


def test_empty_texts_and_a_title_that_all_share_make_no_duplicates(stream):
    rows = stream(
        "title,abstract\n" + "".join(f"Chest radiograph in two views,{at}\n" for at in range(20))
    )
    rows += stream("id,text\n1,\n2,\n3,Same text\n4,same  TEXT\n")
    assert duplicate_sets([[row] for row in rows]) == [[22, 23]]
