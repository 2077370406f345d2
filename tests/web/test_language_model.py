"""The page Language model, and a model's answer beside a record."""

import socket

import pytest
from playwright.sync_api import expect

from support.language_model import Server, failure
from support.page import press

PAGE = "/language-model"
MARKUP = "<img src=x onerror=alert(1)>"


def judge(text, _):
    if "cohort c1." in text:
        return MARKUP
    about_hearts = "cardiac" in text
    entry = {"quotation": "img src x", "verdict": "passes" if about_hearts else "fails"}
    return {"criteria": [entry], "label": "include" if about_hearts else "exclude"}


@pytest.fixture
def project(app, papers):
    return app.create(papers, criteria="About the heart")


def test_the_owner_tries_a_prompt_and_asks_about_the_rest(app, project):
    ann = app.owner(project)
    assert "1. About the heart" in ann.get(PAGE).text
    project.start_audit(12)
    for id_ in project.next(12).id:
        project.label(id_, "include" if "heart" in id_ else "exclude", by="Ann")
    with Server(judge) as server:
        form = {"url": server.url, "model": "small", "prompt": "Is it about hearts?", "examples": 0}
        ann.post(f"{PAGE}/ask", trial="yes", **form)
        assert app.wait(project, "ask").result.done == 20
        page = ann.get(PAGE).text
        assert "40 records are left" in page
        assert "small, prompt 1" in page
        assert ">Is it about hearts?</textarea>" in page
        ann.post(f"{PAGE}/ask", **form)
        app.wait(project, "ask")
    assert len(server.requests) == 60
    assert MARKUP not in ann.get(PAGE).text


def test_a_failure_is_shown_and_keeps_the_edited_prompt(app, project):
    ann = app.owner(project)
    with Server(lambda *_: failure(401, "No")) as server:
        ann.post(f"{PAGE}/ask", url=server.url, model="small", prompt="My own words")
        app.wait(project, "ask")
    page = ann.get(PAGE).text
    assert "refuses the key" in page
    assert "My own words" in page


def test_only_the_owner_names_an_endpoint_and_is_asked_about_a_remote_one(
    app, project, monkeypatch
):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("a name was looked up"))
    form = {"url": "https://models.invalid/v1", "model": "large"}
    app.invite(project, "Ben").post(f"{PAGE}/ask", status=403, **form)
    asked = app.owner(project).post(f"{PAGE}/ask", status=409, **form)
    assert "the text of 60 records" in asked.text
    assert app.wait(project, "ask").state == "idle"


def test_a_file_of_answers_is_uploaded_and_its_column_chosen(app, project, tmp_path):
    ann = app.owner(project)
    (path := tmp_path / "gpt.csv").write_text("id;verdict\nheart0;yes\nsoil1;no\n")
    ann.upload(f"{PAGE}/upload", path)
    assert '<option value="verdict">' in ann.get(PAGE).text
    ann.post(f"{PAGE}/answers", status=400, column="id", model="gpt")
    done = ann.follow(ann.post(f"{PAGE}/answers", column="verdict", model="gpt"))
    assert "gpt has answered 2 records" in done.text
    assert not list(project.work.glob("answers/*"))


def test_an_answer_is_shown_when_asked_for_and_never_for_a_random_record(app, project, live, visit):
    with Server(judge) as server:
        project.ask(server.url, "small")
    project.start_audit(1)
    ann, (drawn,) = app.owner(project), project.next(1).id
    assert ann.get("/api/suggestions", id=drawn).json() == {"blind": True, "answers": []}
    page = visit(live, live.link_of(ann))
    page.goto(live.address + ann.root + "/")
    expect(page.locator("#record")).to_contain_text("Study")
    expect(page.locator("#suggestion")).to_be_hidden()
    press(page, "e")
    expect(page.locator("#suggestion")).to_be_visible()
    expect(page.locator("#suggestion-answers")).to_be_empty()
    page.keyboard.press("a")
    expect(page.locator("#suggestion-answers")).to_contain_text("passes About the heart")
    press(page, "i")
    expect(page.locator("#suggestion-answers")).to_be_empty()
