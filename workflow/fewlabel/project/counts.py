"""From the store to counts. Every sentence, diagram, page and `status` is made from these."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from fewlabel.project.agreement import Agreement, agreements, krippendorff_alpha
from fewlabel.project.audit import AuditResult, audit_result
from fewlabel.project.outcomes import Outcome, reason_key
from fewlabel.project.questions import Kind, Question
from fewlabel.project.second_opinions import needs_two
from fewlabel.project.state import State
from fewlabel.project.stopping import Screening, Stopping


@dataclass(frozen=True)
class Prisma:
    """The flow of records through screening.

    The identified records are the duplicates, the screened and those not screened. The screened
    ones are the excluded, the included and the unresolved, which are conflicts and Maybes.
    """

    identified: dict[str, int]
    duplicates_removed: int
    screened: int
    not_screened: int
    excluded: int
    reasons: dict[str, int]
    no_reason_given: int
    unresolved: int
    conflicts: int
    maybes: int
    included: int


@dataclass(frozen=True)
class Counts:
    """One question of a project. docs/interface.md explains each field."""

    question: str | None
    questions: list[str]
    task: Kind | None
    records: int
    duplicates: int
    # The other records are labelled, unread or in conflict. The unread ones include the Maybes.
    not_asked: int
    labelled: int
    unread: int
    skipped: int
    conflicts: list[str]
    classes: dict[str, int]
    chosen: dict[str, int]
    labellers: dict[str, int]
    double_screening: bool
    decided_twice: int
    agreement: list[Agreement]
    alpha: float | None
    stopping: Stopping | None
    audit: AuditResult | None
    prisma: Prisma | None

    @property
    def asked(self) -> int:
        """The records that the question is asked of, each counted once."""
        return self.records - self.duplicates - self.not_asked


def count(state: State, question: Question) -> Counts:
    """All that can be said of one question."""
    outcomes, records = state.outcomes(question), state.records
    asked = len(state.asked(question))
    labelled = [outcome for outcome in outcomes.values() if outcome.labels is not None]
    conflicts = sorted(record for record, outcome in outcomes.items() if outcome.conflict)
    by_class = Counter(name for outcome in labelled for name in outcome.labels or ())
    first_votes = [outcome.first_votes for outcome in outcomes.values()]
    screens = question.screens
    return Counts(
        question=question.name or None,
        questions=[other.name for other in state.questions],
        task=question.kind,
        records=len(records),
        duplicates=len(records) - len(records.distinct),
        not_asked=len(records.distinct) - asked,
        labelled=len(labelled),
        unread=asked - len(labelled) - len(conflicts),
        skipped=len(outcomes) - len(labelled) - len(conflicts),
        conflicts=[records.ids[record] for record in conflicts],
        classes={name: by_class[name] for name in question.classes},
        chosen=dict(Counter(outcome.first.chosen for outcome in labelled if outcome.first)),
        labellers=dict(Counter(who for outcome in outcomes.values() for who in outcome.votes)),
        double_screening=needs_two(state, outcomes),
        decided_twice=sum(len(outcome.votes) > 1 for outcome in outcomes.values()),
        agreement=agreements(first_votes),
        alpha=krippendorff_alpha(first_votes),
        stopping=Screening(state, question, outcomes).test()[0] if screens else None,
        audit=audit_result(state, question, outcomes),
        prisma=_prisma(state, question, outcomes) if screens else None,
    )


def _prisma(state: State, question: Question, outcomes: Mapping[int, Outcome]) -> Prisma:
    records, statuses = state.records, Counter(outcome.status for outcome in outcomes.values())
    excluded = [
        outcome
        for outcome in outcomes.values()
        if outcome.labels is not None and question.positive not in outcome.labels
    ]
    reasons = count_reasons(question, excluded)
    return Prisma(
        identified={state.sources[n].name: size for n, size in Counter(records.sources).items()},
        duplicates_removed=len(records) - len(records.distinct),
        screened=len(outcomes),
        not_screened=len(state.asked(question)) - len(outcomes),
        excluded=len(excluded),
        reasons=reasons,
        no_reason_given=len(excluded) - sum(reasons.values()),
        unresolved=statuses["conflict"] + statuses["skipped"],
        conflicts=statuses["conflict"],
        maybes=statuses["skipped"],
        included=statuses["labelled"] - len(excluded),
    )


def count_reasons(question: Question, outcomes: Iterable[Outcome]) -> dict[str, int]:
    """How often each reason was given, commonest first, spelled as listed or as first used."""
    given = [outcome.reason.strip() for outcome in outcomes if reason_key(outcome.reason)]
    spelling = {reason_key(reason): reason for reason in reversed([*question.reasons, *given])}
    return dict(Counter(spelling[reason_key(reason)] for reason in given).most_common())
