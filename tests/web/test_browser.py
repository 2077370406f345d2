"""A few journeys in Chromium. What needs no browser is tested in the other files."""

import csv
import json
import os
import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect

import fewlabel
from support.page import Server, press, saved, shown

pytestmark = pytest.mark.xdist_group("browser")
HALLMARKS = [
    "inducing angiogenesis",
    "genomic instability",
    "sustaining proliferation",
    "evading growth suppressors",
    "resisting cell death",
    "enabling immortality",
    "activating invasion",
    "tumour inflammation",
    "cellular energetics",
    "avoiding immune destruction",
]


def labels(project, id_, question=None):
    standing = [entry for entry in project.history(id_, question) if entry["action"] == "vote"]
    return [entry["labels"] for entry in standing if not entry["undone"]]


def test_a_newcomer_goes_from_two_exports_to_a_resolved_conflict(visit, live, papers, tmp_path):
    (search := tmp_path / "search.ris").write_text(
        "TY  - JOUR\nTI  - Study 0 of the heart\nDO  - 10.1000/x0\nER  - \n"
        "TY  - JOUR\nTI  - Statins for the heart of a child\nER  - \n"
    )
    page = visit(live)
    page.locator("[type=file]").first.set_input_files([papers, search])
    expect(page.locator(".upload")).to_have_count(2)
    page.get_by_label("Your name").fill("Ann")
    page.get_by_label("Include if").fill("heart and statin")
    page.get_by_label("Use a pretrained encoder").uncheck()
    page.get_by_role("button", name="Create the project").click()
    expect(page.locator(".messages")).to_contain_text("62 records, 1 of them a duplicate")
    disputed = press(page, "i")
    saved(page)
    page.get_by_role("link", name="Team").click()
    page.get_by_label("Invite a colleague").fill("Bén")
    page.get_by_role("button", name="Make their link").click()

    ben = visit(live, page.inner_text("#invitation-link"))
    expect(ben.locator(".who")).to_contain_text("Bén")
    assert press(ben, "1") == disputed
    saved(ben)
    page.reload()
    page.get_by_role("link", name="Conflicts (1)").click()
    expect(page.locator(".sides")).to_contain_text("Wrong population")
    page.get_by_role("button", name="Resolve as include").click()
    expect(page.get_by_text("No conflict is open")).to_be_visible()
    page.get_by_role("link", name="Download the results").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV", exact=True).first.click()
    with Path(download.value.path()).open(encoding="utf-8-sig") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    assert (len(rows), rows[disputed]["fewlabel_label"]) == (62, "include")

    page.get_by_role("link", name="Team").click()
    page.get_by_role("button", name="Revoke").click()
    page.get_by_role("button", name="Yes, go ahead").click()
    expect(page.locator(".messages")).to_contain_text("no longer works")
    assert ben.reload().status == 403
    # No other server on this machine is sent a cookie, and a bookmark still finds its page.
    assert page.context.cookies("http://127.0.0.1:1/") == []
    page.goto(f"{live.address}/p/papers/records")
    expect(page.get_by_role("heading", name="Records")).to_be_visible()


def test_notes_reasons_maybes_and_undo(visit, live, app, papers):
    project = app.create(papers, criteria="heart and statin")
    project.configure(keywords=["stat*", "("])
    page = visit(live, live.link_of(app.owner(project)))
    first = press(page, "n", *"see", "Enter")
    expect(page.locator("#text mark")).to_have_text("statin")
    expect(page.locator("#text")).to_contain_text("<img src=x")
    page.reload()
    assert press(page, "r", *"mice", "Enter") == first
    saved(page)
    assert [(e["note"], e["reason"]) for e in project.history(first)] == [("see", "mice")]
    page.reload()
    press(page, "u")
    expect(page.locator("#saved")).to_contain_text("Undone: excluded “Study")
    assert (page.input_value("#note"), page.input_value("#reason")) == ("see", "mice")
    assert press(page, "s") == first
    # On a Russian keyboard, the key of I types ш. A second press at once is a slip.
    second = shown(page)
    page.evaluate(
        "for (const _ of [1, 2]) document.body.dispatchEvent("
        "new KeyboardEvent('keydown', {key: 'ш', code: 'KeyI', bubbles: true}))"
    )
    saved(page)
    assert (labels(project, second), project.counts().labelled) == ([["include"]], 1)

    project.label(stale := shown(page), "include", "Ann")
    press(page, "e")
    expect(page.locator("#refused")).to_contain_text("since this page showed it")
    assert project.history(stale)[-1]["labels"] == ["include"]
    for id_ in project.next(60).id:
        if id_ != first:
            project.label(id_, "exclude", "Ann")
    page.reload()
    expect(page.locator("#refused")).to_contain_text("was not saved")
    expect(page.locator(".marks")).to_contain_text("You marked this maybe Your note: see")
    press(page, "i")
    expect(page.locator("#record")).to_contain_text("No record is left")


def test_many_classes_are_found_by_typing(visit, live, app, papers):
    project = app.create(papers, classes=HALLMARKS, multi_label=True)
    page = visit(live, live.link_of(app.owner(project)))
    both = press(page, *"gen", "Enter", *"in", "ArrowDown", "ArrowUp", "Enter")
    expect(page.locator(".chosen button")).to_have_count(2)
    page.keyboard.press("Enter")
    saved(page)
    assert labels(project, both) == [["genomic instability", "inducing angiogenesis"]]
    # One Enter too many, a letter and Enter, and a word after Escape: none of them decides.
    same = press(page, "Enter", "S", "Enter", "Escape", "Escape", *"tum")
    expect(page.get_by_role("option")).to_have_text(["tumour inflammation"])
    project.rename_class("tumour inflammation", "inflamed")
    assert press(page, "Enter", "Enter") == same
    neither = press(page, "0")
    saved(page)
    assert (labels(project, same), labels(project, neither)) == ([["inflamed"]], [[]])
    press(page, "Alt+u")
    expect(page.locator("#saved")).to_contain_text("Undone")
    press(page, *"inflamed")
    expect(page.get_by_role("option")).to_have_text(["inflamed"])
    assert project.counts().labelled == 2


def test_several_questions_on_one_screen(visit, live, app, papers):
    findings = {"heart": ["large"], "lung": ""}
    questions = {
        "state": {"classes": ["normal", "abnormal"]},
        "findings": {"classes": findings, "multi_label": True, "only_if": {"state": "abnormal"}},
    }
    project = app.create(papers, questions=questions)
    page = visit(live, live.link_of(app.owner(project)))
    normal, abnormal = press(page, "1"), press(page, "2", "2", "3", "Enter")
    saved(page)
    assert (labels(project, normal), labels(project, normal, "findings")) == ([["normal"]], [])
    assert labels(project, abnormal, "findings") == [["heart > large", "lung"]]
    press(page, "u")
    expect(page.locator("[aria-pressed=true]")).to_have_count(3)
    expect(page.locator("#saved")).to_contain_text("Undone")
    assert labels(project, abnormal) == labels(project, abnormal, "findings") == []


def test_decisions_outlive_a_killed_server_a_closed_tab_and_an_upgrade(visit, papers, tmp_path):
    task = ("--criteria", "heart", "--encoder", "none", "--labeller", "first")
    with Server(tmp_path / "p", papers, *task) as server:
        page, project = visit(server), fewlabel.Project(tmp_path / "p")
        ids = [press(page, "i")]
        saved(page)
        server.stop(signal.SIGKILL)
        ids += [press(page, "i"), press(page, "e")]
        expect(page.locator("#trouble")).to_contain_text("does not answer")
        expect(page.locator("#saved")).to_have_text("Not saved yet: 2.")
        # As the first version's page would have left it.
        identity = project.settings["identity"]
        old = {"action": "label", "id": "soil59", "labels": ["exclude"], "by": "second"}
        old |= {"project": identity, "request": "r", "time": 0}
        page.evaluate("([k, v]) => localStorage.setItem(k, v)", [f"{identity}/r", json.dumps(old)])
        page.close()
        server.start()
        (page := page.context.new_page()).goto(server.address)
        saved(page)
        assert shown(page) not in ids
        assert server.stop() == 0
    deciders = [[entry["labeller"] for entry in project.history(id_)] for id_ in [*ids, "soil59"]]
    assert deciders == [["first"], ["first"], ["first"], ["second"]]


@pytest.mark.parametrize(
    ("task", "scheme", "width"),
    [({"criteria": "heart"}, "light", 1280), ({"classes": HALLMARKS}, "dark", 360)],
)
def test_every_screen_is_accessible(visit, live, app, papers, task, scheme, width):
    axe = os.environ.get("FEWLABEL_AXE") or pytest.skip("needs axe.min.js, named by FEWLABEL_AXE")
    project = app.create(papers, **task)
    ann, (first, second, *_) = app.owner(project), project.settings["classes"]
    app.invite(project, "Ben")
    project.label("heart0", first, "Ann", "A note")
    project.label("heart0", second, "Ben")
    project.label("heart3", first, "Ann")
    new = app.owner().upload("/new/upload", papers, batch="0" * 16).headers["location"]
    viewport = {"width": width, "height": 800}
    page = visit(live, live.link_of(ann), color_scheme=scheme, viewport=viewport)
    page.add_init_script(path=axe)
    paths = ["/", "/records", "/record?id=heart0", "/conflicts", "/progress", "/team", "/files"]
    paths = [ann.root + path for path in [*paths, "/start", "/class?class=1"]]
    for path in [*paths, app.owner().root + "/", new]:
        page.goto(live.address + path)
        if path == paths[0]:
            press(page, *"in" * ("classes" in task))
        found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")
        assert [(path, v["id"], v["nodes"][0]["html"]) for v in found["violations"]] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
