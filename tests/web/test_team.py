import csv
import io
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.app import Client


@pytest.fixture
def project(app, papers):
    return app.create(papers, criteria="heart and statin")


def offered(client, held=()):
    asking = {"question": 1, "held": list(held)}
    return [record["id"] for record in client.send("/api/offers", asking).json()["records"]]


def exported(client):
    rows = csv.DictReader(
        io.StringIO(client.get("/export", format="csv").content.decode("utf-8-sig"))
    )
    return {row["id"]: row["fewlabel_label"] for row in rows if row["fewlabel_label"]}


def test_a_link_is_shown_once_stored_as_a_hash_and_replaced_on_request(app, project):
    ann = app.owner(project)

    def link(**form):
        page = ann.follow(ann.post("/team/invite", **form)).text
        return Client(app, re.search(r"/p/study/\?token=([\w-]+)", page)[1], project)

    first = link(name="Ben")
    assert first.token not in ann.get("/team").text
    assert first.token.encode() not in (project.folder / "labels.sqlite").read_bytes()
    assert "has a link already" in ann.post("/team/invite", 409, name=" ben ").text
    first.get("/")
    assert "<bdi>Ben</bdi>" in link(name="BEN", confirmed="yes").get("/").text
    first.get("/", 403)
    assert "owner's name" in ann.post("/team/invite", 400, name="ann").text


def test_the_owner_is_blind_to_what_awaits_their_opinion(app, project):
    ann, _ = app.owner(project), app.invite(project, "Ben")
    project.label("heart0", "include", "Ben", "zebra")
    project.label("soil1", "exclude", "Ann")
    for path, query in (("/record", {"id": "heart0"}), ("/records", {"q": "heart0"})):
        page = ann.get(path, **query).text
        assert "awaits your opinion" in page
        assert "zebra" not in page
    assert "totals are hidden" in ann.get("/progress").text
    assert exported(ann) == {"soil1": "exclude"}
    assert ann.get("/api/opinion", id="heart0").json() is None
    ann.get("/report", 403)
    ann.post("/team/unblind", confirmed="yes")
    assert exported(ann) == {"heart0": "include", "soil1": "exclude"}


def test_a_changed_vote_ends_a_conflict_and_overrules_nobody(app, project):
    ann, ben = app.owner(project), app.invite(project, "Ben")
    project.label("heart0", "include", "Ann", "zebra")
    project.label("heart0", "exclude", "Ben")
    project.label("heart3", "include", "Ann", "yak")
    assert "hidden from you" in ben.get("/conflicts").text
    ann.post("/team/options", twice="yes", blinding="until decided")
    assert "zebra" in ben.follow(ben.get("/conflicts", 303)).text
    assert "yak" not in ben.get("/record", id="heart3").text
    ben.post("/record", id="heart0", labels="include", seen=3, next="heart0")
    counts = project.counts()
    assert (counts.conflicts, counts.agreement[0].agreement) == ([], 0)
    assert {entry["action"] for entry in project.history("heart0")} == {"label", "vote"}


def test_the_second_reviewer_gets_the_firsts_records_and_all_get_the_pilot(app, project):
    ann, ben, cy = app.owner(project), app.invite(project, "Ben"), app.invite(project, "Cy")
    firsts = [f"soil{n}" for n in (1, 2, 4, 5, 7, 8, 10, 11)]
    for id_ in firsts:
        project.label(id_, "exclude", "Ann")
    assert offered(ben) == firsts
    # Ben is about to give these their second vote.
    assert not set(firsts[:2]) & set(offered(cy))
    ann.post("/team/pilot", size=5)
    pilot = offered(ann)[:5]
    assert offered(ben)[:5] == offered(cy)[:5] == pilot
    for who, label in (("Ann", "include"), ("Ben", "include"), ("Cy", "exclude")):
        for id_ in pilot:
            project.label(id_, label if id_ == pilot[0] else "exclude", who)
    assert f"<strong>{project.counts().alpha:.2f}</strong>" in ann.get("/team").text


def test_records_that_are_shared_out_go_to_one_person_each(app, project):
    ann, ben = app.owner(project), app.invite(project, "Ben")
    ann.post("/team/options", twice="no", blinding="full")
    assert not set(offered(ann)[:2]) & set(offered(ben))


def test_a_request_that_waits_for_a_busy_project_holds_up_no_other(app, project, papers):
    other = app.create(papers, "other", criteria="heart")
    app.owner(project).get("/files")
    with (
        ThreadPoolExecutor() as threads,
        app.site.workspace.desks[project.folder].project.reading(),
    ):
        waiting = threads.submit(app.owner(project).get, "/")
        time.sleep(0.3)
        threads.submit(app.owner(other).get, "/").result(timeout=30)
        assert not waiting.done()
