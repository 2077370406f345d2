"""The app, in Chromium. These times are by the clock, with all cores in use."""

import tempfile
import threading
import time

import httpx
import numpy as np
from playwright.sync_api import sync_playwright

import fewlabel
from bench.projects import many_abstracts
from fewlabel.project import team
from support.page import Server, launch, shown

# From each key press to the first frame that shows another record.
_STOPWATCH = """
window.waits = [];
addEventListener("keydown", ({timeStamp}) => {
  const id = () => document.getElementById("record").dataset.id, before = id();
  const look = () => id() && id() !== before
    ? setTimeout(() => waits.push(performance.now() - timeStamp))
    : requestAnimationFrame(look);
  requestAnimationFrame(look);
}, true);
"""
_COLLEAGUES = 4


def _review(server, project, name, included, done, saves):
    """A reviewer who decides once a second, with the requests that the page makes."""
    with project.changing() as state:
        token, question = team.invite(state, name), state.question()
    sender = {"project": project.settings["identity"], "by": name, "question": question.number}
    options = {"headers": {"Origin": server.address}, "trust_env": False, "timeout": 600}
    with httpx.Client(base_url=server.address, **options) as client:
        client.get("/", params={"token": token})
        while not done.wait(1):
            record = client.post("/api/offers", json=sender).json()["records"][0]
            label = question.classes["include" if included[int(record["id"]) - 1] else "exclude"]
            sent = {"action": "vote", "id": record["id"], "seen": record["seen"]}
            sent["answers"] = [{"question": question.number, "classes": [label.number]}]
            sent["request"] = f"{name}.{len(saves)}"
            answer = client.post("/api/decisions", json=sender | sent).raise_for_status()
            saves.append(answer.elapsed.total_seconds())


def _five_reviewers(tab):
    path, rows = many_abstracts(10_000)
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, path, "--criteria", "trial") as server,
        fewlabel.Project(folder) as project,
    ):
        tab.goto(server.link)
        tab.wait_for_selector("#record[data-id]", timeout=600_000)
        done, saves = threading.Event(), []
        colleagues = [
            threading.Thread(
                target=_review, args=[server, project, f"r{n}", rows["included"], done, saves]
            )
            for n in range(_COLLEAGUES)
        ]
        for colleague in colleagues:
            colleague.start()
        try:
            for _ in range(100):
                tab.keyboard.press("i" if rows["included"][int(shown(tab)) - 1] else "e")
            shown(tab)
        finally:
            done.set()
            for colleague in colleagues:
                colleague.join()
        assert len(project.counts().labellers) == _COLLEAGUES + 1
        waits = np.percentile(tab.evaluate("waits"), 95)
        yield "key to next record, 95th percentile", f"{waits:.0f} ms"
        yield "a decision to disk, median", f"{1000 * np.median(saves):.0f} ms"


def _long_list(tab):
    arguments = [many_abstracts(100_000)[0], "--criteria", "trial", "--encoder", "none"]
    with tempfile.TemporaryDirectory() as folder, Server(folder, *arguments) as server:
        tab.goto(server.link, timeout=600_000)
        tab.wait_for_selector("#record[data-id]", timeout=600_000)
        start_page = tab.url
        for what, query in (("a page of the list", "page=1000"), ("a search", "q=random+children")):
            seconds = []
            for _ in range(5):
                start = time.perf_counter()
                tab.goto(f"{start_page}records?{query}", timeout=600_000)
                seconds.append(time.perf_counter() - start)
            yield f"{what}, at 100,000", f"{1000 * np.median(seconds):.0f} ms"


def page():
    """100 decisions among 10,000 abstracts, three a second, with refits, the encoder and four
    more reviewers at work; and the list of 100,000, as the median of five loads."""
    with sync_playwright() as playwright:
        tab = launch(playwright).new_page()
        tab.add_init_script(_STOPWATCH)
        yield from _five_reviewers(tab)
        yield from _long_list(tab)


BENCHMARKS = [page]
