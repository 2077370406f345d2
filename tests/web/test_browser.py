import csv
import os
import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import fewlabel
from support.page import Server, launch, press, shown

pytestmark = pytest.mark.xdist_group("browser")
SCREENING = ("--criteria", "heart and statin", "--encoder", "none", "--labeller", "first")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright) or pytest.skip("needs Chromium")


@pytest.fixture
def visit(browser):
    """Opens a server's page in a browser profile of its own, and fails on any script error."""
    contexts, problems = [], []

    def open_page(server, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda line: "Security Policy" in line.text and problems.append(line))
        page.on(
            "request", lambda r: r.url.startswith((server.address, "data:")) or problems.append(r)
        )
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(server.link)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


def saved(page):
    expect(page.locator("#saved")).to_contain_text("Saved")


def screen(page, count):
    ids = []
    for _ in range(count):
        ids.append(shown(page))
        page.keyboard.press("i" if "heart" in ids[-1] else "e")
    saved(page)
    return ids


def test_from_a_file_to_an_export_and_a_report(visit, papers, tmp_path, no_hub, few_jobs):
    with Server(tmp_path / "p", papers, env=no_hub | few_jobs) as server:
        page = visit(server)
        expect(page.get_by_role("heading", name="60 records")).to_be_visible()
        page.fill("[name=criteria]", "heart and statin")
        page.fill("[name=keywords]", "stat*, (")
        page.get_by_role("button", name="Start labelling").click()
        assert "heart" in shown(page)
        expect(page.locator("#text mark")).to_have_text("statin")
        expect(page.locator("#text")).to_contain_text("<img src=x")
        assert page.get_attribute("#link", "href").startswith("https://doi.org/10.1000/x")
        expect(page.locator("#opinion")).to_be_hidden()
        page.get_by_role("link", name="Progress").click()
        page.click("#run")
        expect(page.locator("#training")).to_contain_text("The run failed.", timeout=120_000)
        page.goto(server.address)
        ids = screen(page, 32)
        assert len(set(ids)) == 32
        assert sum("heart" in id_ for id_ in ids) == 20
        page.get_by_role("link", name="Progress").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()
        with Path(download.value.path()).open(encoding="utf-8-sig") as file:
            assert len(list(csv.DictReader(file))) == 60
        page.click("#run")
        page.get_by_role("link", name="Open the report").click(timeout=400_000)
        expect(page.locator(".verdict").first).to_be_visible()
    assert len(list((tmp_path / "p/results/models").iterdir())) == 1


def test_keys_for_a_note_a_reason_a_maybe_and_undo(visit, papers, tmp_path):
    with Server(tmp_path / "p", papers, *SCREENING) as server:
        page, project = visit(server), fewlabel.Project(tmp_path / "p")
        first = press(page, "n", *"see", "Enter", "r", *"mice", "Enter")
        maybe = press(page, "s")
        shown(page)
        page.evaluate("for (const _ of [1, 2]) document.querySelector('[data-key=i]').click()")
        saved(page)
        assert project.status()["classes"] == {"include": 1, "exclude": 1}
        assert project.status()["prisma"]["reasons"] == {"mice": 1}
        assert project.history(first)[0]["note"] == "see"
        press(page, "m")
        expect(page.locator("#opinion")).to_contain_text("Words for it")
        press(page, "u")
        saved(page)
        page.reload()
        press(page, "u")
        saved(page)
        assert shown(page) == maybe
        assert (project.status()["labelled"], project.status()["skipped"]) == (1, 0)
        project.start_audit(5)
        page.reload()
        audited = press(page, "m")
        expect(page.locator("#opinion")).to_contain_text("stays hidden")
        assert page.request.get(f"{server.address}/api/opinion?id={audited}").json() is None


def test_many_classes_for_sentences_in_their_documents(visit, tmp_path):
    rows = [f"s{n},d{n // 3},Sentence number{n} of text{n // 3}." for n in range(30)]
    (file := tmp_path / "rows.csv").write_text("\n".join(["id,paper,text", *rows]))
    names = ",".join(f"topic {n}" for n in range(77))
    arguments = [
        file,
        "--document",
        "paper",
        "--classes",
        names,
        "--multi-label",
        "--encoder",
        "none",
    ]
    with Server(tmp_path / "p", *arguments) as server:
        page = visit(server)
        number = int(shown(page)[1:])
        expect(page.locator(".sentence")).to_contain_text(f"number{number} ")
        assert page.inner_text(".reading").count(f"text{number // 3}.") == 3
        both = press(page, "7", "Enter", "4", "2", "Enter", "Enter")
        neither = press(page, "Enter")
        saved(page)
    project = fewlabel.Project(tmp_path / "p")
    assert project.history(both)[0]["labels"] == ["topic 42", "topic 7"]
    assert project.history(neither)[0]["labels"] == []


def test_two_labellers_decide_blind_and_settle_their_conflict(visit, papers, tmp_path):
    with Server(tmp_path / "p", papers, *SCREENING) as server:
        first, second = visit(server), visit(server)
        second.click(".who summary")
        second.fill("[name=labeller]", "sécond")
        second.get_by_role("button", name="Switch").click()
        disputed = shown(second)
        assert press(first, "i") == disputed
        saved(first)
        other_tab = second.context.new_page()
        other_tab.goto(f"{server.address}/record?id={disputed}")
        expect(other_tab.locator("#standing")).to_have_text("awaits your opinion")
        press(second, "e")
        saved(second)
        first.goto(f"{server.address}/records?show=conflict")
        expect(first.locator("tbody")).to_contain_text("sécond: exclude")
        first.click("tbody a")
        first.check("[value=include]")
        first.get_by_role("button", name="Settle").click()
        expect(first.locator("ol li")).to_have_count(3)
    status = fewlabel.Project(tmp_path / "p").status()
    assert (status["conflicts"], status["classes"]["include"]) == ([], 1)
    assert status["labellers"] == {"first": 1, "sécond": 1}


def test_decisions_outlive_a_killed_server_and_a_closed_tab(visit, papers, tmp_path):
    with Server(tmp_path / "p", papers, *SCREENING) as server:
        page = visit(server)
        ids = screen(page, 2)
        server.stop(signal.SIGKILL)
        ids += [press(page, "i"), press(page, "e")]
        expect(page.locator("#trouble")).to_contain_text("does not answer")
        expect(page.locator("#saved")).to_have_text("Not saved yet: 2.")
        server.start("--labeller", "first")
        saved(page)
        expect(page.locator("#trouble")).to_be_hidden()
        server.stop(signal.SIGKILL)
        ids.append(press(page, "e"))
        page.close()
        server.start()
        (page := page.context.new_page()).goto(server.address)
        saved(page)
        assert shown(page) not in ids
        assert server.stop() == 0
    project = fewlabel.Project(tmp_path / "p")
    assert [[entry["labeller"] for entry in project.history(id_)] for id_ in ids] == [["first"]] * 5


@pytest.mark.parametrize(
    ("task", "scheme", "width"),
    [
        (SCREENING, "light", 1280),
        (SCREENING, "dark", 360),
        (("--classes", "a,b", "--encoder", "none"), "dark", 360),
    ],
)
def test_every_screen_is_accessible(visit, papers, tmp_path, task, scheme, width):
    axe = os.environ.get("FEWLABEL_AXE") or pytest.skip("needs axe.min.js, named by FEWLABEL_AXE")
    with Server(tmp_path / "p", papers, *task) as server:
        page = visit(server, color_scheme=scheme, viewport={"width": width, "height": 800})
        decided = press(page, "i", "1")
        saved(page)
        for path in ("/", "/start", "/progress", "/records", f"/record?id={decided}", "/report"):
            page.goto(server.address + path)
            if path == "/":
                shown(page)
            page.evaluate(Path(axe).read_text())
            found = page.evaluate("axe.run({preload: false})")["violations"]
            assert [(path, v["id"], v["nodes"][0]["html"]) for v in found] == []
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path
