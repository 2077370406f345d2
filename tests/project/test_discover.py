"""Finding classes, and the codebook as a table."""

import pytest

from fewlabel import Project
from fewlabel.core.errors import InputError
from fewlabel.ingest.class_file import read_classes
from fewlabel.text.cluster import documents
from support import synthetic


def start(tmp_path, rows, **task):
    path = synthetic.save(rows, tmp_path / "texts.csv")
    return Project.create(tmp_path / "study", path, **{"encoder": False, "text": "text"} | task)


def classes_of(groups, rows):
    truth = {row["id"]: row["label"] for row in rows}
    return sorted(sorted({truth[id_] for id_ in ids}) for ids in groups.ids)


@pytest.mark.parametrize("sampled", [3000, 90])
def test_the_classes_and_their_number_are_found_with_no_task(tmp_path, monkeypatch, sampled):
    monkeypatch.setattr(documents, "MAX_SAMPLE", sampled)
    rows = synthetic.documents(210)
    rows.append(rows[0] | {"id": "same words"})
    with start(tmp_path, rows, label=False) as project:
        groups = project.discover()
        assert project.status()["labelled"] == 0
    assert classes_of(groups, rows) == [["heart"], ["lung"], ["skin"]]
    assert list(groups["size"]) == [71, 70, 70]
    assert set(groups.words[0][:4]) <= set(synthetic.TELLING["heart"])
    assert set(groups.keywords[0]) <= set(synthetic.TELLING["heart"])


def test_an_encoder_joins_texts_that_share_no_word(tmp_path, encoder_folder):
    rows = [
        {"id": word, "text": word, "label": name}
        for name, words in synthetic.TELLING.items()
        for word in words
    ]
    with start(tmp_path, rows, label=False, id="id", encoder=encoder_folder) as project:
        assert classes_of(project.discover(3), rows) == [["heart"], ["lung"], ["skin"]]


def test_a_missing_class_is_found_among_the_records_that_fit_none(tmp_path):
    rows = synthetic.documents(150)
    task = {"classes": ["heart"], "multi_label": True, "label": False}
    with start(tmp_path, rows, **task) as project:
        for row in rows[:45]:
            project.label(row["id"], {row["label"]} & {"heart"})
        assert classes_of(project.discover(2, leftovers=True), rows) == [["lung"], ["skin"]]


@pytest.mark.parametrize(
    "texts", [["a b", "a c", "d e", "d f"], ["?", "-", "...", "the", "1", "2"]]
)
def test_few_or_wordless_texts_still_give_named_groups(tmp_path, texts):
    with start(tmp_path, [{"text": text} for text in texts]) as project:
        groups = project.discover()
        for count in (1, 4, 2.0, "2"):
            with pytest.raises(InputError, match="Ask for 2 to"):
                project.discover(count)
    assert groups["size"].sum() == len(texts)
    assert all(groups.name)
    assert groups.name.is_unique


def test_the_codebook_has_peoples_examples_and_reads_back_as_classes(tmp_path):
    rows = synthetic.documents(60)
    with start(tmp_path, rows) as project:
        project.add_class("heart", "=Of the heart")
        heart = project.codebook().set_index("class").loc["heart"]
        project.export_codebook(tmp_path / "codebook.xlsx")
    assert heart.labelled == 20
    assert heart.example_3 in [row["text"] for row in rows if row["label"] == "heart"]
    assert heart.suggested_keywords
    assert set(heart.suggested_keywords) <= set(synthetic.TELLING["heart"])
    assert read_classes(tmp_path / "codebook.xlsx") == {
        "heart": "=Of the heart",
        "lung": "",
        "skin": "",
    }
