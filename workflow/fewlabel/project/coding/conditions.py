"""A question's answers and conditions as arrays, with a row for each record."""

from typing import NamedTuple

import numpy as np

from fewlabel.core.labels import indicator
from fewlabel.project.outcomes import is_from_before_a_split
from fewlabel.project.questions import Question
from fewlabel.project.state import State


class Condition(NamedTuple):
    """A record must have one of some classes of a question."""

    question: Question
    classes: frozenset[str]

    @property
    def columns(self) -> np.ndarray:
        """A flag for each class of the question, in one column."""
        return np.array([[name in self.classes] for name in self.question.classes])


def conditions_of(state: State, question: Question) -> list[Condition]:
    """All that a record must meet to be asked a question, with the conditions of its conditions."""
    found: list[Condition] = []
    for other in state.questions:
        if other.number in question.only_if:
            own = Condition(other, question.only_if[other.number])
            found += [entry for entry in [*conditions_of(state, other), own] if entry not in found]
    return found


class Answers(NamedTuple):
    """People's labels."""

    labelled: np.ndarray
    flags: np.ndarray

    @classmethod
    def of(cls, state: State, question: Question) -> "Answers":
        """Those that count. They are in the row of each record's first copy."""
        labels = {
            record: outcome.labels
            for record, outcome in state.outcomes(question).items()
            if outcome.labels is not None
            and not any(is_from_before_a_split(question, side) for side in outcome.sides)
        }
        labelled = np.zeros(len(state.records), bool)
        flags = np.zeros((len(labelled), len(question.classes)), bool)
        labelled[list(labels)] = True
        flags[list(labels)] = indicator(list(labels.values()), list(question.classes))
        return cls(labelled, flags)


def counts_towards(question: Question) -> np.ndarray:
    """Whether each class, in rows, counts towards each: itself, and its ancestors."""
    families = [question.with_descendants(name) for name in question.classes]
    return indicator(families, list(question.classes)).T


def any_of(question: Question, probabilities: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """The probability of any class of each set. `sets` has a column of flags for each."""
    if not question.multi_label:
        return np.minimum(probabilities.astype(float) @ sets, 1)
    return np.column_stack([1 - (1.0 - probabilities[:, own]).prod(1) for own in sets.T])
