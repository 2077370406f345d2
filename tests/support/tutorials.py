"""Follow a tutorial: run its commands and cells in order, as its reader would."""

import contextlib
import io
import re
import signal
import subprocess

import fewlabel
from support.commands import ENVIRONMENT, run
from support.stages import ROOT

# A command or a cell, and the output that the page shows for it.
STEP = re.compile(r"```(sh|python)\n(.*?)```\n\n```text\n(.*?)```", re.DOTALL)


def follow(page, folder):
    """What the page shows and what was printed, for each step. `folder` stands in for the clone."""
    for name in ("docs", "resources"):
        (folder / name).symlink_to(ROOT / name)
    text, names = page.read_text(), {}
    assert len(STEP.findall(text)) == len(re.findall(r"```(?:sh|python)", text))
    for language, code, shown in STEP.findall(text):
        if language == "python":
            with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(code, names)
            yield shown, printed.getvalue()
        elif code.startswith("fewlabel label"):
            yield shown, _screen(code, folder)
        else:
            yield shown, run("bash", "-c", code, cwd=folder)


def _screen(command, folder):
    """Start the page, decide thirty records by the example's labels, and press Ctrl+C."""
    rows = fewlabel.read(ROOT / "resources/example/abstracts.csv", document="abstract")
    relevant = set(rows["abstract"][["cost" in (own or ()) for own in rows["labels"]]])
    server = subprocess.Popen(
        ["bash", "-c", f"exec {command}"],
        cwd=folder,
        env=ENVIRONMENT | {"BROWSER": "true"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    printed = ""
    while "token=" not in printed and server.poll() is None:
        printed += server.stdout.readline()
    try:
        with fewlabel.Project(folder / re.search(r"--out (\S+)", command)[1]) as project:
            project.prepare()  # it would keep pace with a person
            for _ in range(30):
                (id_,) = project.next(1)["id"]
                project.label(id_, "include" if id_ in relevant else "exclude")
    finally:
        server.send_signal(signal.SIGINT)
    return printed + server.communicate()[0]
