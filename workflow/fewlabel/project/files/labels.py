"""Labels that come in a file: their spelling, and how they meet the project's own decisions."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fewlabel.ingest.columns.headings import NO_CLASS
from fewlabel.ingest.columns.labels import as_known
from fewlabel.ingest.source import InputFile
from fewlabel.project import codebook
from fewlabel.project.codebook import SEVERAL_BY_FILE
from fewlabel.project.deciding import undo
from fewlabel.project.files.columns import joined
from fewlabel.project.outcomes import Outcome
from fewlabel.project.questions import Labels, Question
from fewlabel.project.state import State
from fewlabel.project.store.entries import ANSWERS, DIRECT, Action, Decision
from fewlabel.project.wording import counted, listed

# The conflicts that are named one by one.
_SHOWN = 10


def take_back_several(state: State) -> list[str]:
    """Have questions take one class again, once the cells that gave several are corrected."""
    notes = []
    for question in [q for q in state.questions if q.options.get(SEVERAL_BY_FILE)]:
        present = state.outcomes(question).values()
        answers = [answer.decision for o in present for answer in (*o.votes.values(), *o.sides)]
        # An undo may bring back any of a person's own answers.
        answers += [d for d in state.log if d.origin == DIRECT and d.question == question.number]
        if all(len(d.classes) == 1 for d in answers if d.action in ANSWERS):
            options = {k: v for k, v in question.options.items() if k != SEVERAL_BY_FILE}
            state.store.update("questions", question.number, multi_label=False, options=options)
            notes.append(f"The question {question.name!r} takes one class for each record again.")
    return notes


class Speller:
    """Spells a file's labels as one question's classes. A classifying question gains new ones."""

    def __init__(self, state: State, question: Question, source: InputFile) -> None:
        self.state, self.question, self.source = state, question, source
        self._known: dict[Labels, Labels | None] = {}

    def __call__(self, labels: Labels | None, place: str) -> Labels | None:
        """None if the cell is blank, or says that the record is undecided."""
        if labels is not None and labels not in self._known:
            self._known[labels] = self._spell(() if labels == (NO_CLASS,) else labels, place)
        return None if labels is None else self._known[labels]

    def _spell(self, given: Labels, place: str) -> Labels | None:
        question = self.question
        names = [*question.classes, *([] if question.screens else question.aliases)]
        labels: Labels | None = tuple(question.aliases.get(name, name) for name in given)
        if not set(labels or ()) <= question.classes.keys():
            labels = as_known(self.source, labels, names, question.positive, place)
        if labels is None or (question.screens and len(labels) != 1):
            return None
        labels = tuple(sorted({question.aliases.get(name, name) for name in labels}))
        for name in (name for name in labels if name not in question.classes):
            for other in self.state.questions:
                if name in other.classes and not question.options.get("inferred"):
                    raise self.source.error(
                        f"{name!r} is a class of the question {other.name!r}, and stands in the "
                        f"column for {question.name!r}. Move it, or add that class first.",
                        place,
                    )
            codebook.add_class_as_written(self.state, question, name)
        if len(labels) != 1 and not question.multi_label:
            note = "a record has several labels or none, so all may now"
            self.source.note(f"{note}. If that is a slip, correct it and import again", place)
            options = {**question.options, SEVERAL_BY_FILE: True}
            self.state.store.update("questions", question.number, multi_label=True, options=options)
        self.state.refresh()
        self.question = self.state.question(question.name)
        return labels


@dataclass
class Cell:
    """One label cell of a file, with all that is known of its past."""

    # Where the user finds it, and what it holds now.
    place: str
    labels: Labels | None
    # Whether it holds what it held when it left the project.
    is_as_exported: bool
    # The record's outcome at that time.
    outcome_then: Outcome
    # The answers that this same file has brought in for it, and other copies of its export.
    from_this_file: Sequence[Decision] = ()
    from_other_copies: Sequence[Decision] = ()
    # Whether whoever filled it in could see another's answer there.
    showed_an_answer: bool = False


@dataclass
class Merger:
    """Merges a file's cells three ways: as they were, as they are, and the project as it is."""

    state: State
    source: InputFile
    taken: int = 0
    withdrawn: int = 0
    _conflicts: list[str] = field(default_factory=list)

    def merge(self, question: Question, decision: Decision, cell: Cell) -> bool:
        """Log `decision` with a cell's labels if those are news, and say whether they were."""
        state, record = self.state, decision.record
        if cell.is_as_exported or cell.labels is None:
            undo(state, cell.from_this_file, None)
            self.withdrawn += bool(cell.from_this_file)
            return False
        now = state.outcome(question, record)
        if cell.from_this_file:
            is_news = cell.labels != question.labels_of(cell.from_this_file[-1].classes)
        else:  # a file that is saved under a new name repeats what has been corrected since
            repeated = (question.labels_of(entry.classes) for entry in cell.from_other_copies)
            is_news = cell.labels == now.labels or now.conflict or cell.labels not in repeated
        if not is_news:
            return False
        decision.action = self._action(question, decision, cell, now)
        if decision.action == "claim" and now.final and now.final.decision in cell.from_this_file:
            undo(state, cell.from_this_file, None)  # the file would be in conflict with itself
        decision.classes = question.numbers_of(cell.labels)
        state.follow_on(decision)
        self.taken += 1
        self.note_conflict(question, record, cell.place)
        return True

    def _action(self, question: Question, decision: Decision, cell: Cell, now: Outcome) -> Action:
        """A cell replaces what its author knew of. Against anything else, it is only a claim."""
        then = cell.outcome_then
        if cell.from_this_file:
            then = self.state.outcome_at(question, decision.record, cell.from_this_file[-1].number)
        if person := decision.labeller:
            is_independent = person in then.votes or not cell.showed_an_answer
            is_current = then.votes.get(person) == now.votes.get(person)
            return "vote" if is_independent and is_current else "claim"
        is_contested = (
            (now.labels, now.conflict) != (then.labels, then.conflict)
            or (now.conflict and bool(cell.from_this_file))
            or any(side.decision in cell.from_other_copies for side in now.sides)
        )
        return "claim" if now.answered and (is_contested or cell.labels == now.labels) else "label"

    def note_conflict(self, question: Question, record: int, place: str) -> None:
        """Tell the user if a record is now in conflict."""
        if (outcome := self.state.outcome(question, record)).conflict:
            first, *others = (
                f"{joined(side.labels)!r} from {side.decision.author}" for side in outcome.sides
            )
            said = f"{first} conflicts with {others[0]}"
            if len(others) > 1:
                said = f"{listed([first, *others])} do not all agree"
            self._conflicts.append(
                f"{self.source.path.name}, {place}: {said}. The record "
                "has no label until that is resolved."
            )

    def conflicts(self) -> list[str]:
        """The notes on the conflicts that the file has raised."""
        more = len(self._conflicts) - _SHOWN
        return self._conflicts[:_SHOWN] + [f"And {counted(more, 'more conflict')}."] * (more > 0)
