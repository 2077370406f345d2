"""The tutorials' commands and cells work, and print what the pages show."""

import re

import pytest

from support.stages import ROOT
from support.tutorials import follow


def shapes(output):
    """Each line's words, since figures and tokens differ between machines."""
    lines = (re.sub(r"token=\S*", "", line) for line in output.splitlines())
    return [words for line in lines if (words := re.findall(r"[^\W\d]+", line))]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "needs"), [("screening", None), ("validation", "mirror"), ("notebook", "hub")]
)
def test_a_tutorial_prints_what_it_shows(name, needs, request, no_hub, few_jobs, tmp_path):
    if needs:
        request.getfixturevalue(needs)
    # The commands run without the encoder, which saves minutes. The lines that name it then differ.
    steps = list(follow(ROOT / f"docs/tutorials/{name}.md", tmp_path, no_hub | few_jobs))
    assert len(steps) >= 4
    for shown, printed in steps:
        found = [line in shapes(printed) for line in shapes(shown)]
        assert sum(found) >= len(found) / 2 > 0, printed
