"""Setting a project's task, and changing its classes. No decision is touched."""

from collections.abc import Iterable, Mapping

from fewlabel.core.errors import InputError
from fewlabel.core.limits import MAX_LABELS
from fewlabel.ingest.source_settings import EXCLUDE, INCLUDE
from fewlabel.project.state import State

Classes = Iterable[str] | Mapping[str, str]


def set_task(
    state: State, criteria: str | None, classes: Classes | None, multi_label: bool
) -> None:
    """Make a project one of screening, with `criteria`, or of classifying, with `classes`."""
    if criteria is not None and (classes is not None or multi_label):
        raise InputError("Give criteria to screen, or classes to classify, but not both.")
    if isinstance(classes, str):
        raise TypeError("expected a list of classes, not one string")
    if state.classes and (criteria is not None) != (state.positive is not None):
        kind = "screening" if state.positive else "classifying"
        raise InputError(
            f"This is a {kind} project. For another task, start one in another folder."
        )
    named = dict(classes) if isinstance(classes, Mapping) else dict.fromkeys(classes or (), "")
    if criteria is not None:
        named = {state.positive: criteria} if state.positive else {INCLUDE: criteria, EXCLUDE: ""}
    for name, description in named.items():
        if str(name) not in state.classes:
            add_class(state, str(name), description)
        elif description or criteria is not None:
            describe_class(state, str(name), description)
    if len(state.classes) < (1 if multi_label or state.settings.get("multi_label") else 2):
        raise InputError("Name at least two classes.")
    if criteria is not None:
        state.store.set({"positive": state.class_number(state.positive or INCLUDE)})
    if multi_label:
        state.store.set({"multi_label": True})
    state.refresh()


def add_class(state: State, name: str, description: str) -> None:
    """Add a class."""
    state.store.query(
        "INSERT INTO classes VALUES (NULL, ?, ?, NULL)", [_free(state, name), description]
    )
    state.refresh()


def describe_class(state: State, name: str, description: str) -> None:
    """Change a class's description."""
    change = "UPDATE classes SET description = ? WHERE number = ?"
    state.store.query(change, [description, state.class_number(name)])


def rename_class(state: State, name: str, new: str) -> None:
    """Rename a class. Its old name is kept as a merged class, for files that still use it."""
    number = state.class_number(name)
    state.store.query(
        "UPDATE classes SET name = ? WHERE number = ?", [_free(state, new, name), number]
    )
    state.store.query("INSERT INTO classes VALUES (NULL, ?, '', ?)", [name, number])


def merge_classes(state: State, name: str, into: str) -> None:
    """Count all of one class's decisions for another."""
    number, target = state.class_number(name), state.class_number(into)
    if number == target or len(state.classes) <= 2:
        raise InputError("Merge two different classes, and keep at least two.")
    change = "UPDATE classes SET merged_into = ? WHERE number = ? OR merged_into = ?"
    state.store.query(change, [target, number, number])


def _free(state: State, name: str, replacing: str | None = None) -> str:
    """A tidied name that a spreadsheet's cell can hold, and that no other class has."""
    name = " ".join(name.split())
    if not name or set(name) & set(";|"):
        raise InputError(f"{name!r} cannot name a class. Use a name without ; and |.")
    if name.casefold() in {other.casefold() for other in state.classes if other != replacing}:
        raise InputError(f"There is a class {name!r} already. Choose another name, or merge them.")
    if len(state.classes) >= MAX_LABELS:
        raise InputError(f"A project has at most {MAX_LABELS:,} classes.")
    return name
