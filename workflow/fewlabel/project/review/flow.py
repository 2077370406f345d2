"""The flow of records through a review, as numbers. `counts.count` is the way to them."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fewlabel.project.audit import AuditResult
from fewlabel.project.duplicates import Corrections, count_corrections
from fewlabel.project.outcomes import reason_key
from fewlabel.project.review.arms import Arm, Arms
from fewlabel.project.review.reviewers import Reviewers, count_reviewers
from fewlabel.project.review.searches import Search, latest_update, searches
from fewlabel.project.review.stages import Stage, Stages
from fewlabel.project.review.studies import Studies
from fewlabel.project.second_opinions import needs_two
from fewlabel.project.state import State
from fewlabel.project.stopping import Stopping
from fewlabel.project.wording import counted

# The work that must be done whichever rule ends the screening.
_ALWAYS_OPEN = ("maybes", "conflicts", "second opinions")


@dataclass(frozen=True)
class Flow:
    """What became of the records of some sources.

    The identified records are the duplicates, those not asked, the screened and those not screened.
    The screened ones are the excluded, the included and the unresolved, which are conflicts and
    Maybes. Once the full-text stage has begun, the included are those not retrieved, the assessed
    and those awaiting a decision. The assessed are the reports excluded and the reports included.
    """

    identified: dict[str, int]
    duplicates_removed: int
    # Those that do not meet the screening question's condition, if it has one.
    not_asked: int
    screened: int
    not_screened: int
    excluded: int
    reasons: dict[str, int]
    no_reason_given: int
    unresolved: int
    conflicts: int
    maybes: int
    included: int
    not_retrieved: int
    awaiting_full_text: int
    assessed: int
    reports_excluded: int
    full_text_reasons: dict[str, int]
    full_text_no_reason_given: int
    reports_included: int


@dataclass(frozen=True)
class Update:
    """What an update adds to the previous version. `Arms` explains the last three fields."""

    number: int
    previous_studies: int
    previous_reports: int
    new_studies: int
    new_reports: int
    # New reports of the previous version's studies.
    further_reports: int
    carried_over: int
    found_before: int
    no_longer_included: int


@dataclass(frozen=True)
class Prisma(Flow):
    """The flow of all of a project's records, and the parts of it that the diagram shows."""

    studies_included: int
    full_text_started: bool
    searches: list[Search]
    # The diagram's two columns, and their sum. In an update, they leave out earlier versions.
    databases: Flow
    other_methods: Flow | None
    this_version: Flow
    update: Update | None
    corrections: Corrections
    # Who decided this version's records at each stage.
    reviewers: Reviewers
    full_text_reviewers: Reviewers | None
    # Whether the ranking has chosen any record, in any version.
    ranked: bool
    # What has ended the screening while records are unread, and the team's own rule in its words.
    stopped_by: Literal["test", "audit", "rule"] | None
    stopping_rule: str
    # What must be done at each stage before these numbers are final.
    screening_to_do: list[str]
    full_text_to_do: list[str]


def count_flow(
    state: State, stages: Stages, stopping: Stopping, audit: AuditResult | None
) -> Prisma:
    """All numbers of a review. `stopping` and `audit` are those of its first stage."""
    arms, studies, found = Arms.of(state, stages), Studies(state), searches(state)
    sizes = dict(zip(state.sources, found, strict=True))

    def flow_of(arm: Arm, carried_over: int = 0) -> Flow:
        identified = {sizes[n].source: sizes[n].records for n in arm.sources if sizes[n].records}
        distinct = int(arm.records.sum())
        duplicates = sum(identified.values()) + carried_over - distinct
        return _flow(stages.among(arm.records), identified, distinct, duplicates)

    everything = np.zeros(len(state.records), bool)
    everything[state.records.distinct] = True
    whole, new = flow_of(Arm(list(state.sources), everything)), stages.among(arms.new)
    latest = Arm([*arms.databases.sources, *arms.other_methods.sources], arms.new)
    reviewers = [count_reviewers(stage.outcomes.values()) for stage in new.begun]
    rule = own_stopping_rule(state)
    stopped_by = _stopped_by(stopping, audit, rule) if whole.not_screened else None
    return Prisma(
        **vars(whole),
        studies_included=len(studies.of(stages.full_text.included if stages.full_text else ())),
        full_text_started=stages.full_text is not None,
        searches=found,
        databases=flow_of(arms.databases, arms.carried_over),
        other_methods=flow_of(arms.other_methods) if arms.other_methods.sources else None,
        this_version=flow_of(latest, arms.carried_over),
        update=_update(state, stages, arms, studies),
        corrections=count_corrections(state),
        reviewers=reviewers[0],
        full_text_reviewers=reviewers[1] if new.full_text else None,
        ranked=any(
            o.first and o.first.chosen == "ranked" for o in stages.screening.outcomes.values()
        ),
        stopped_by=stopped_by,
        stopping_rule=rule if stopped_by == "rule" else "",
        screening_to_do=_screening_to_do(stopping, 0 if stopped_by else whole.not_screened),
        full_text_to_do=_full_text_to_do(state, stages.full_text) if stages.full_text else [],
    )


def _flow(stages: Stages, identified: dict[str, int], distinct: int, duplicates: int) -> Flow:
    first = stages.screening
    second = stages.full_text or Stage(first.question, first.asked[:0], {})
    reasons, full_text_reasons = count_reasons(first), count_reasons(second)
    assessed = len(second.excluded) + len(second.included)
    return Flow(
        identified=identified,
        duplicates_removed=duplicates,
        not_asked=distinct - len(first.asked),
        screened=len(first.outcomes),
        not_screened=len(first.asked) - len(first.outcomes),
        excluded=len(first.excluded),
        reasons=reasons,
        no_reason_given=len(first.excluded) - sum(reasons.values()),
        unresolved=len(first.conflicts) + len(first.maybes),
        conflicts=len(first.conflicts),
        maybes=len(first.maybes),
        included=len(first.included),
        not_retrieved=len(second.not_retrieved),
        awaiting_full_text=len(second.asked) - len(second.not_retrieved) - assessed,
        assessed=assessed,
        reports_excluded=len(second.excluded),
        full_text_reasons=full_text_reasons,
        full_text_no_reason_given=len(second.excluded) - sum(full_text_reasons.values()),
        reports_included=len(second.included),
    )


def spelled_reasons(stage: Stage) -> dict[int, str]:
    """The reason of each excluded record that has one, spelled as listed or as first used."""
    given = {record: stage.outcomes[record].reason.strip() for record in stage.excluded}
    keys = {reason: reason_key(reason) for reason in (*stage.question.reasons, *given.values())}
    spelling = {key: reason for reason, key in reversed(keys.items())}
    return {record: spelling[keys[reason]] for record, reason in given.items() if keys[reason]}


def count_reasons(stage: Stage) -> dict[str, int]:
    """How often each reason was given, commonest first."""
    return dict(Counter(spelled_reasons(stage).values()).most_common())


def _update(state: State, stages: Stages, arms: Arms, studies: Studies) -> Update | None:
    if arms.earlier is None:
        return None
    included = stages.full_text.included if stages.full_text else []
    previous = [record for record in included if arms.earlier[record]]
    known = studies.of(previous)
    added = [record for record in included if not arms.earlier[record]]
    new = [record for record in added if not studies.of([record]) <= known]
    return Update(
        number=max(latest_update(state), 1),
        previous_studies=len(known),
        previous_reports=len(previous),
        new_studies=len(studies.of(new)),
        new_reports=len(new),
        further_reports=len(added) - len(new),
        carried_over=arms.carried_over,
        found_before=arms.found_before,
        no_longer_included=arms.no_longer_included,
    )


def own_stopping_rule(state: State) -> str:
    """The rule by which the team has ended the screening, unless records were added since."""
    stated = state.settings.get("stopping_rule") or {}
    return str(stated["rule"]) if stated.get("pool") == len(state.records) else ""


def _stopped_by(
    stopping: Stopping, audit: AuditResult | None, rule: str
) -> Literal["test", "audit", "rule"] | None:
    if stopping.stop:
        return "test"
    if audit and (audit.least_recall or 0) >= stopping.target_recall and not stopping.to_do:
        return "audit"
    return "rule" if rule else None


def _screening_to_do(stopping: Stopping, unread: int) -> list[str]:
    to_do = [work.text for work in stopping.to_do if work.kind in _ALWAYS_OPEN]
    if unread:
        left = counted(unread, "record is", "records are")
        to_do.append(f"Screen on until you can stop: {left} unread")
    return to_do


def _full_text_to_do(state: State, stage: Stage) -> list[str]:
    """What is left to do on full text. No rule lets that stage stop early."""
    two = needs_two(state, stage.outcomes)
    work = [
        ("Assess {}", "report", len(stage.asked) - len(stage.outcomes)),
        ("Decide your {}", "maybe", len(stage.maybes)),
        ("Resolve {}", "conflict", len(stage.conflicts)),
        ("Under Conflicts, choose one reason for {}", "exclusion", len(stage.disputed_reasons)),
        (
            "Have a second reviewer assess {}",
            "report",
            sum(two and outcome.has_one_vote for outcome in stage.outcomes.values()),
        ),
    ]
    return [f"{text.format(counted(n, noun))} on full text" for text, noun, n in work if n]
