"""Answers that were made elsewhere, and what a project uses any answers for."""

import json
import random

import pandas as pd
import pytest

from fewlabel import Project
from fewlabel.core.errors import InputError
from support import synthetic
from support.language_model import Server

CLASSES = synthetic.CLASSES


def hard_rows(count):
    """Most texts say nothing of their class, so that the classifier has need of answers."""
    rows, draw = synthetic.documents(count), random.Random(1)
    return [
        row | {"text": f"{synthetic.sentence(draw, [])} {at}"} if at % 5 else row
        for at, row in enumerate(rows)
    ]


def answers_of(rows, skill, seed=0):
    draw = random.Random(seed)
    return {r["id"]: r["label"] if draw.random() < skill else draw.choice(CLASSES) for r in rows}


def create(folder, rows, labelled=0):
    given = [row | {"label": row["label"] * (at < labelled)} for at, row in enumerate(rows)]
    path = synthetic.save(given, folder / "texts.csv")
    return Project.create(folder / "p", path, classes=CLASSES, encoder=False, label="label")


def said(project):
    found = project.suggestions()
    return dict(zip(found.id, found.labels, strict=True))


def accuracy(project, rows):
    coded = project.coded()
    right = [labels == [row["label"]] for labels, row in zip(coded["labels"], rows, strict=True)]
    return pd.Series(right)[coded.source == "model"].mean()


@pytest.fixture
def small(tmp_path):
    with create(tmp_path, synthetic.documents(6)) as project:
        yield project


def test_a_suggestion_is_no_decision(screening):
    project, _ = screening
    ids = list(project.coded().id)
    project.label(ids[0], "include", by="Ann")
    project.label(ids[0], "exclude", by="Ben")
    before = project.status()
    project.suggest(dict.fromkeys(ids, "yes"), by="gpt")
    after = project.status()
    assert after.pop("statement").startswith(before.pop("statement"))
    assert after == before
    with pytest.raises(InputError, match="is a model"):
        project.label(ids[1], "include", by="GPT")
    with pytest.raises(InputError, match="is a person"):
        project.suggest({ids[1]: "include"}, by="ann")


def test_a_mapping_is_read_leniently_and_stored_once(small):
    given = {"d0": "Heart.", "d1": ["lung"], "d2": None, "d3": "kidney", "d4": float("nan")}
    notes = small.suggest(pd.Series(given), by="gpt")
    assert said(small) == {"d0": ["heart"], "d1": ["lung"], "d3": None}
    assert "'kidney' (first: id d3)" in notes[1]
    small.suggest(given | {"d3": "skin"}, by="gpt")
    small.rename_class("heart", "cardiac")
    assert said(small) == {"d0": ["cardiac"], "d1": ["lung"], "d3": ["skin"]}
    with small.reading() as state:
        assert len(state.store.query("SELECT * FROM suggestions")) == 4
    for wrong, message in (({"x": "lung"}, "no record has the id"), ({"d0": "x"}, "names a class")):
        with pytest.raises(InputError, match=message):
            small.suggest(wrong, by="other")


@pytest.mark.parametrize("known_by", ["id", "text"])
def test_a_files_rows_find_their_records(small, tmp_path, known_by):
    rows = [*synthetic.documents(6)[::-1], {"id": "d9", "text": "Unheard of", "label": "lung"}]
    table = [{known_by: row[known_by], "GPT answer": row["label"], "why": "So."} for row in rows]
    notes = small.suggest(path := synthetic.save(table, tmp_path / "answers.csv"), "gpt answer")
    assert said(small) == {row["id"]: [row["label"]] for row in rows[:6]}
    assert "1 row is not clearly any record" in notes[1]
    assert set(small.suggestions().model) == {"GPT answer"}
    with pytest.raises(InputError, match=r"name the column.*'why'"):
        small.suggest(path, by="gpt")


@pytest.mark.parametrize("saved", ["id;a\n7.0;lung\n", "text,a\nCafe\u0301,lung\n"])
def test_a_record_is_known_however_a_spreadsheet_spells_it(tmp_path, saved):
    path = synthetic.save([{"id": "7", "text": "Café"}], tmp_path / "texts.csv")
    (answers := tmp_path / "answers.csv").write_text(saved, "utf-8")
    with Project.create(tmp_path / "p", path, classes=CLASSES, encoder=False) as project:
        project.suggest(answers, "a")
        assert said(project) == {"7": ["lung"]}


def test_another_files_ids_are_not_taken_for_ours(small, tmp_path):
    path = synthetic.save(synthetic.documents(6, seed=5), tmp_path / "other.csv")
    with pytest.raises(InputError, match="right file"):
        small.suggest(path, "label")


def _task(row):
    def result(name):
        return [{"from_name": "topic", "type": "choices", "value": {"choices": [name]}}]

    predictions = [
        {"model_version": "v1", "result": result(row["label"])},
        {"model_version": "v2", "result": result("lung")},
    ]
    people = [{"result": result("skin")}]
    return {"data": {"text": row["text"]}, "annotations": people, "predictions": predictions}


def _nested(row):
    return {
        "fields": {"text": row["text"]},
        "responses": {"topic": [{"value": "skin", "user_id": "u"}]},
        "suggestions": {"topic": {"value": row["label"], "score": 0.9, "agent": "v1"}},
    }


def _flat(row):
    return {"text": row["text"], "topic.responses": ["skin"], "topic.suggestion": row["label"]}


@pytest.mark.parametrize("shape", [_task, _nested, _flat])
def test_labelling_tools_predictions_are_answers(small, tmp_path, shape):
    rows = synthetic.documents(6)
    (path := tmp_path / "export.json").write_text(json.dumps([shape(row) for row in rows]))
    small.suggest(path, by="v1")
    assert said(small) == {row["id"]: [row["label"]] for row in rows}
    assert small.status()["labelled"] == 0
    with Project.create(tmp_path / "own", path, classes=CLASSES, encoder=False) as own:
        own.suggest(column="topic", by="v1")
        assert list(said(own).values()) == [[row["label"]] for row in rows]


def test_good_answers_improve_the_codes_and_bad_ones_change_nothing(tmp_path):
    rows = hard_rows(240)
    with create(tmp_path, rows, 45) as project:
        alone = project.coded()
        project.suggest(answers_of(rows, 0), by="random")
        wrong = {row["id"]: CLASSES[CLASSES.index(row["label"]) - 1] for row in rows}
        project.suggest(wrong, by="hostile")
        assert project.coded().equals(alone)
        before = accuracy(project, rows)
        project.suggest(answers_of(rows, 0.85, 1), by="good")
        assert before < 0.6 < 0.85 < accuracy(project, rows)
        assert project.coded().coded_by.iloc[-1].endswith("with the answers of good")


def test_answers_narrow_shares_only_if_all_records_have_one(tmp_path):
    def width():
        shares = project.shares(random_input=True)
        return (shares.ci_high - shares.ci_low).mean(), shares.attrs["statement"]

    rows = hard_rows(300)
    with create(tmp_path, rows, 60) as project:
        alone = width()
        project.suggest(answers_of(rows[:150], 0.95), by="good")
        assert width() == alone
        project.suggest(answers_of(rows, 0.95), by="good")
        narrower, statement = width()
    assert narrower < 0.8 * alone[0]
    assert "joined with the answers of good" in statement


def test_the_report_card_rests_on_random_labels_that_were_no_examples(tmp_path):
    rows = synthetic.documents(90)
    truth = {row["text"]: row["label"] for row in rows}
    with create(tmp_path, rows, 60) as project:
        for row in rows[60:63]:  # picked by hand, and shown as examples first
            project.label(row["id"], row["label"], by="Ann")
            project.label(row["id"], row["label"], by="Ben")
        with Server(lambda text, _: truth[text].replace("skin", "no idea")) as server:
            project.ask(server.url, "small")
        card = project.report_card()
        statement = project.status()["statement"]
    model = card[card.source == "small"].set_index(["measure", "label"])
    assert tuple(model.loc["accuracy"][["value", "records"]].iloc[0]) == (38 / 57, 57)
    assert model.loc["sensitivity"].value.to_dict() == {"heart": 1, "lung": 1, "skin": 0}
    assert ((card.ci_low <= card.value + 1e-9) & (card.value <= card.ci_high + 1e-9)).all()
    sizes = card[card.measure == "accuracy"].set_index("kind").records.to_dict()
    assert sizes == {"language model": 57, "fewlabel": 57, "joined": 57, "people": 3}
    assert "On 57 records that came labelled, and were no examples, it gave" in statement


def test_the_queue_prefers_disagreements_and_keeps_its_random_draws(tmp_path):
    rows = synthetic.documents(150)
    answers = {row["id"]: row["label"] for row in rows}
    disputed = [row["id"] for row in rows[30::3][:15]]
    with create(tmp_path, rows, 30) as project:
        before = project.offers(16)
        project.suggest(answers | dict.fromkeys(disputed, "skin"), by="gpt")
        after = project.offers(16)
    drawn = [[offer for offer in offers if offer.chosen == "random"] for offers in (before, after)]
    assert drawn[0] == drawn[1] != []
    assert sum(f"d{offer.record}" in disputed for offer in after) >= 8
    assert len({offer.record for offer in after}) == 16


@pytest.mark.parametrize("hostile", [False, True])
def test_a_ranking_uses_answers_at_once_and_no_draw_rests_on_them(screening, hostile):
    project, truth = screening
    coded = project.coded()
    labels = {id_: truth[doi] for id_, doi in zip(coded.id, coded.get("doi", coded.id))}  # noqa: B905
    project.suggest({n: (own == ["include"]) != hostile for n, own in labels.items()}, by="gpt")
    for _ in range(12):
        for id_ in project.next(5).id:
            project.label(id_, labels[id_])
        if not hostile:
            break
    status = project.status()
    assert status["classes"]["include"] >= (12 if hostile else 4)
    assert status["stopping"]["draws"] == status["labelled"] - status["chosen"]["uncertain"]
    assert "did not count as draws" in status["statement"]


def test_an_export_has_answers_but_for_random_records_and_never_reads_them_back(small, tmp_path):
    small.suggest({f"d{n}": "lung" for n in range(6)}, by="GPT-4o")
    small.start_audit(2)
    small.export(path := tmp_path / "all.csv")
    table = pd.read_csv(path).set_index("id")
    hidden = table.index[table.fewlabel_suggestion_gpt_4o.isna()]
    assert set(hidden) == set(small.next(2).id)
    small.import_labels(path)
    assert small.status()["labelled"] == 0
    small.write_export(path, by="Ann")
    assert "suggestion" not in path.read_text()
