"""Who decided the records of a stage, and what became of their disagreements."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from fewlabel.project.agreement import Agreement, agreements, krippendorff_alpha
from fewlabel.project.outcomes import Outcome

Resolution = Literal["changed vote", "final decision", "third reviewer", "file", "open"]


@dataclass(frozen=True)
class Reviewers:
    """A disagreement is between the votes that people gave before they could know another's."""

    people: int
    decided_twice: int
    agreement: list[Agreement]
    alpha: float | None
    disagreements: dict[Resolution, int]
    # How the records came to be read.
    chosen: dict[str, int]


def count_reviewers(outcomes: Collection[Outcome]) -> Reviewers:
    """For the records that have these outcomes."""
    answers = (answer for o in outcomes for answer in (*o.votes.values(), *o.sides))
    votes = [outcome.first_votes for outcome in outcomes if len(outcome.first_votes) > 1]
    disputed = [outcome for outcome in outcomes if len(set(outcome.first_votes.values())) > 1]
    return Reviewers(
        people=len({answer.decision.labeller for answer in answers} - {""}),
        decided_twice=sum(len(outcome.votes) > 1 for outcome in outcomes),
        agreement=agreements(votes),
        alpha=krippendorff_alpha(votes),
        disagreements=dict(Counter(map(_resolution, disputed))),
        chosen=dict(Counter(outcome.first.chosen for outcome in outcomes if outcome.first)),
    )


def _resolution(outcome: Outcome) -> Resolution:
    if outcome.labels is None:
        return "open"
    if outcome.final is None:
        return "changed vote"
    if not (who := outcome.final.decision.labeller):
        return "file"
    return "final decision" if who in outcome.first_votes else "third reviewer"
