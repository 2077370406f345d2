"""A screening question's criteria, as lists for and against, and its reasons for excluding."""

from collections.abc import Iterable
from typing import NamedTuple

from fewlabel.ingest.source_settings import EXCLUDE
from fewlabel.project import codebook
from fewlabel.project.questions import Question
from fewlabel.project.state import State

# The key of `Question.options` that holds the criteria for excluding.
AGAINST = "exclusion_criteria"
USUAL_REASONS = (
    "Wrong population",
    "Wrong intervention",
    "Wrong comparator",
    "Wrong outcome",
    "Wrong study design",
    "Wrong publication type",
)


class Criteria(NamedTuple):
    """What speaks for including a record, and what for excluding it."""

    include: list[str]
    exclude: list[str]


def lines_of(text: str) -> list[str]:
    """The items of a list that was typed or pasted, without their bullets."""
    items = (line.strip().removeprefix("- ").lstrip("•*·").strip() for line in text.splitlines())
    return list(dict.fromkeys(filter(None, items)))


def criteria_of(question: Question) -> Criteria:
    """Those for including are the lines of the positive class's description, which models read."""
    wanted = lines_of(question.descriptions.get(question.positive or "", ""))
    return Criteria(wanted, list(question.options.get(AGAINST, ())))


def set_criteria(
    state: State, question: Question, include: Iterable[str], exclude: Iterable[str]
) -> None:
    """Replace both lists, within `State.changing`."""
    codebook.edit_class(state, question, question.positive or "", "\n".join(include))
    options = {**question.options, AGAINST: list(exclude)}
    state.store.update("questions", question.number, options=options)


def excluding_class(question: Question) -> str | None:
    """The class of a screening question that a reason goes with."""
    others = [name for name in question.classes if name != question.positive]
    return (EXCLUDE if EXCLUDE in others else others[0]) if question.screens else None
