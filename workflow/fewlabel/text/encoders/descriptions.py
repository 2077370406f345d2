"""What an encoder is told about each class: a description, or else a name that means something."""

import re
from collections.abc import Mapping, Sequence

# Answers and filler, which say nothing of what a class is about.
_EMPTY_WORDS = frozenset(
    """yes no true false none other include included exclude excluded relevant irrelevant class
    label category group type cluster topic""".split()  # noqa: SIM905
)


def describe_classes(classes: Sequence[str], descriptions: Mapping[str, str]) -> list[str]:
    """A text for each class, which is empty if nothing is known of it."""
    return [descriptions.get(name, "").strip() or _spoken(name) for name in classes]


def _spoken(name: str) -> str:
    spaced = re.sub(r"[_\s]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).strip()
    words = re.findall(r"[^\W\d]+", spaced.lower())
    telling = any(len(word.encode()) > 1 and word not in _EMPTY_WORDS for word in words)
    return spaced if telling else ""
