"""The labelling page, in Chromium. These times are by the clock, with all cores in use."""

import tempfile
import time

import numpy as np
from playwright.sync_api import sync_playwright

from bench.projects import many_abstracts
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


def page():
    """100 decisions among 10,000 abstracts, three a second, with refits and the encoder at work;
    and the list of 100,000, as the median of five loads."""
    with sync_playwright() as playwright:
        tab = launch(playwright).new_page()
        tab.add_init_script(_STOPWATCH)
        path, rows = many_abstracts(10_000)
        with (
            tempfile.TemporaryDirectory() as folder,
            Server(folder, path, "--criteria", "trial") as server,
        ):
            tab.goto(server.link)
            for _ in range(100):
                tab.keyboard.press("i" if rows["included"][int(shown(tab)) - 1] else "e")
            shown(tab)
            yield (
                "key to next record, 95th percentile",
                f"{np.percentile(tab.evaluate('waits'), 95):.0f} ms",
            )
        arguments = [many_abstracts(100_000)[0], "--criteria", "trial", "--encoder", "none"]
        with tempfile.TemporaryDirectory() as folder, Server(folder, *arguments) as server:
            tab.goto(server.link)
            tab.wait_for_selector("#record[data-id]", timeout=600_000)
            for what, query in (
                ("a page of the list", "page=1000"),
                ("a search", "q=random+children"),
            ):
                seconds = []
                for _ in range(5):
                    start = time.perf_counter()
                    tab.goto(f"{server.address}/records?{query}")
                    seconds.append(time.perf_counter() - start)
                yield f"{what}, at 100,000", f"{1000 * np.median(seconds):.0f} ms"


BENCHMARKS = [page]
