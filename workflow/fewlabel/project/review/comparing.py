"""Two records side by side, with the words in which they differ."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from fewlabel.project.review.citations import PARTS, cite
from fewlabel.project.state import State

_NAMES = {"doi": "DOI", "pmid": "PMID"}
_MAX_CHARACTERS = 5000

# Runs of text, each with whether the other record lacks it.
Marked = list[tuple[str, bool]]


class Compared(NamedTuple):
    """One part of two citations."""

    name: str
    first: Marked
    second: Marked


def compare(state: State, first: int, second: int) -> list[Compared]:
    """The parts that either record has, the title first and the rest of the text last."""
    sides = [cite(state, record) for record in (first, second)]
    for side, record in zip(sides, (first, second), strict=True):
        text = state.records.texts[record].removeprefix(side["title"]).strip()
        side["text"] = text[:_MAX_CHARACTERS] + "…" * (len(text) > _MAX_CHARACTERS)
    return [
        Compared(_NAMES.get(part, part.capitalize()), *_marked(*texts))
        for part in dict.fromkeys(("title", *PARTS, "text"))
        if any(texts := [side.get(part, "")[: _MAX_CHARACTERS + 1] for side in sides])
    ]


def _marked(first: str, second: str) -> tuple[Marked, Marked]:
    """Letter case is no difference, and neither is a part that only one record has."""
    if not (first and second):
        return [(first, False)], [(second, False)]
    ours, theirs = (re.findall(r"\S+\s*", text) for text in (first, second))
    keys = ([word.casefold().strip().rstrip(".,;") for word in words] for words in (ours, theirs))
    steps = SequenceMatcher(None, next(keys), next(keys)).get_opcodes()
    return (
        [("".join(ours[start:end]), step != "equal") for step, start, end, _, _ in steps],
        [("".join(theirs[start:end]), step != "equal") for step, _, _, start, end in steps],
    )
