"""Every route of every area, tried by those who must not use it, or must learn nothing from it."""

import json
import re

import pytest

from fewlabel.project import team
from fewlabel.web.routing import Access, areas
from support.app import App, Client

ROUTES = areas().routes
IN_PROJECT = [route for route in ROUTES if route.access is not Access.HOME]
# Whether this question is asked of a record depends on the first one's answer.
LATER = {"later": {"classes": ["a", "b"], "only_if": {"first": "include"}}}
TASKS = {
    "screening": {"questions": {"first": {"criteria": "heart"}} | LATER},
    "classifying": {"questions": {"first": {"classes": ["include", "exclude"]}} | LATER},
}
QUERIES = [{}, {"id": "heart0"}, {"id": "soil2"}, {"id": "heart0", "question": "later"}]


def attempt(client, route, **query):
    path = re.sub(r"{name:path}", "shell.js", route.path)
    if route.method == "GET":
        return client.get(re.sub(r"{.*?}", "heart0", path), None, **query)
    return client.post(re.sub(r"{.*?}", "heart0", path), None, name="a.csv")


def test_no_two_routes_share_a_path():
    keys = [(route.method, route.path, route.access is Access.HOME) for route in ROUTES]
    assert sorted(keys) == sorted(set(keys))


def test_strangers_revoked_members_and_those_of_other_projects_get_nothing(app, papers):
    project, other = (app.create(papers, name, criteria="heart") for name in ("study", "other"))
    revoked, outsider = app.invite(project, "Ben"), app.invite(other, "Cy")
    revoked.get("/style.css")
    with project.changing() as state:
        team.revoke(state, "ben")
    before = (project.folder / "labels.sqlite").read_bytes()
    for token in ("", "a-guess", revoked.token, outsider.token):
        at_home, at_project = Client(app, token), Client(app, token, project)
        for route in ROUTES:
            client = at_home if route.access is Access.HOME else at_project
            assert attempt(client, route).status_code == 403, (token, route.path)
        at_project.get("/", 403, token=token)
    assert (project.folder / "labels.sqlite").read_bytes() == before
    assert not app.site.workspace.desks.keys() - {project.folder}


def test_a_blind_reviewer_is_refused_all_but_the_members_routes(app, papers):
    project = app.create(papers, criteria="heart")
    ben = app.invite(project, "Ben")
    for route in ROUTES:
        if route.access is not Access.MEMBER:
            client = Client(app, ben.token) if route.access is Access.HOME else ben
            assert attempt(client, route).status_code == 403, route.path


@pytest.mark.parametrize("task", TASKS)
def test_what_a_blind_reviewer_sees_does_not_depend_on_the_others_decisions(tmp_path, papers, task):
    """Two projects differ only in what Ann decided, so Ben's pages must be the same in both."""
    seen = []
    for label, note in (("include", "zebra"), ("exclude", "yak")):
        app = App(tmp_path / label)
        project = app.create(papers, **TASKS[task])
        ben = app.invite(project, "Ben")
        for id_ in ("heart0", "soil1"):
            project.label(id_, label, "Ann", note, reason=f"{note} reason")
        project.skip("soil2" if label == "include" else "soil4", "Ann", note)
        project.label("heart6", "include", "Ben")
        pages = {}
        for route in IN_PROJECT:
            if (route.method, route.access) != ("GET", Access.MEMBER):
                continue
            for query in (*QUERIES, *route.examples):
                response = attempt(ben, route, **query)
                assert response.status_code < 500, (route.path, query)
                text = response.text.replace(ben.root[:14], "").replace(str(project.folder), "")
                # Less what is random or tells the time.
                text = re.sub(r"[0-9a-f]{8,}|\d\d:\d\d|\b\d{10}\b", "", text)
                pages[route.path, json.dumps(query)] = response.status_code, text
        seen.append(pages)
        app.site.workspace.close()
    for key, page in seen[0].items():
        assert page == seen[1][key], key


@pytest.mark.parametrize("task", [*TASKS.values(), {}])
def test_no_page_fails_for_the_owner(app, papers, task):
    project = app.create(papers, **task)
    for route in ROUTES:
        client = app.owner(None if route.access is Access.HOME else project)
        for query in ({}, {"id": "heart0"}, *route.examples) if route.method == "GET" else ():
            assert attempt(client, route, **query).status_code < 500, (route.path, query)
