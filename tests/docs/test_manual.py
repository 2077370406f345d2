"""The manual's links lead somewhere, and it names every command and flag."""

import re

from fewlabel.cli.options import build_parser
from support.stages import ROOT

PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w\- ]", "", own).lower().replace(" ", "-") for own in headings}


def test_every_link_has_its_target():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert not broken


def test_the_commands_and_flags_are_those_of_the_manual():
    commands = build_parser()._subparsers._group_actions[0].choices
    flags = {flag for own in commands.values() for flag in own._option_string_actions}
    interface = (ROOT / "docs/interface.md").read_text()
    assert set(re.findall(r"`fewlabel (\w+)", interface)) == set(commands)
    assert set(re.findall(r"(?<![\w!-])--[a-z][a-z-]+", interface)) == flags - {"-h"}
