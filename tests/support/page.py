"""`fewlabel label` in a process of its own, and a person at its page."""

import re
import shutil
import signal
import subprocess
import sys

from support.commands import ENVIRONMENT

# Just over the time that the page gives a record before it takes a key.
READING_MS = 270


class Server:
    def __init__(self, folder, *arguments, program=(sys.executable, "-m", "fewlabel"), env=None):
        self.command = [*program, "label", "--out", str(folder), "--no-browser"]
        self.env, self.port = ENVIRONMENT | (env or {}), 0
        self.start(*arguments)

    def start(self, *arguments):
        command = [*self.command, "--port", str(self.port), *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=self.env)
        printed = re.search(r"(http://.*:(\d+))/\?token=(.*)", self.process.stdout.readline())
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
