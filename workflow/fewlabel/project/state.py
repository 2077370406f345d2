"""A project as it stands: what follows from the store's records, classes and log."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fewlabel.core.errors import InputError
from fewlabel.core.settings import suggest
from fewlabel.project.store import DIRECT, Decision, Store

Labels = tuple[str, ...]


@dataclass
class Outcome:
    """What the decisions on one record, and on its duplicates, come to."""

    # The decision that stands, and its labels. None if there is none, or an unsettled conflict.
    decision: Decision | None = None
    labels: Labels | None = None
    # Each labeller's independent opinion, which a settlement does not change.
    votes: dict[str, Labels] = field(default_factory=dict)
    # The first decision that counts, which says when and how the record was read.
    first: Decision | None = None
    # The number of the skip of each labeller who has put the record off.
    skips: dict[str, int] = field(default_factory=dict)

    @property
    def conflict(self) -> bool:
        """Whether labellers disagree, and nobody has settled it."""
        return self.labels is None and bool(self.votes)

    @property
    def status(self) -> str:
        """`labelled`, `conflict`, `skipped` or `unread`."""
        kinds = {"labelled": self.decision, "conflict": self.conflict, "skipped": self.skips}
        return next((kind for kind, holds in kinds.items() if holds), "unread")


class State:
    """Kept in memory, and brought up to date with what any process has added to the store."""

    def __init__(self, path: Path) -> None:
        self.store = Store(path)
        self._forget()

    def _forget(self) -> None:
        self.settings: dict[str, Any] = {}
        self.ids: list[str] = []
        self.texts: list[str] = []
        self.sources: list[str] = []
        self.documents: list[str | None] = []
        # For each record, the first copy of it, which stands for all.
        self.first_copy: list[int] = []
        self.number_of: dict[str, int] = {}
        self.log: list[Decision] = []
        self.history: defaultdict[int, list[Decision]] = defaultdict(list)
        self.undone: set[int | None] = set()
        self.outcomes: dict[int, Outcome] = {}
        self._classes: list[tuple[int, str, str, int | None]] = []
        self._names: dict[int, str] = {}

    def refresh(self) -> None:
        """Read what is new."""
        store = self.store
        with store.transaction(write=False):
            self.settings, classes = store.settings(), store.query("SELECT * FROM classes")
            select = "SELECT number, id, text, source, document, duplicate_of FROM records"
            records = store.query(f"{select} WHERE number >= ? ORDER BY number", [len(self.ids)])
            decisions = store.decisions(len(self.log))
        for number, id_, text, source, document, first in records:
            self.ids.append(id_)
            self.texts.append(text)
            self.sources.append(source)
            self.documents.append(document)
            self.first_copy.append(number if first is None else first)
            self.number_of[id_] = number
        for decision in decisions:
            self.log.append(decision)
            self.history[self.first_copy[decision.record]].append(decision)
            self.undone.add(decision.undoes)
        changed = {self.first_copy[decision.record] for decision in decisions}
        if classes != self._classes:
            self._classes, changed = classes, set(self.history)
            names = {number: name for number, name, _, _ in classes}
            self._names = {n: names[n if into is None else into] for n, _, _, into in classes}
        for record in changed:
            self.outcomes[record] = self._resolve(self.history[record])

    @contextmanager
    def changing(self) -> Iterator[None]:
        """A write that starts from the latest state, and leaves that state true if it fails."""
        try:
            with self.store.transaction():
                self.refresh()
                yield
        except BaseException:
            self._forget()
            raise
        finally:
            self.refresh()

    def _resolve(self, history: Sequence[Decision]) -> Outcome:
        """Labellers vote, a third one settles, and a file's label replaces all that is older."""
        outcome, settled_by = Outcome(), None
        for decision in history:
            if decision.number in self.undone or decision.action in ("undo", "overruled"):
                continue
            who, labels = decision.labeller, self.labels_of(decision)
            if decision.action == "skip":
                outcome.skips[who] = decision.number or 0
                continue
            outcome.first = outcome.first or decision
            outcome.skips.pop(who, None)
            third = outcome.conflict and who not in outcome.votes
            if not who or decision.action == "settle" or third or who == settled_by:
                outcome.decision, outcome.labels, settled_by = decision, labels, who
                continue
            unchanged, outcome.votes[who] = outcome.votes.get(who) == labels, labels
            if (
                settled_by is not None
                and (unchanged or labels == outcome.labels)
                and outcome.votes.keys() != {who}
            ):
                continue
            agreed, settled_by = len(set(outcome.votes.values())) == 1, None
            outcome.decision, outcome.labels = (decision, labels) if agreed else (None, None)
        return outcome

    def outcome(self, record: int) -> Outcome:
        """What stands for a record."""
        return self.outcomes.get(self.first_copy[record]) or Outcome()

    def undoable(self, by: str | None) -> Iterator[Decision]:
        """What this labeller, or anyone, can still take back, the latest first."""
        for decision in reversed(self.log):
            stands = decision.action != "undo" and decision.number not in self.undone
            if stands and decision.origin == DIRECT and by in (None, decision.labeller):
                yield decision

    def labelled(self) -> dict[int, Labels]:
        """The labels that stand, by record, in the records' order."""
        found = ((record, outcome.labels) for record, outcome in sorted(self.outcomes.items()))
        return {record: labels for record, labels in found if labels is not None}

    def labels_of(self, decision: Decision) -> Labels:
        """A decision's classes, by their present names."""
        return tuple(sorted({self._names[number] for number in decision.classes}))

    @property
    def classes(self) -> dict[str, str]:
        """The present classes' descriptions by name, in the order in which they were made."""
        return {name: text for _, name, text, into in self._classes if into is None}

    @property
    def positive(self) -> str | None:
        """The class that a screening project looks for."""
        return self._names.get(self.settings.get("positive", -1))

    def class_number(self, name: str, former: bool = False) -> int:
        """The number of a present class or, if asked, of one that has been merged since."""
        for number, known, _, into in sorted(self._classes, key=lambda row: row[3] is not None):
            if known == name and (former or into is None):
                return number
        raise InputError(f"There is no class {name!r}. {suggest(name, self.classes)}")

    def former_names(self) -> dict[str, str]:
        """The present name of each class that has been merged or renamed."""
        return {name: self._names[n] for n, name, _, _ in self._classes if name not in self.classes}

    def record(self, id_: object) -> int:
        """The number of the record with this id."""
        if (number := self.number_of.get(str(id_))) is None:
            raise InputError(f"{self.store.path.parent}: no record has the id {id_!r}.")
        return number
