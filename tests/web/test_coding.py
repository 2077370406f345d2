"""From no codebook to shares, through the app's pages."""

import csv
import io
import re

import pytest

from support import synthetic


@pytest.fixture
def rows():
    return [
        row | {"ward": ("<b>north</b>", "south")[at % 2], "w": "1,5" if at else "heavy"}
        for at, row in enumerate(synthetic.documents(90))
    ]


@pytest.fixture
def file(rows, tmp_path):
    return synthetic.save(rows, tmp_path / "answers.csv")


class Groups:
    """The owner at the page of groups."""

    def __init__(self, app, project):
        self.app, self.project, self.owner = app, project, app.owner(project)

    def send(self, path, status=303, **fields):
        version = re.search(r'name="version" value="(\w+)"', self.owner.get("/groups").text)
        response = self.owner.post(path, status, **{"version": version and version[1]} | fields)
        if path in ("/groups/find", "/groups/split") and status == 303:
            assert self.app.wait(self.project, "groups").state == "done"
        return response

    @property
    def names(self):
        return re.findall(r'name="name\d+" value="([^"]*)"', self.owner.get("/groups").text)


def test_groups_are_edited_and_taken_as_classes_without_labelling_anything(app, file):
    project = app.create(file, label=False)
    groups = Groups(app, project)
    groups.send("/groups/find", count="3")
    assert sorted(name[:4] for name in groups.names) == ["hear", "lung", "skin"]
    assert groups.owner.get("/groups").text.count("<circle cx") == 90
    groups.send("/groups/edit", action="merge", ticked=["0", "1"], name0="both", name2="third")
    assert groups.names == ["both", "third"]
    groups.send("/groups/split", ticked="0")
    assert len({name[:4] for name in groups.names}) == 3
    groups.send("/groups/edit", action="drop", ticked="2", name0="kept")
    groups.send("/groups/edit", action="undo")
    assert groups.names[::2] == ["kept", "third"]
    assert "have changed" in groups.send("/groups/edit", 400, version="old").text
    assert "Two groups" in groups.send("/groups/take", 400, name0="Third").text
    assert "cannot name a class" in groups.send("/groups/take", 400, name0="a;b").text
    assert project.status()["task"] is None
    groups.send("/groups/take", name0="one", name1="two", description1="The second")
    codebook = project.codebook()
    assert list(codebook["class"]) == ["one", "two", "third"]
    assert codebook.description[1] == "The second"
    assert all(codebook.keywords.str.len())
    assert project.status()["labelled"] == 0
    assert groups.names == []


def test_groups_within_a_class_go_under_it(app, rows, tmp_path):
    rows = [row | {"label": "skin" if row["label"] == "skin" else "chest"} for row in rows]
    project = app.create(synthetic.save(rows, tmp_path / "coded.csv"))
    groups = Groups(app, project)
    option = re.search(r'value="(1:\d+)">chest', groups.owner.get("/groups").text)[1]
    groups.send("/groups/find", among=option, count="2")
    groups.send("/groups/take", into="label", name0="a", name1="b")
    assert set(project.status()["classes"]) == {"skin", "chest", "chest > a", "chest > b"}
    assert len(project.next(90)) == 60


def test_results_follow_each_decision_and_show_users_text_as_text(app, rows, file):
    project = app.create(file, label=False, classes=synthetic.CLASSES)
    ann, truth = app.owner(project), {row["id"]: row["label"] for row in rows}
    assert "unchecked guesses" in ann.get("/shares").text
    ann.post("/audit", size="40")
    for id_ in project.next(30).id:
        project.label(id_, truth[id_])
    page = ann.get("/shares", by="ward").text
    assert "30 of these had been drawn at random" in page
    assert "<b>north" not in page
    assert "&lt;b&gt;north" in ann.get("/shares/chart.svg", by="ward").text
    assert "is &#39;heavy&#39;" in ann.get("/shares", 400, weight="w").text
    table = ann.get("/shares/download", format="csv", by="ward").content.decode("utf-8-sig")
    values = [float(row["value"]) for row in csv.DictReader(io.StringIO(table))]
    assert values == pytest.approx(list(project.shares(by="ward").value))
    pages = [ann.get("/coded", source="model", page=page).text for page in (1, 2)]
    assert "".join(pages).count("hidden until it is labelled") == 10
    assert ann.get("/coded/download", format="csv").text.count(",model,") == 60
    assert "example_3" in ann.get("/codebook/download", format="csv").text
