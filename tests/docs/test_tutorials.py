"""The tutorials' commands and cells work, and print what the pages show."""

import pytest

from support.stages import ROOT
from support.transcripts import missing_lines
from support.tutorials import follow

TUTORIALS = sorted((ROOT / "docs/tutorials").glob("*.md"))
SHOWN = """600 rows: 380 labelled
Label at http://127.0.0.1:8765/?token=…
  [#         ] 5 of 47 steps
  …
  [##########] 47 of 47 steps

  * stack   99.2  (98.3 to 99.7)
Accuracy: 0.84
933 of 1,000 predictions (93%) can be accepted.
"""
PRINTED = SHOWN.replace("token=…", "token=a1b2").replace("…", "[#####     ] 24 of 47 steps")


@pytest.mark.slow
@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.stem)
def test_a_tutorial_prints_what_it_shows(page, mirror, hub, tmp_path):
    steps = list(follow(page, tmp_path))
    assert steps
    problems = [
        "\n".join(["The page shows:", *missing, "but this was printed:", printed])
        for shown, printed in steps
        if (missing := missing_lines(shown, printed))
    ]
    assert not problems, "\n".join(problems)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("[#         ] 5 of", "[##        ] 10 of"),
        ("stack   99.2  (98.3", "stack  100.0  (97.9"),
        ("0.84", "0.86"),
        ("933 of 1,000 predictions (93%)", "941 of 1,000 predictions (94%)"),
        ("Accuracy", "Another line\nAccuracy"),
    ],
)
def test_what_differs_between_machines_is_accepted(old, new):
    assert old in PRINTED
    assert missing_lines(SHOWN, PRINTED.replace(old, new)) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Accuracy: 0.84\n", ""),
        ("380 labelled", "381 labelled"),
        ("380 labelled", "380 unlabelled"),
        ("47 of 47", "46 of 46"),
        ("* stack", "stack"),
        ("99.2", "89.2"),
        ("0.84", "0.48"),
        ("933 of", "833 of"),
        ("(93%)", "(83%)"),
        ("accepted.", "accepted. Or not."),
    ],
)
def test_one_missing_line_or_wrong_word_or_figure_is_found(old, new):
    (missing,) = missing_lines(SHOWN, PRINTED.replace(old, new))
    assert old.strip() in missing


def test_lines_must_come_in_order_and_as_often_as_they_are_shown():
    assert missing_lines("first\nsecond", "second\nfirst") == ["second"]
    assert missing_lines("twice\ntwice", "twice") == ["twice"]
