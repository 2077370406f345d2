"""Random samples of the undecided records, and the bound on recall that one gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Literal

import numpy as np

from fewlabel.core.errors import InputError
from fewlabel.evaluate.recall_bound import Audit, least_recall
from fewlabel.project.outcomes import Outcome
from fewlabel.project.questions import Question
from fewlabel.project.state import State
from fewlabel.project.store.entries import Sample

CONFIDENCE = 0.95


@dataclass(frozen=True)
class AuditResult:
    """How far the latest audit is. `sampled` of its `size` records are decided."""

    pool: int
    found_before: int
    sampled: int
    hits: int
    # None when classifying, and if there is a `problem`.
    least_recall: float | None
    size: int
    finished: bool
    # Why the sample gives no bound, as the end of a sentence.
    problem: str | None


def draw_sample(
    state: State, question: Question, size: int, kind: Literal["audit", "pilot"] = "audit"
) -> Sample:
    """Records with no answer, at random. Until a decision is made, it is the same sample."""
    if isinstance(size, bool) or not isinstance(size, int | np.integer) or size < 1:
        raise InputError(f"A sample cannot have {size!r} records. Ask for 1 or more.")
    answered = [record for record, outcome in state.outcomes(question).items() if outcome.answered]
    pool = np.setdiff1d(state.asked(question), answered)
    random = np.random.default_rng([state.settings["seed"], len(state.log)])
    members = tuple(random.permutation(pool)[:size].tolist())
    return Sample(question.number, kind, len(state.log), len(state.records), len(pool), members)


def audit_result(
    state: State, question: Question, outcomes: Mapping[int, Outcome]
) -> AuditResult | None:
    """The latest audit, or None if there is none."""
    if (sample := state.sample(question, "audit")) is None:
        return None
    members = [state.outcome(question, record) for record in sample.members]
    done = [outcome.labels is not None for outcome in members]
    # The unbroken start of a sample is a random sample too, unless a record has been put aside.
    start = [*done, False].index(False)
    put_aside = any(
        o.first and (o.first.chosen == "audit" or o.labels is None) for o in members[start:]
    )
    counted = list(compress(members, done)) if put_aside else members[:start]
    hits = sum(question.positive in (outcome.labels or ()) for outcome in counted)
    # The bound is for the pool, and takes the number of relevant records outside it as known.
    outside = {
        record
        for record, outcome in outcomes.items()
        if outcome.first
        and outcome.first.number <= sample.moment
        and state.outcome_at(question, record, sample.moment).answered
    }
    asked = state.asked(question)
    outside.update(asked[asked >= sample.pool].tolist())
    known = [state.outcome(question, record) for record in outside]
    found_before = sum(question.positive in (outcome.labels or ()) for outcome in known)
    # A conflict may end as relevant. Version 1 of the store drew from conflicts too.
    spare = sample.drawn_from - (len(asked) - len(outside))
    in_conflict = max(sum(outcome.conflict for outcome in known) - spare, 0)

    problem = None
    if put_aside or not start:
        problem = "it is unfinished"
    elif spare < 0 or not all(outcome.answered for outcome in known):
        problem = "some records that it was not drawn from are undecided"
    bound = None
    if question.screens and problem is None:
        found = sum(question.positive in (outcome.labels or ()) for outcome in outcomes.values())
        audit = Audit(sample.drawn_from, found_before + in_conflict, len(counted), hits)
        bound = least_recall(audit, found, CONFIDENCE)
    return AuditResult(
        sample.drawn_from, found_before, len(counted), hits, bound, len(members), all(done), problem
    )
