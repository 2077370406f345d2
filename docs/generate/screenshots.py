"""The manual's pictures of the app, taken in Chromium on the practice project.

Usage: python docs/generate/screenshots.py

The decisions in them are made by a rule on the words of the example's invented abstracts.
"""

import re
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import fewlabel
from fewlabel.project.practice import create_practice

DOCS = Path(__file__).parent.parent
OWNER, COLLEAGUE = "Reviewer A", "Reviewer B"


def screen(project: fewlabel.Project, rounds: int) -> None:
    """Two reviewers, of whom the second overlooks a study that only mentions a saving."""
    for _ in range(rounds):
        for record in project.next(1).itertuples():
            for name, words in ((COLLEAGUE, "cost|spending"), (OWNER, "cost|spending|saved|\\$")):
                if re.search(words, record.text, re.I):
                    project.label(record.id, "include", name)
                else:
                    project.label(record.id, "exclude", name, reason="No costs reported")


def main() -> None:
    sys.path.insert(0, str(DOCS.parent / "tests"))
    from support.app import App
    from support.page import Live, launch, shown

    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        app = App(Path(home))
        create_practice(folder := Path(home, "practice"), OWNER)
        with fewlabel.Project(folder) as project, Live(app) as live:
            app.invite(project, COLLEAGUE)
            screen(project, 4)
            while "cost" not in project.next(1).text[0]:
                screen(project, 1)
            page = launch(playwright).new_page(viewport={"width": 1280, "height": 700})
            page.goto(live.link_of(app.owner(project)))
            start = page.url
            shown(page)
            page.screenshot(path=DOCS / "label.png")
            screen(project, 48)
            for name in ("conflicts", "progress"):
                page.goto(start + name)
                page.screenshot(path=DOCS / f"{name}.png")


if __name__ == "__main__":
    main()
