import pytest

from fewlabel.project.criteria import USUAL_REASONS, criteria_of


@pytest.fixture
def project(app, papers):
    project = app.create(papers, classes=["heart", "soil", "other"])
    for id_ in ("heart0", "heart3", "soil1"):
        project.label(id_, id_.rstrip("013"), "Ann")
    return project


def question_of(project, name=None):
    with project.reading() as state:
        return state.question(name)


def number(project, name):
    return {"class": question_of(project).classes[name].number}


def test_a_class_is_renamed_moved_and_described_and_its_decisions_follow(app, project):
    ann, heart = app.owner(project), number(project, "heart")
    ann.post("/classes/add", classes="body: Of people\n  lung\n    left: A side\n  liver\n")
    parent = number(project, "body")["class"]
    ann.post("/class", name="cardiac", parent=parent, keywords="statin, artery", **heart)
    ann.post("/class/move", up="", **number(project, "other"))
    assert project.counts().classes == {
        "other": 0,
        "soil": 1,
        "body": 0,
        "body > cardiac": 2,
        "body > lung": 0,
        "body > lung > left": 0,
        "body > liver": 0,
    }
    assert list(project.counts().classes)[:2] == ["other", "soil"]
    assert question_of(project).keywords == {"body > cardiac": ("statin", "artery")}
    assert question_of(project).descriptions["body > lung > left"] == "A side"


def test_what_cannot_be_undone_asks_first_with_the_number_of_records(app, project):
    ann, heart, soil = app.owner(project), number(project, "heart"), number(project, "soil")
    merging = {"into": number(project, "other")["class"], **heart}
    assert "changes 2 records" in ann.post("/class/merge", 409, **merging).text
    assert "taken off 1 record," in ann.post("/class/delete", 409, **soil).text
    assert "about 1 record." in ann.post("/class/split", 409, classes="clay\nsand", **soil).text
    assert "on 3 records" in ann.post("/questions/remove", 409, question="label").text
    assert project.counts().classes == {"heart": 2, "soil": 1, "other": 0}
    ann.post("/class/merge", confirmed="yes", **merging)
    assert "merged or deleted meanwhile" in ann.post("/class", 400, name="x", **heart).text
    ann.post("/class/split", classes="clay\nsand", confirmed="yes", **soil)
    ann.post("/class/delete", confirmed="yes", **number(project, "soil > sand"))
    assert project.counts().classes == {"soil": 1, "soil > clay": 0, "other": 2}
    assert project.next(1, by="Ann").id[0] == "soil1"


def test_a_refused_form_saves_none_of_its_fields(app, project):
    ann, before = app.owner(project), question_of(project)
    ann.post("/class", 400, name="soil", description="new", **number(project, "heart"))
    ann.post("/classes/add", 400, classes="fresh\nSoil")
    ann.post("/questions/add", 400, task="classifying", question_name="next", classes="one")
    ann.post("/start", 400, task="classifying", classes="more", target="many")
    ann.post("/options", 400, title="Renamed", owner="Another")
    assert (question_of(project), project.counts().questions) == (before, ["label"])
    assert "title" not in project.settings


def test_a_screening_question_has_lists_of_criteria_and_of_reasons(app, project):
    ann, heart = app.owner(project), number(project, "heart")["class"]
    form = {"include": "- Trials\r\n\r\n• Children", "exclude": "Mice"}
    ann.post("/questions/add", task="screening", question_name="fit", only_if=heart, **form)
    question = question_of(project, "fit")
    assert criteria_of(question) == (["Trials", "Children"], ["Mice"])
    assert (question.reasons, project.counts("fit").asked) == (USUAL_REASONS, 2)
    ann.post("/questions/criteria", 400, question="fit", include="Lost", target=100)
    ann.post("/questions/criteria", question="fit", reasons="Late\nEarly", target=90, **form)
    assert question_of(project, "fit").reasons == ("Late", "Early")
    assert question_of(project, "fit").descriptions["include"] == "Trials\nChildren"
    assert project.settings["target_recall"] == 0.9
