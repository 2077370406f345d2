import csv

import pytest
from playwright.sync_api import expect, sync_playwright

from support.app import App
from support.page import Live, launch

TOPICS = {"heart": "cardiac statin artery infarction", "soil": "clay nitrogen harvest tillage"}


@pytest.fixture
def papers(tmp_path):
    """Sixty records, of which every third is about the heart."""
    with (path := tmp_path / "papers.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "title", "abstract", "doi"])
        for n in range(60):
            topic = "soil" if n % 3 else "heart"
            text = f"We studied {TOPICS[topic]} in cohort c{n}. <img src=x onerror=alert(1)>"
            writer.writerow([f"{topic}{n}", f"Study {n} of the {topic}", text, f"10.1000/x{n}"])
    return path


@pytest.fixture
def app(tmp_path):
    made = App(tmp_path / "home")
    yield made
    made.site.workspace.close()


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=8_000)
    with sync_playwright() as playwright:
        yield launch(playwright) or pytest.skip("needs Chromium")


@pytest.fixture
def visit(browser):
    """Opens a link in a browser profile of its own, and fails on any script error."""
    contexts, problems = [], []

    def open_page(server, link=None, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", problems.append)
        page.on("console", lambda line: "Security Policy" in line.text and problems.append(line))
        page.on(
            "request", lambda r: r.url.startswith((server.address, "data:")) or problems.append(r)
        )
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(link or server.link)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def live(app):
    with Live(app) as running:
        yield running
