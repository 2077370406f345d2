"""The app on a port of its own, and a person at its pages."""

import re
import shutil
import signal
import subprocess
import sys
import threading

import uvicorn

from fewlabel.web.server import listen
from support.commands import ENVIRONMENT

# Just over the time that the page gives a record before it takes a key.
READING_MS = 270
FEWLABEL = (sys.executable, "-m", "fewlabel")


class Server:
    """`fewlabel label`, or with `app=True` `fewlabel app`, in a process of its own."""

    def __init__(self, folder, *arguments, program=FEWLABEL, env=None, app=False):
        command = ["app", "--home"] if app else ["label", "--out"]
        self.command = [*program, *command, str(folder), "--no-browser"]
        self.env, self.port = ENVIRONMENT | (env or {}), 0
        self.start(*arguments)

    def start(self, *arguments):
        command = [*self.command, "--port", str(self.port), *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=self.env)
        printed = re.search(r"(http\S+?(?::(\d+))?)/\?token=(.*)", self.process.stdout.readline())
        self.link, self.address, self.port, self.token = printed.group(0, 1, 2, 3)

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        self.process.communicate()
        return self.process.returncode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.stop()


class Live:
    """A `support.app.App`, served from a thread for a browser."""

    def __init__(self, app):
        self.listener = listen(0)
        self.address = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        self.link = f"{self.address}/?token={app.site.token}"
        config = uvicorn.Config(app.asgi, log_level="error", ws="none", timeout_graceful_shutdown=3)
        self.server = uvicorn.Server(config)
        self.thread = threading.Thread(target=self.server.run, args=[[self.listener]], daemon=True)
        self.thread.start()

    def link_of(self, client):
        """The link that signs in the person of a `support.app.Client`, at their project."""
        return f"{self.address}{client.root}/?token={client.token}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.should_exit = True
        self.thread.join()


def launch(playwright):
    """The system's Chromium, or None."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    return program and playwright.chromium.launch(executable_path=program)


def shown(page):
    """The id of the record on the page, once it can be decided."""
    record = page.wait_for_selector("#record[data-id]:not([data-id=''])")
    page.wait_for_timeout(READING_MS)
    return record.get_attribute("data-id")


def press(page, *keys):
    """Decide the record on the page, and return its id."""
    id_ = shown(page)
    for key in keys:
        page.keyboard.press(key)
    return id_


def saved(page):
    """Wait until all of the page's decisions are on disk."""
    page.wait_for_selector("#saved:text-is('Saved.')")
