"""Labels that come in a file: their spelling, and how they meet the project's own decisions."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fewlabel.ingest.columns.headings import NO_CLASS
from fewlabel.ingest.columns.labels import as_known
from fewlabel.ingest.source import InputFile
from fewlabel.project import codebook
from fewlabel.project.deciding import undo
from fewlabel.project.files.columns import joined
from fewlabel.project.outcomes import Outcome, in_force
from fewlabel.project.questions import Labels, Question
from fewlabel.project.state import State
from fewlabel.project.store.entries import Decision
from fewlabel.project.wording import counted

# The conflicts that are named one by one.
_SHOWN = 10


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
            self.source.note("a record has several labels or none, so all may now", place)
            self.state.store.update("questions", question.number, multi_label=True)
        self.state.refresh()
        self.question = self.state.question(question.name)
        return labels


@dataclass
class Merger:
    """Merges a file's cells three ways: as they were, as they are, and the project as it is."""

    state: State
    source: InputFile
    taken: int = 0
    withdrawn: int = 0
    _conflicts: list[str] = field(default_factory=list)

    def merge(
        self,
        question: Question,
        decision: Decision,
        cell: Labels | None,
        earlier: Sequence[Decision],
        exported: Labels | None,
        then: Outcome,
        place: str,
    ) -> None:
        """Log a cell if it has changed.

        Args:
            question: What the cell answers.
            decision: What to log, apart from its action and classes.
            cell: What the cell holds now.
            earlier: What this same file brought in for the cell before, oldest first.
            exported: What the cell held when it left the project.
            then: The record's outcome at that time.
            place: Where the user finds the cell.
        """
        state, record = self.state, decision.record
        standing = [entry for entry in in_force(earlier) if entry.action not in ("skip", "note")]
        last = standing[-1] if standing else None
        if cell == (question.labels_of(last.classes) if last else exported):
            return
        if cell is None:
            undo(state, standing, None)
            self.withdrawn += bool(standing)
            if not standing and state.is_asked(question, record):
                self.source.note(
                    "an emptied cell removes no decision; change it in fewlabel", place
                )
            return

        now = state.outcome(question, record)
        then = state.outcome_at(question, record, last.number) if last else then
        unchanged = (now.labels, now.conflict) == (then.labels, then.conflict)
        disputed = last is not None and now.conflict
        if decision.labeller:
            own = [outcome.votes.get(decision.labeller) for outcome in (then, now)]
            decision.action = "vote" if own[0] == own[1] else "claim"
        elif now.answered and (cell == now.labels or disputed or not unchanged):
            decision.action = "claim"
        else:
            decision.action = "label"
        if decision.action == "claim" and last is not None and now.final == (last, then.labels):
            undo(state, standing, None)  # the file would be in conflict with itself
        decision.classes = question.numbers_of(cell)
        state.follow_on(decision)
        self.taken += 1
        self.note_conflict(question, record, place)

    def note_conflict(self, question: Question, record: int, place: str) -> None:
        """Tell the user if a record is now in conflict."""
        if (outcome := self.state.outcome(question, record)).conflict:
            sides = (
                f"{joined(side.labels)!r} from {side.decision.author}" for side in outcome.sides
            )
            self._conflicts.append(
                f"{self.source.path.name}, {place}: {' conflicts with '.join(sides)}. The record "
                "has no label until that is resolved."
            )

    def conflicts(self) -> list[str]:
        """The notes on the conflicts that the file has raised."""
        more = len(self._conflicts) - _SHOWN
        return self._conflicts[:_SHOWN] + [f"And {counted(more, 'more conflict')}."] * (more > 0)
