"""Which column of the flow diagram each record belongs in.

A record that an earlier version of the review has dealt with stays that version's. Any other
belongs to the databases and registers if one of those found it, and else to the other methods.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel.project.outcomes import resolve
from fewlabel.project.review.searches import PREVIOUS, PREVIOUS_VERSION, latest_update
from fewlabel.project.review.stages import Stages
from fewlabel.project.state import State
from fewlabel.project.store.entries import INPUT, Decision


@dataclass
class Arm:
    """The sources of one column, and for each record whether it is a first copy that goes there."""

    sources: list[int]
    records: np.ndarray


@dataclass
class Arms:
    """Each array has a flag for each record."""

    databases: Arm
    other_methods: Arm
    # The records of the earlier versions, or None if this is the first.
    earlier: np.ndarray | None = None
    # Those in `databases` that only earlier searches found, but that were decided in this update.
    carried_over: int = 0
    # The copies, in this update's searches, of the earlier versions' records.
    found_before: int = 0
    # The reports that the previous version included, and that have been decided otherwise since.
    no_longer_included: int = 0

    @property
    def new(self) -> np.ndarray:
        """The records that this version of the review deals with."""
        flags: np.ndarray = self.databases.records | self.other_methods.records
        return flags

    @classmethod
    def of(cls, state: State, stages: Stages) -> Self:
        """Sort a review's records."""
        update, sources = latest_update(state), state.sources
        source_of = np.array(state.records.sources, np.int64)
        first_copy = np.array(state.records.first_copy, np.int64)

        def found_in(numbers: list[int]) -> np.ndarray:
            flags = np.zeros(len(first_copy), bool)
            flags[first_copy[np.isin(source_of, numbers)]] = True
            return flags

        lists = [n for n, source in sources.items() if source.origin == PREVIOUS]
        latest = [n for n, source in sources.items() if source.round == update and n not in lists]
        others = [n for n in latest if sources[n].origin == "other"]
        searched = [n for n in latest if n not in others]
        in_databases, in_others = found_in(searched), found_in(others)
        arms = cls(Arm(searched, in_databases), Arm(others, in_others & ~in_databases))
        if not update and not lists:
            return arms

        past = _PreviousVersion(state, stages, latest)
        old = found_in([n for n in sources if n not in latest])
        earlier, included = np.zeros(len(old), bool), set(stages.included)
        listed, carried = found_in(lists), np.zeros(len(old), bool)
        for record in (record for record in stages.screening.outcomes if old[record]):
            was_included = listed[record] or past.included(record)
            is_new = not past.read(record) or (record in included and not was_included)
            (carried if is_new and not listed[record] else earlier)[record] = True
            arms.no_longer_included += bool(was_included and record not in included)
        carried &= ~in_databases & ~in_others
        arms.databases.records = (in_databases & ~earlier) | carried
        arms.other_methods.records &= ~earlier
        arms.earlier, arms.carried_over = earlier, int(carried.sum())
        arms.found_before = int(earlier[first_copy[np.isin(source_of, latest)]].sum())
        return arms


class _PreviousVersion:
    """The decisions from before the update's first search was added, and those in input files."""

    def __init__(self, state: State, stages: Stages, latest: list[int]) -> None:
        self._state = state
        added = (entry.time for entry in state.imports if entry.source in latest)
        self._ended = min(added, default=float("inf"))
        self._questions = [stage.question for stage in stages.begun]

    def _has(self, decision: Decision) -> bool:
        return decision.time <= self._ended or decision.origin in (INPUT, PREVIOUS_VERSION)

    def read(self, record: int) -> bool:
        """Whether it had read a record, at each stage that the record has reached."""
        state = self._state
        reached = (question for question in self._questions if state.is_asked(question, record))
        return all(any(map(self._has, state.history(question, record))) for question in reached)

    def included(self, record: int) -> bool:
        """Whether it had included a record, at each stage that the review has now."""
        for question in self._questions:
            history = self._state.history(question, record)
            outcome = self._state.outcome(question, record)
            if not all(map(self._has, history)):
                outcome = resolve(question, list(filter(self._has, history)))
            if question.positive not in (outcome.labels or ()):
                return False
        return True
