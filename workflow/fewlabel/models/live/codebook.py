"""What is known of a question's classes before any label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fewlabel.core.errors import InputError
from fewlabel.core.metrics import Task
from fewlabel.core.stored import Stored
from fewlabel.text.encoders.descriptions import describe_classes

MAX_NAME_WORDS = 4


@dataclass
class Codebook(Stored, tag="live/codebook"):
    """A task with each class's description, keywords and place among the levels, in its order."""

    task: Task
    descriptions: list[str]
    keywords: list[list[str]]
    # A class's parent, that one's parent, and so on.
    ancestors: list[list[str]]

    @classmethod
    def of(
        cls,
        task: Task,
        descriptions: Mapping[str, str],
        keywords: Mapping[str, Sequence[str]],
        parents: Mapping[str, str],
    ) -> "Codebook":
        """From mappings by class name. A parent need not be a class of the task."""
        return cls(
            task,
            [descriptions.get(name, "") for name in task.classes],
            [list(keywords.get(name, ())) for name in task.classes],
            [_ancestors(name, parents) for name in task.classes],
        )

    @property
    def names(self) -> list[str]:
        """Each class's own name in words, without its parent's.

        For a name that says nothing, such as "3", a short description stands in, or else "".
        """
        short = [
            name.removeprefix(f"{above[0]} > ") if above else name
            for name, above in zip(self.task.classes, self.ancestors, strict=True)
        ]
        return [
            name or (description if len(description.split()) <= MAX_NAME_WORDS else "")
            for name, description in zip(
                describe_classes(short, {}), self.descriptions, strict=True
            )
        ]

    @property
    def has_children(self) -> np.ndarray:
        """Which classes are parents."""
        parents = {name for above in self.ancestors for name in above}
        return np.array([name in parents for name in self.task.classes], bool)

    @property
    def relatives(self) -> np.ndarray:
        """Classes by classes: whether two are under the same top class, or one is that class."""
        lines = zip(self.task.classes, self.ancestors, strict=True)
        tops = np.array([above[-1] if above else name for name, above in lines])
        return (tops[:, None] == tops) & ~np.eye(len(tops), dtype=bool)


def _ancestors(name: str, parents: Mapping[str, str]) -> list[str]:
    line = [name]
    while line[-1] in parents:
        if parents[line[-1]] in line:
            raise InputError(f"In `parents`, {line[-1]!r} is under itself. Remove its parent.")
        line.append(parents[line[-1]])
    return line[1:]
