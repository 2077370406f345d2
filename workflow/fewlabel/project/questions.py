"""A project's questions and their classes, as they stand."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from fewlabel.core.errors import InputError
from fewlabel.core.settings import suggest
from fewlabel.project.store.database import Store

Labels = tuple[str, ...]
Kind = Literal["screening", "classifying"]
# What stands between a class's parent and its own name.
LEVEL = " > "


@dataclass(frozen=True)
class Class:
    """One possible answer. `name` includes its parents, as in "lung > nodule"."""

    number: int
    name: str
    own_name: str
    description: str
    keywords: tuple[str, ...]
    parent: str | None
    # Decisions up to this number are asked for again, since the class has been split.
    reopened: int


@dataclass(frozen=True)
class Question:
    """What is asked of the records. A project without a task has one with no kind and no class."""

    number: int = 0
    name: str = ""
    kind: Kind | None = None
    multi_label: bool = False
    # The class that screening looks for. Its description is the criteria.
    positive: str | None = None
    # By name, each parent before its children.
    classes: Mapping[str, Class] = field(default_factory=dict)
    # It is asked of a record only if each of these questions got one of these classes.
    only_if: Mapping[int, frozenset[str]] = field(default_factory=dict)
    reasons: tuple[str, ...] = ()
    # `columns` are the input's columns that hold its labels, and `inferred` marks a question that
    # was made from those.
    options: Mapping[str, Any] = field(default_factory=dict)
    # The present name for each class number that was ever used, unless the class was removed.
    names: Mapping[int, str] = field(default_factory=dict)
    # The other names that a class answers to: earlier ones, and its own without its parents.
    aliases: Mapping[str, str] = field(default_factory=dict)

    @property
    def screens(self) -> bool:
        """Whether the question is one of screening."""
        return self.kind == "screening"

    @property
    def descriptions(self) -> dict[str, str]:
        """Each class's description."""
        return {name: entry.description for name, entry in self.classes.items()}

    @property
    def parents(self) -> dict[str, str]:
        """The parent of each class that has one."""
        return {name: entry.parent for name, entry in self.classes.items() if entry.parent}

    @property
    def keywords(self) -> dict[str, tuple[str, ...]]:
        """The keywords of each class that has some."""
        return {name: entry.keywords for name, entry in self.classes.items() if entry.keywords}

    def find(self, name: str) -> Class:
        """The class that has this name, or has had it."""
        if isinstance(name, list | tuple | set | dict):
            raise InputError(f"Name one class at a time, not {name!r}.")
        if (found := self.classes.get(self.aliases.get(name, name))) is None:
            raise InputError(f"There is no class {name!r}. {suggest(str(name), self.classes)}")
        return found

    def with_descendants(self, name: str) -> list[str]:
        """A class and all that are under it."""
        family = {name: None}
        for other in self.classes.values():
            if other.parent in family:
                family[other.name] = None
        return list(family)

    def labels_of(self, numbers: Iterable[int]) -> Labels:
        """A decision's classes, by their present names."""
        return tuple(sorted({self.names[number] for number in numbers if number in self.names}))

    def numbers_of(self, labels: Iterable[str]) -> tuple[int, ...]:
        """The numbers to store for an answer, which must suit the question."""
        numbers = tuple(sorted({self.find(name).number for name in labels}))
        if len(numbers) != 1 and not self.multi_label:
            raise InputError(f"A record takes exactly one of {', '.join(self.classes)}.")
        return numbers


@dataclass
class _QuestionRow:
    number: int
    name: str
    kind: Kind
    multi_label: int
    positive: int | None
    only_if: dict[str, list[int]]
    reasons: tuple[str, ...]
    options: dict[str, Any]
    removed: int


@dataclass
class _ClassRow:
    number: int
    question: int
    name: str
    description: str
    keywords: tuple[str, ...]
    parent: int | None
    merged_into: int | None
    removed: int
    reopened: int
    position: int


def read_questions(store: Store) -> list[Question]:
    """The questions that have not been removed, in the order in which they were made."""
    class_rows, questions = store.read("classes", _ClassRow), dict[int, Question]()
    for row in store.read("questions", _QuestionRow):
        if row.removed:
            continue
        rows = [entry for entry in class_rows if entry.question == row.number]
        classes = _present_classes(rows)
        names = {entry.number: entry.name for entry in classes.values()}
        merged = [entry for entry in rows if entry.merged_into in names]
        names |= {entry.number: names[entry.merged_into or 0] for entry in merged}
        # A condition can only name an earlier question.
        only_if = {
            other.number: frozenset(
                name for label in other.labels_of(numbers) for name in other.with_descendants(label)
            )
            for other, numbers in ((questions[int(key)], on) for key, on in row.only_if.items())
        }
        questions[row.number] = Question(
            row.number,
            row.name,
            row.kind,
            bool(row.multi_label),
            names.get(row.positive or 0),
            classes,
            only_if,
            row.reasons,
            row.options,
            names,
            _aliases(classes, {entry.name: names[entry.number] for entry in merged}),
        )
    return list(questions.values())


def _present_classes(rows: list[_ClassRow]) -> dict[str, Class]:
    children: dict[int | None, list[_ClassRow]] = {}
    for row in sorted(rows, key=lambda row: (row.position, row.number)):
        if row.merged_into is None and not row.removed:
            children.setdefault(row.parent, []).append(row)
    classes: dict[str, Class] = {}

    def add_children(number: int | None, parent: str | None) -> None:
        for row in children.get(number, ()):
            name = row.name if parent is None else f"{parent}{LEVEL}{row.name}"
            classes[name] = Class(
                row.number, name, row.name, row.description, row.keywords, parent, row.reopened
            )
            add_children(row.number, name)

    add_children(None, None)
    return classes


def _aliases(classes: Mapping[str, Class], former: Mapping[str, str]) -> dict[str, str]:
    bearers: dict[str, list[str]] = {}
    for entry in classes.values():
        bearers.setdefault(entry.own_name, []).append(entry.name)
    short = {own: names[0] for own, names in bearers.items() if len(names) == 1}
    return {alias: name for alias, name in {**former, **short}.items() if alias not in classes}
