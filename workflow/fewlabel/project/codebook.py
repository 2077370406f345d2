"""Set up questions, and edit their classes. No decision is touched. Use within `State.changing`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from fewlabel.core.errors import InputError
from fewlabel.core.limits import MAX_LABELS
from fewlabel.core.settings import suggest
from fewlabel.ingest.columns.headings import NO_CLASS, fold
from fewlabel.ingest.source_settings import EXCLUDE, INCLUDE
from fewlabel.project.questions import LEVEL, Class, Kind, Question
from fewlabel.project.state import State

# Names; or by name, a description or the classes under it.
Classes = Iterable[Any] | Mapping[str, Any]
MAX_QUESTIONS, MAX_LEVELS = 100, 8
_OPTIONS = "criteria classes multi_label only_if descriptions keywords reasons column".split()  # noqa: SIM905
_DEFAULT_NAMES = {"screening": "screening", "classifying": "label"}

# A question's option: it takes several classes only because a file gave some record several.
SEVERAL_BY_FILE = "several_by_file"


def add_questions(state: State, questions: Mapping[str, Mapping[str, Any]]) -> None:
    """Add each question of a mapping, or bring it up to date. docs/labelling.md has its keys."""
    if not isinstance(questions, Mapping) or not questions:
        raise InputError("`questions` must map each question's name to its classes or criteria.")
    for name, given in questions.items():
        if not isinstance(given, Mapping):
            raise InputError(f"The question {name!r} needs the key `classes`, or `criteria`.")
        for key in sorted(map(str, given.keys() - _OPTIONS)):
            raise InputError(f"The question {name!r} has no key `{key}`. {suggest(key, _OPTIONS)}")
        try:
            set_question(state, str(name), **given)
        except InputError as error:
            raise InputError(f"In the question {name!r}: {error}") from None


def set_question(
    state: State,
    name: str | None,
    criteria: str | None = None,
    classes: Classes | None = None,
    multi_label: bool = False,
    only_if: Mapping[str, Any] | None = None,
    descriptions: Mapping[str, str] | None = None,
    keywords: Mapping[str, Iterable[str]] | None = None,
    reasons: Iterable[str] | None = None,
    column: str | None = None,
) -> Question:
    """Make a question, or add to the one of this name. Without a name, it is the first."""
    if criteria is not None and (classes is not None or multi_label):
        raise InputError("Give criteria to screen, or classes to classify, but not both.")
    if not isinstance(criteria, str | None):
        raise InputError(f"The criteria must be a text, not {criteria!r}.")
    kind: Kind = "classifying" if criteria is None else "screening"
    wanted = None if name is None else name.strip().casefold()
    question = next((q for q in state.questions if wanted in (None, q.name.casefold())), None)
    if question is None:
        question = new_question(state, _DEFAULT_NAMES[kind] if name is None else name, kind)
    elif question.kind != kind and (criteria is not None or classes is not None or multi_label):
        what = "project" if len(state.questions) == 1 else "question"
        raise InputError(f"This is a {question.kind} {what}. Add a question for another task.")

    if criteria is not None and question.positive is None:
        positive = add_class(state, question, INCLUDE)
        add_class(state, question, EXCLUDE)
        state.store.update("questions", question.number, positive=positive.number)
    _add_classes(state, question, classes if classes is not None else (), None, 0)
    question = _current(state, question)
    if criteria is not None:
        edit_class(state, question, question.positive or INCLUDE, description=criteria)
    for class_name, description in _mapping(descriptions, "descriptions").items():
        edit_class(state, question, class_name, description=description)
    for class_name, words in _mapping(keywords, "keywords").items():
        edit_class(state, question, class_name, keywords=words)

    changes: dict[str, Any] = {"multi_label": bool(multi_label) or question.multi_label}
    if state.settings.get("multi_label") and len(state.questions) == 1 and not question.screens:
        changes["multi_label"] = True  # it was asked for before there were classes
    if only_if is not None:
        changes["only_if"] = _condition(state, question, _mapping(only_if, "only_if"))
    if reasons is not None:
        changes["reasons"] = _texts(reasons, "reasons")
    if column is not None:
        changes["options"] = {**question.options, "columns": _texts(column, "column")}
    if multi_label:  # now that it is asked for, no corrected file takes it back
        options = changes.get("options", question.options)
        changes["options"] = {
            key: value for key, value in options.items() if key != SEVERAL_BY_FILE
        }
    state.store.update("questions", question.number, **changes)
    if len(question.classes) < (1 if changes["multi_label"] else 2):
        raise InputError("Name at least two classes.")
    return _current(state, question)


def new_question(state: State, name: str, kind: Kind, **columns: Any) -> Question:
    """A question with no classes yet. Its name must suit a column's heading and a folder."""
    if not re.fullmatch(r"\w[\w .-]{0,39}", name := " ".join(name.split())):
        raise InputError(
            f"{name!r} cannot name a question. Use up to 40 letters, digits, spaces and . _ -"
        )
    if fold(name) in {fold(question.name) for question in state.questions}:
        raise InputError(f"There is a question {name!r} already. Choose another name.")
    if len(state.questions) >= MAX_QUESTIONS:
        raise InputError(f"A project has at most {MAX_QUESTIONS} questions.")
    state.store.insert("questions", **{"name": name, "kind": kind, "multi_label": False} | columns)
    state.refresh()
    return state.questions[-1]


def remove_question(state: State, question: Question) -> None:
    """Stop asking a question. Its decisions stay in the store."""
    for other in state.questions:
        if question.number in other.only_if:
            raise InputError(f"{other.name!r} depends on {question.name!r}. Remove that first.")
    state.store.update("questions", question.number, removed=True)
    state.refresh()


def _current(state: State, question: Question) -> Question:
    state.refresh()
    return state.question(question.name)


def _mapping(given: object, key: str) -> Mapping[str, Any]:
    if not isinstance(given, Mapping | None):
        raise InputError(f"`{key}` must be a mapping by name, not {given!r}.")
    return {_name(name): value for name, value in (given or {}).items()}


def _texts(given: object, key: str) -> list[str]:
    """A list of texts, which may be given as its only item."""
    items = list(given) if isinstance(given, list | tuple | set | frozenset) else [given]
    if not all(isinstance(item, str) for item in items):
        raise InputError(f"`{key}` must be a list of texts, not {given!r}.")
    return list(dict.fromkeys(filter(None, (" ".join(str(item).split()) for item in items))))


def _name(given: object) -> str:
    if given is None or (isinstance(given, Iterable) and not isinstance(given, str)):
        raise InputError(f"{given!r} cannot name a class. Give its name as a text.")
    return " ".join(str(given).split())


def _condition(state: State, question: Question, given: Mapping[str, Any]) -> dict[int, list[int]]:
    condition = {}
    for name, labels in given.items():
        if (other := state.question(name)).number >= question.number:
            raise InputError(f"`only_if` can only name a question before {question.name!r}.")
        names = labels if isinstance(labels, list | tuple | set | frozenset) else [labels]
        if not names:
            raise InputError(f"`only_if` names no class of {name!r}. Give at least one.")
        condition[other.number] = sorted(other.find(_name(label)).number for label in names)
    return condition


def _entries(classes: object) -> Iterator[tuple[str, Any]]:
    """Each name, with its description or the classes under it."""
    if isinstance(classes, str | bytes) or not isinstance(classes, Iterable):
        raise InputError(f"Give the classes as a list, or as a mapping by name, not {classes!r}.")
    for item in [classes] if isinstance(classes, Mapping) else classes:
        pairs = item.items() if isinstance(item, Mapping) else [(item, None)]
        yield from ((_name(name), value) for name, value in pairs)


def _add_classes(
    state: State, question: Question, classes: object, parent: str | None, depth: int
) -> None:
    if depth >= MAX_LEVELS:
        raise InputError(f"Classes have at most {MAX_LEVELS} levels.")
    for own_name, value in _entries(classes):
        question, name = _current(state, question), _full_name(parent, own_name)
        if name not in question.classes:
            add_class(state, question, own_name, parent=parent)
        if isinstance(value, str) and value:
            edit_class(state, _current(state, question), name, description=value)
        elif value is not None and not isinstance(value, str):
            _add_classes(state, question, value, name, depth + 1)


def _full_name(parent: str | None, own_name: str) -> str:
    return own_name if parent is None else f"{parent}{LEVEL}{own_name}"


def add_class(state: State, question: Question, name: str, parent: str | None = None) -> Class:
    """Add a class, after the others under its parent."""
    question = _current(state, question)
    above = None if parent is None else question.find(parent)
    own_name = _free_name(question, name, above)
    add_class_as_written(state, question, own_name, above)
    return _current(state, question).classes[_full_name(above.name if above else None, own_name)]


def add_class_as_written(
    state: State, question: Question, name: str, parent: Class | None = None
) -> int:
    """Add a class that a file names, and return its number."""
    if len(question.classes) >= MAX_LABELS:
        raise InputError(f"A question has at most {MAX_LABELS:,} classes.")
    (last,) = state.store.query("SELECT coalesce(max(position), 0) FROM classes")[0]
    return state.store.insert(
        "classes",
        question=question.number,
        name=name,
        parent=parent and parent.number,
        position=last + 1,
    )


def edit_class(
    state: State,
    question: Question,
    name: str,
    description: str | None = None,
    keywords: Iterable[str] | None = None,
) -> None:
    """Change a class's description, or its keywords."""
    number = question.find(name).number
    if description is not None:
        if not isinstance(description, str):
            raise InputError(f"The description of {name!r} must be a text, not {description!r}.")
        state.store.update("classes", number, description=description)
    if keywords is not None:
        state.store.update("classes", number, keywords=_texts(keywords, "keywords"))


def rename_class(state: State, question: Question, name: str, new: str) -> None:
    """Give a class another name of its own. Its old one stays known."""
    entry = question.find(name)
    parent = question.classes.get(entry.parent or "")
    new = _name(new).removeprefix(f"{entry.parent}{LEVEL}")
    _keep_old_names(state, question, entry)
    state.store.update("classes", entry.number, name=_free_name(question, new, parent, entry))


def move_class(state: State, question: Question, name: str, parent: str | None) -> None:
    """Put a class under another, or at the top."""
    entry, above = question.find(name), None if parent is None else question.find(parent)
    if above and above.name in question.with_descendants(entry.name):
        raise InputError(f"{entry.name!r} cannot go under itself. Choose another parent.")
    _free_name(question, entry.own_name, above, entry)
    _keep_old_names(state, question, entry)
    state.store.update("classes", entry.number, parent=above and above.number)


def order_classes(state: State, question: Question, names: Sequence[str]) -> None:
    """List the classes under each parent in this order."""
    for position, name in enumerate(names, -len(names)):
        state.store.update("classes", question.find(name).number, position=position)


def _keep_old_names(state: State, question: Question, entry: Class) -> None:
    for name in question.with_descendants(entry.name):
        target = question.classes[name].number
        state.store.insert("classes", question=question.number, name=name, merged_into=target)


def merge_classes(state: State, question: Question, name: str, into: str) -> None:
    """Count all of one class's decisions for another."""
    entry, target = question.find(name), question.find(into)
    if entry == target:
        raise InputError("Merge two different classes, and keep at least two.")
    _check_removable(question, entry)
    state.store.update("classes", entry.number, name=entry.name, merged_into=target.number)
    change = "UPDATE classes SET merged_into = ? WHERE merged_into = ?"
    state.store.query(change, [target.number, entry.number])


def remove_class(state: State, question: Question, name: str) -> None:
    """Take a class away. Records that had no other are offered again."""
    _check_removable(question, entry := question.find(name))
    for other in state.questions:
        if other.only_if.get(question.number) == {entry.name}:
            raise InputError(f"{other.name!r} is asked only of {entry.name!r}. Change that first.")
    state.store.update("classes", entry.number, removed=True)


def _check_removable(question: Question, entry: Class) -> None:
    if question.screens or len(question.classes) <= (1 if question.multi_label else 2):
        raise InputError("Merge two different classes, and keep at least two.")
    if len(question.with_descendants(entry.name)) > 1:
        raise InputError(f"{entry.name!r} has classes under it. Move or merge those first.")


def split_class(state: State, question: Question, name: str, into: Classes) -> None:
    """Put new classes under one, whose records are then offered again. They keep their label."""
    entry = question.find(name)
    if question.screens:
        raise InputError("A screening question has no further classes. Add a question for them.")
    _add_classes(state, question, into, entry.name, 0)
    state.store.update("classes", entry.number, reopened=len(state.log))


def _free_name(
    question: Question, name: str, parent: Class | None, renamed: Class | None = None
) -> str:
    """A tidied name that a spreadsheet's cell can hold, and that no other class has."""
    if not (name := _name(name)) or set(name) & set(";|") or name == NO_CLASS:
        raise InputError(f"{name!r} cannot name a class. Use a name without ; and |.")
    full = _full_name(parent.name if parent else None, name)
    if any(full.casefold() == o.name.casefold() for o in question.classes.values() if o != renamed):
        raise InputError(f"There is a class {full!r} already. Choose another name, or merge them.")
    return name
