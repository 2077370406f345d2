"""The two stages of a review, on title and abstract and on full text, and their records."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from fewlabel.core.errors import InputError
from fewlabel.project import codebook
from fewlabel.project.criteria import USUAL_REASONS, criteria_of, set_criteria
from fewlabel.project.outcomes import Outcome
from fewlabel.project.questions import Question
from fewlabel.project.state import State

FULL_TEXT, NOT_RETRIEVED = "full_text", "not retrieved"


def is_full_text(question: Question) -> bool:
    """Whether a question is a review's second stage."""
    return question.name.casefold() == FULL_TEXT and question.screens and bool(question.only_if)


def full_text_of(state: State, question: Question) -> Question | None:
    """The second stage that follows a screening question, if it has been started."""
    stages = (other for other in state.questions if is_full_text(other))
    return next((other for other in stages if first_stage(state, other) == question), None)


def first_stage(state: State, question: Question) -> Question:
    """The screening question that the full-text stage follows. Any other question is its own."""
    if not is_full_text(question):
        return question
    earlier = (other for other in state.questions if other.number in question.only_if)
    return next((other for other in earlier if other.screens), question)


def review_question(state: State, name: str | None = None) -> Question:
    """The first stage of the review that a question, or else the project, is about."""
    question = state.question(name)
    if name is None:
        question = next((other for other in state.questions if other.screens), question)
    if not question.screens:
        raise InputError(
            f"This is for screening, and the question {question.name!r} classifies. Add a question "
            "with criteria."
        )
    return first_stage(state, question)


def start_full_text(state: State, first: Question, criteria: str | None = None) -> None:
    """Ask the full-text question of the included records. Use it within `State.changing`."""
    if full_text_of(state, first) is None:
        if any(question.name.casefold() == FULL_TEXT for question in state.questions):
            raise InputError(
                f"There is a question {FULL_TEXT!r} already, which does not follow "
                f"{first.name!r}. Remove it first."
            )
        condition, reasons = {first.name: first.positive}, first.reasons or USUAL_REASONS
        added = codebook.set_question(state, FULL_TEXT, "", only_if=condition, reasons=reasons)
        set_criteria(state, added, *criteria_of(first))
        for name in first.keywords.keys() & added.classes.keys():
            codebook.edit_class(state, added, name, keywords=first.keywords[name])
        state.refresh()
    second = state.question(FULL_TEXT)
    if NOT_RETRIEVED not in {*second.classes, *second.aliases}:
        codebook.add_class(state, second, NOT_RETRIEVED)
    if criteria is not None:
        codebook.set_question(state, FULL_TEXT, criteria=criteria)


@dataclass
class Stage:
    """The records that one stage is asked of, each by its first copy, sorted by their outcome."""

    question: Question
    asked: np.ndarray
    outcomes: Mapping[int, Outcome]
    included: list[int] = field(init=False, default_factory=list)
    excluded: list[int] = field(init=False, default_factory=list)
    not_retrieved: list[int] = field(init=False, default_factory=list)
    conflicts: list[int] = field(init=False, default_factory=list)
    maybes: list[int] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        question = self.question
        missing = question.aliases.get(NOT_RETRIEVED, NOT_RETRIEVED)
        for record, outcome in self.outcomes.items():
            if outcome.labels is None:
                (self.conflicts if outcome.conflict else self.maybes).append(record)
            elif question.positive in outcome.labels:
                self.included.append(record)
            elif missing in outcome.labels and is_full_text(question):
                self.not_retrieved.append(record)
            else:
                self.excluded.append(record)

    @classmethod
    def of(cls, state: State, question: Question) -> Self:
        """With all of its records."""
        return cls(question, state.asked(question), state.outcomes(question))

    @property
    def unread(self) -> list[int]:
        """The records that have neither an answer nor a Maybe."""
        records: list[int] = self.asked[~np.isin(self.asked, list(self.outcomes))].tolist()
        return records

    @property
    def disputed_reasons(self) -> list[int]:
        """The reports that were excluded for different reasons, of which PRISMA reports one."""
        excluded = self.excluded if is_full_text(self.question) else []
        return [record for record in excluded if self.outcomes[record].reasons_differ]

    def among(self, wanted: np.ndarray) -> "Stage":
        """With only the records that are true in an array of all."""
        if wanted[self.asked].all():
            return self
        outcomes = {record: outcome for record, outcome in self.outcomes.items() if wanted[record]}
        return Stage(self.question, self.asked[wanted[self.asked]], outcomes)


@dataclass
class Stages:
    """A review's stages. The second is None until it has been started."""

    screening: Stage
    full_text: Stage | None

    @classmethod
    def of(cls, state: State, question: Question) -> Self:
        """Of the review that a question is either stage of."""
        first = first_stage(state, question)
        second = full_text_of(state, first)
        return cls(Stage.of(state, first), Stage.of(state, second) if second else None)

    @property
    def begun(self) -> list[Stage]:
        """The stages that have been started, in order."""
        return [self.screening, self.full_text] if self.full_text else [self.screening]

    @property
    def included(self) -> list[int]:
        """The records that are included at the last stage begun."""
        return self.begun[-1].included

    def among(self, wanted: np.ndarray) -> "Stages":
        """With only the records that are true in an array of all."""
        return Stages(self.screening.among(wanted), self.full_text and self.full_text.among(wanted))
