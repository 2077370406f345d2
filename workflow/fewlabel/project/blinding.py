"""What one person may see of the others' decisions."""

from typing import Literal, get_args

from fewlabel.core.errors import InputError
from fewlabel.project import team
from fewlabel.project.outcomes import Outcome, resolve
from fewlabel.project.questions import Question
from fewlabel.project.second_opinions import pilot_records, shares_records
from fewlabel.project.state import State
from fewlabel.project.store.entries import Decision
from fewlabel.project.workload import withheld

# What reviewers see: only their own decisions; the others' on a record once their own opinion of
# it is no longer wanted; or everything.
Blinding = Literal["full", "until decided", "off"]


def blinding(state: State) -> Blinding:
    """The project's setting."""
    chosen: Blinding = state.settings.get("blinding", "full")
    return chosen


def set_blinding(state: State, chosen: str) -> None:
    """Change the project's setting, within `State.changing`."""
    if chosen not in get_args(Blinding):
        raise InputError(f"Blinding is one of {', '.join(get_args(Blinding))}, not {chosen!r}.")
    state.store.set(blinding=chosen)


class Sight:
    """One person's view of a project. It holds only while the state does not change.

    The owner resolves conflicts, and so is never blinder than "until decided". An owner who does
    not review can choose to see everything.
    """

    def __init__(self, state: State, by: str, is_owner: bool) -> None:
        self.state, self.by, self.is_owner = state, by, is_owner
        self.blinding = blinding(state)
        if is_owner and state.settings.get("owner_sees_all"):
            self.blinding = "off"
        elif is_owner and self.blinding == "full":
            self.blinding = "until decided"
        self._pilots: dict[int, set[int]] = {}

    def hides(self, question: Question, record: int) -> bool:
        """Whether any decisions of others on a record are kept from this person."""
        if self.blinding != "until decided":
            return self.blinding == "full"
        outcome = self.state.outcome(question, record)
        if self.by in outcome.votes or outcome.final or outcome.claims:
            return False
        if not outcome.votes:
            return bool(outcome.skips.keys() - {self.by})
        if question.number not in self._pilots:
            self._pilots[question.number] = set(pilot_records(self.state, question))
        in_pilot = self.state.records.first_copy[record] in self._pilots[question.number]
        return in_pilot or (outcome.has_one_vote and shares_records(self.state))

    def withheld(self, question: Question) -> set[int]:
        """The records for which this person may not know if a question's condition is met."""
        return set() if self.blinding == "off" else withheld(self.state, question, self.by)

    def is_asked(self, question: Question, record: int) -> bool:
        """Whether a record meets a question's condition, as far as this person may know."""
        first = self.state.records.first_copy[record]
        return self.state.is_asked(question, record) and first not in self.withheld(question)

    def history(self, question: Question, record: int) -> list[Decision]:
        """The decisions on a record that this person may see."""
        history = self.state.history(question, record)
        if history and self.hides(question, record):
            return [entry for entry in history if entry.labeller == self.by]
        return history

    def outcome(self, question: Question, record: int) -> Outcome:
        """What those decisions come to."""
        if self.hides(question, record):
            return resolve(question, self.history(question, record))
        return self.state.outcome(question, record)

    def outcomes(self, question: Question) -> dict[int, Outcome]:
        """As `State.outcomes`, less all that is hidden."""
        seen = ((n, self.outcome(question, n)) for n in self.state.outcomes(question))
        return {record: outcome for record, outcome in seen if outcome.first}

    @property
    def whole(self) -> bool:
        """Whether totals, exports and models, which rest on everyone's decisions, may be shown."""
        if self.blinding != "until decided":
            return self.blinding == "off"
        return not team.reviewers(self.state) or not any(
            outcome.votes and self.hides(question, record)
            for question in self.state.questions
            for record, outcome in self.state.outcomes(question).items()
        )
