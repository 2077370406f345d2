"""From the decisions on a record, and on its duplicates, to its outcome. All of it is pure."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from fewlabel.project.questions import Labels, Question
from fewlabel.project.store.entries import ANSWERS, AT_RANDOM, INPUT, Decision

Status = Literal["labelled", "conflict", "skipped", "unread"]


class Answer(NamedTuple):
    """A decision, with its classes under their present names."""

    decision: Decision
    labels: Labels


@dataclass(slots=True)
class Outcome:
    """What the decisions on one question of one record come to."""

    # Each person's present vote.
    votes: dict[str, Answer] = field(default_factory=dict)
    # The votes as they were before their owners could know another's. Agreement rests on these.
    first_votes: dict[str, Labels] = field(default_factory=dict)
    # The answer that overrules the votes: a person's final one, or a file's.
    final: Answer | None = None
    # Answers that stand beside those, by their source: from a sheet, or on a later-found duplicate.
    claims: dict[tuple[str, str, int], Answer] = field(default_factory=dict)
    # The Maybe of each person who has put the record off, and has not answered since.
    skips: dict[str, Decision] = field(default_factory=dict)
    # The first answer or Maybe, which says when and how the record came to be read.
    first: Decision | None = None
    # What follows from the above. `labels` is None without an answer, and in a conflict.
    labels: Labels | None = None
    decision: Decision | None = None
    reason: str = ""

    @property
    def sides(self) -> list[Answer]:
        """The answers that must agree for the record to be labelled."""
        return [*([self.final] if self.final else self.votes.values()), *self.claims.values()]

    @property
    def answered(self) -> bool:
        """Whether anyone has given the record classes."""
        return bool(self.votes or self.final or self.claims)

    @property
    def conflict(self) -> bool:
        """Whether answers differ, and nobody has resolved that."""
        return self.labels is None and self.answered

    @property
    def status(self) -> Status:
        """The outcome in a word. `skipped` is a Maybe."""
        if self.answered:
            return "conflict" if self.labels is None else "labelled"
        return "skipped" if self.skips else "unread"

    @property
    def has_one_vote(self) -> bool:
        """Whether one person's vote is all that there is, so that a second opinion is open."""
        return len(self.votes) == 1 and self.final is None

    @property
    def unpicked(self) -> bool:
        """Whether the record was drawn at random, or came with the input."""
        first = self.first
        return first is not None and (first.chosen in AT_RANDOM or first.origin == INPUT)

    @property
    def reasons_differ(self) -> bool:
        """Whether people agree on the answer, but have given different reasons for it."""
        reasons = {reason_key(side.decision.reason) for side in self.sides}
        return self.labels is not None and len(reasons - {""}) > 1

    def awaits(self, labeller: str) -> bool:
        """Whether this person's independent opinion is still wanted beside another's."""
        return self.has_one_vote and labeller not in self.votes


def resolve(question: Question, history: Sequence[Decision]) -> Outcome:
    """The outcome of the decisions on a record and its duplicates, given oldest first.

    Decisions on records that were only later found to be duplicates did not see one another, so
    neither replaces the other. They are followed apart until a decision is made with both in view.
    """
    strands: list[tuple[set[int], Outcome]] = []
    answers = []
    for decision in in_force(history):
        labels = question.labels_of(decision.classes)
        if decision.action != "skip":
            if decision.action not in ANSWERS or (decision.classes and not labels):
                continue  # a note, or an answer whose classes have all been removed
            answers.append(Answer(decision, labels))
        seen = {decision.record, *decision.copies}
        met = [strand for strand in strands if strand[0] & seen]
        strands = [strand for strand in strands if not strand[0] & seen]
        outcome = _combined(outcome for _, outcome in met)
        _apply(outcome, Answer(decision, labels))
        strands.append((seen.union(*(records for records, _ in met)), outcome))
    outcome = _combined(outcome for _, outcome in strands)
    # A later decision that gives no reason leaves the earlier one's in place.
    reasons = [answer.decision.reason for answer in answers if answer.labels == outcome.labels]
    if outcome.final and outcome.final.decision.labeller and outcome.labels is not None:
        reasons.append(outcome.final.decision.reason)
    outcome.reason = next(filter(None, reversed(reasons)), "")
    return outcome


def is_from_before_a_split(question: Question, answer: Answer) -> bool:
    """Whether an answer has a class that has been split since, so that it is to be given again."""
    return any(answer.decision.number <= question.classes[name].reopened for name in answer.labels)


def in_force(history: Sequence[Decision]) -> list[Decision]:
    """The decisions that have not been undone."""
    undone = {decision.undoes for decision in history}
    return [entry for entry in history if entry.action != "undo" and entry.number not in undone]


def answers_in(history: Sequence[Decision]) -> list[Decision]:
    """The decisions that give classes, and have not been undone."""
    return [entry for entry in in_force(history) if entry.action not in ("skip", "note")]


def _apply(outcome: Outcome, answer: Answer) -> None:
    decision, who = answer.decision, answer.decision.labeller
    outcome.first = outcome.first or decision
    if decision.action == "skip":
        outcome.skips[who] = decision
        return
    outcome.skips.pop(who, None)
    if decision.action == "claim":
        outcome.claims[_voice(decision)] = answer
    elif _is_final(outcome, decision):
        outcome.final, outcome.claims = answer, {}
    else:
        _vote(outcome, answer)
    _conclude(outcome)


def _voice(decision: Decision) -> tuple[str, str, int]:
    return decision.author, decision.sheet, decision.record


def _is_final(outcome: Outcome, decision: Decision) -> bool:
    """Whether an answer overrules the others, or is one vote among them.

    A file's label and a `settle` overrule, and so does a change of mind by whoever last did. A
    `vote` never does. A `label` does only in a conflict: as a third person's, or where the
    conflict is with a file and not among the votes.
    """
    who = decision.labeller
    if not who or decision.action == "settle":
        return True
    if outcome.final is not None and outcome.final.decision.labeller == who:
        return True
    if decision.action == "vote" or not outcome.conflict:
        return False
    against_a_file = len({vote.labels for vote in outcome.votes.values()}) == 1 or outcome.final
    return who not in outcome.votes or bool(against_a_file)


def _vote(outcome: Outcome, answer: Answer) -> None:
    """Count a vote, which ends the claims that were not in dispute, and may end a final answer.

    A final answer stands if another person has voted too, and this vote repeats its owner's last or
    agrees with it. Otherwise a `label` sets it aside, and a `vote` that differs from a person's
    final answer makes that a vote too, so that the two are in conflict.
    """
    who, before = answer.decision.labeller, outcome.votes.get(answer.decision.labeller)
    outcome.claims = {
        voice: claim
        for voice, claim in outcome.claims.items()
        if outcome.conflict and claim.decision.labeller != who
    }
    outcome.votes[who] = answer
    if who not in outcome.first_votes or len(outcome.votes) == 1:
        outcome.first_votes[who] = answer.labels
    if outcome.final is None:
        return
    known = before is not None and before.labels == answer.labels
    if len(outcome.votes) > 1 and (known or answer.labels == outcome.final.labels):
        return
    settler = outcome.final.decision.labeller
    if answer.decision.action == "vote" and settler:
        if answer.labels == outcome.final.labels:
            return
        outcome.votes[settler] = outcome.final
    outcome.final = None


def _conclude(outcome: Outcome) -> None:
    sides = outcome.sides
    if len({side.labels for side in sides}) != 1:
        outcome.decision = outcome.labels = None
        return
    outcome.decision, outcome.labels = outcome.final or max(
        outcome.votes.values() or sides, key=lambda side: side.decision.number
    )


def _combined(outcomes: Iterable[Outcome]) -> Outcome:
    """One outcome for records that were decided apart. Answers that differ are a conflict."""
    combined, *others = sorted(outcomes, key=lambda outcome: not outcome.final) or [Outcome()]
    for other in others:
        for side in other.sides:
            who = side.decision.labeller
            if not combined.final and other.votes.get(who) is side and who not in combined.votes:
                combined.votes[who] = side
            else:
                combined.claims[_voice(side.decision)] = side
        if combined.final:
            combined.votes = other.votes | combined.votes
        combined.first_votes = other.first_votes | combined.first_votes
        combined.skips |= other.skips
        firsts = filter(None, (combined.first, other.first))
        combined.first = min(firsts, key=lambda decision: decision.number)
    if others:
        _conclude(combined)
    return combined


def reason_key(reason: str) -> str:
    """What the spellings of one reason share: "Wrong design" and "wrong  design." are the same."""
    return re.sub(r"[\s.,;:!]+$", "", " ".join(reason.casefold().split()))
