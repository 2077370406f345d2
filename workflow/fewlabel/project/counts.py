"""From the store to counts. Every sentence, diagram, page and `status` is made from these."""

from collections import Counter
from dataclasses import dataclass

from fewlabel.project.agreement import Agreement, agreements, krippendorff_alpha
from fewlabel.project.audit import AuditResult, audit_result
from fewlabel.project.questions import Kind, Question
from fewlabel.project.review.flow import Prisma, count_flow
from fewlabel.project.review.stages import Stages, first_stage
from fewlabel.project.second_opinions import needs_two
from fewlabel.project.state import State
from fewlabel.project.stopping import Screening, Stopping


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
    # Of the whole review, whichever of its two stages the question is.
    prisma: Prisma | None
    is_full_text: bool
    classes_merged: bool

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
    stopping = Screening(state, question, outcomes).test()[0] if question.screens else None
    audit, prisma = audit_result(state, question, outcomes), None
    if (first := first_stage(state, question)) != question:
        prisma = count(state, first).prisma
    elif stopping is not None:
        prisma = count_flow(state, Stages.of(state, question), stopping, audit)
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
        classes_merged=_has_merged_classes(state, question),
        chosen=dict(Counter(outcome.first.chosen for outcome in labelled if outcome.first)),
        labellers=dict(Counter(who for outcome in outcomes.values() for who in outcome.votes)),
        double_screening=needs_two(state, outcomes),
        decided_twice=sum(len(outcome.votes) > 1 for outcome in outcomes.values()),
        agreement=agreements(first_votes),
        alpha=krippendorff_alpha(first_votes),
        stopping=stopping,
        audit=audit,
        prisma=prisma,
        is_full_text=first != question,
    )


def _has_merged_classes(state: State, question: Question) -> bool:
    """Whether a decision's class was merged. A renamed class's old name has no decision."""
    former = question.names.keys() - {entry.number for entry in question.classes.values()}
    return bool(former) and any(former.intersection(entry.classes) for entry in state.log)
