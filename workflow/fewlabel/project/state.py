"""A project as it stands: the store's rows in memory, with each record's outcomes."""

import csv
import getpass
import time
import uuid
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from fewlabel.core.errors import InputError
from fewlabel.core.settings import suggest
from fewlabel.ingest.formats.formulas import guard
from fewlabel.ingest.rows import Row
from fewlabel.project.outcomes import Outcome, resolve
from fewlabel.project.questions import Question, read_questions
from fewlabel.project.records import Records
from fewlabel.project.store.backups import BACKUPS
from fewlabel.project.store.database import Store, StoreError, creating
from fewlabel.project.store.entries import (
    Change,
    Decision,
    Draw,
    Import,
    Labeller,
    Sample,
    Source,
)
from fewlabel.project.store.schema import APPEND_ONLY, VERSION
from fewlabel.project.store.versions import read_rows

MAX_NAME = 100


def default_labeller() -> str:
    """The user's name on this machine."""
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "labeller"


class State:
    """Brought up to date, by `refresh`, with what any process has added to the store."""

    def __init__(self, path: Path) -> None:
        self.store = Store(path)
        # What the user must be told about the store itself.
        self.notices: list[str] = []
        # Counts the times that all was read again, for those who keep something that follows.
        self.generation = 0
        self._forget()

    def close(self) -> None:
        """Close the store."""
        self.store.close()

    def _forget(self) -> None:
        self.generation += 1
        self.settings: dict[str, Any] = {}
        self.records = Records()
        self.questions: list[Question] = []
        self.sources: dict[int, Source] = {}
        self.labellers: dict[str, Labeller] = {}
        self.imports: list[Import] = []
        self.draws: list[Draw] = []
        self.samples: list[Sample] = []
        self.changes: list[Change] = []
        self.log: list[Decision] = []
        self.undone: set[int] = set()
        self.by_request: defaultdict[str, list[Decision]] = defaultdict(list)
        # By question, and then by the number of a record's first copy.
        self._histories: defaultdict[int, dict[int, list[Decision]]] = defaultdict(dict)
        self._outcomes: defaultdict[int, dict[int, Outcome]] = defaultdict(dict)
        self._revision: tuple[int, int, int] | None = None
        self._last_rows: dict[str, list[Any]] = {}

    def refresh(self) -> None:
        """Read what is new."""
        store = self.store
        with store.transaction(write=False):
            if (revision := store.revision()) == self._revision:
                return
            if store.version != VERSION:
                raise StoreError(f"{store.path}: has been replaced by an older one. Open it again.")
            if self._revision and revision[0] != self._revision[0] and self._was_replaced():
                self._start_over()
            self._read_new_rows()
            self._revision = revision
            self._note_last_rows(APPEND_ONLY)

    def _note_last_rows(self, tables: Iterable[str]) -> None:
        for table in tables:
            select = f"SELECT * FROM {table} ORDER BY number DESC LIMIT 1"
            self._last_rows[table] = self.store.query(select)

    def _read_new_rows(self) -> None:
        store = self.store
        self.settings = store.settings()
        self.sources = {source.number: source for source in store.read("sources", Source)}
        self.labellers = {entry.name: entry for entry in store.read("labellers", Labeller)}
        self.imports += store.read("imports", Import, len(self.imports))
        self.draws += store.read("draws", Draw, len(self.draws))
        self.samples += store.read("samples", Sample, len(self.samples))
        self.changes += store.read("changes", Change, len(self.changes))
        regrouped, questions = self.records.read_new(store), read_questions(store)
        decisions = store.read("decisions", Decision, len(self.log))
        if regrouped or [q.names for q in questions] != [q.names for q in self.questions]:
            decisions, self.log = self.log + decisions, []
            for derived in (self._histories, self._outcomes, self.by_request):
                derived.clear()
        self.questions = questions
        self._follow(decisions)

    def _follow(self, decisions: Iterable[Decision]) -> None:
        """Add decisions to the log in memory, and resolve the records that they are about."""
        touched = {}
        for decision in decisions:
            self.log.append(decision)
            if decision.undoes is not None:
                self.undone.add(decision.undoes)
            if decision.request is not None:
                self.by_request[decision.request].append(decision)
            record = self.records.first_copy[decision.record]
            history = self._histories[decision.question].setdefault(record, [])
            history.append(decision)
            touched[decision.question, record] = history
        questions = {question.number: question for question in self.questions}
        for (number, record), history in touched.items():
            if number in questions:
                self._outcomes[number][record] = resolve(questions[number], history)

    def _was_replaced(self) -> bool:
        """Whether the file lacks rows that it had, which only another file in its place can."""
        return any(
            self.store.query(f"SELECT * FROM {table} WHERE number = ?", [rows[0][0]]) != rows
            for table, rows in self._last_rows.items()
            if rows
        )

    def _start_over(self) -> None:
        """Go on with the new file, after saving the decisions that only memory still has."""
        path = self.store.path
        kept = {(entry.time, entry.record) for entry in self.store.read("decisions", Decision)}
        lost = [entry for entry in self.log if (entry.time, entry.record) not in kept]
        notice = f"{path} was replaced while it was open, and fewlabel now works on the new file."
        if lost:
            name = f"{path.stem}-missing-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}"
            listing = path.parent / BACKUPS / f"{name}.csv"
            notice += f" Decisions that the new file lacks: {len(lost):,}."
            with suppress(OSError):
                self._write_listing(lost, listing)
                notice += f" They are listed in {listing}."
        self._forget()
        self.notices.append(notice)
        warnings.warn(notice, stacklevel=2)

    def _write_listing(self, decisions: list[Decision], path: Path) -> None:
        questions = {question.number: question for question in self.questions}
        path.parent.mkdir(exist_ok=True)
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "question", "action", "labels", "by", "note", "reason", "text"])
            for entry in decisions:
                question = questions.get(entry.question, Question())
                labels = ";".join(question.labels_of(entry.classes))
                id_, text = self.records.ids[entry.record], self.records.texts[entry.record]
                said = entry.action, labels, entry.author, entry.note, entry.reason
                writer.writerow(map(guard, (id_, question.name, *said, text)))

    @contextmanager
    def changing(self) -> Iterator[None]:
        """A write that starts from the latest state, and leaves that state true if it fails."""
        written = False
        try:
            with self.store.transaction():
                self.refresh()
                before = self.store.revision()
                try:
                    yield
                finally:
                    written = self.store.revision() != before
                self.refresh()
        except BaseException:
            if written:
                self._forget()
            raise

    def append(self, decision: Decision) -> None:
        """Add to the log. Use it within `changing`."""
        is_current = self.store.revision() == self._revision
        self.store.append("decisions", decision)
        self._follow([decision])
        if is_current:  # so that a decision costs no reading of the other tables
            self._revision = self.store.revision()
            self._note_last_rows(["decisions"])

    def follow_on(self, decision: Decision) -> None:
        """Add a decision that was made with all earlier ones on its record in view."""
        question = next(entry for entry in self.questions if entry.number == decision.question)
        standing = self.outcome(question, decision.record).decision
        copies = self.records.copies_of(decision.record)
        decision.copies = tuple(copy for copy in copies if copy != decision.record)
        decision.replaces = None if standing is None else standing.number
        self.append(decision)

    def record_change(self, description: str, by: str | None = None) -> None:
        """Note something that was done, which is no decision and cannot be undone."""
        self.store.append("changes", Change(len(self.log), self.person(by), description))

    def person(self, name: str | None, enrol: bool = False) -> str:
        """A person's name as the project spells it, whatever its letter case and spacing."""
        if not isinstance(name, str | None):
            raise InputError(f"`by` must be a name, not {name!r}.")
        name = (name or "").strip() or default_labeller()
        if name not in self.labellers:
            name = " ".join(name.split())
            known = (other for other in self.labellers if other.casefold() == name.casefold())
            name = next(known, name)
        if name in self.labellers and self.labellers[name].kind == "model" and enrol:
            raise InputError(f"{name!r} is a model, whose answers are no decisions. Use `suggest`.")
        if enrol and name not in self.labellers:
            if len(name) > MAX_NAME:
                raise InputError(f"A name has at most {MAX_NAME} characters. Shorten it.")
            self.labellers[name] = Labeller(name)
            self.store.append("labellers", self.labellers[name])
        return name

    def question(self, name: str | None = None, required: bool = True) -> Question:
        """The question with this name, or the first. Without a task, an empty one if allowed."""
        if not self.questions and (required or name is not None):
            raise InputError("The project has no task yet. Give it criteria, or classes.")
        if name is None:
            return next(iter(self.questions), Question())
        for question in self.questions:
            if question.name.casefold() == str(name).strip().casefold():
                return question
        advice = suggest(str(name), (question.name for question in self.questions))
        raise InputError(f"There is no question {name!r}. {advice}")

    @property
    def import_notes(self) -> list[str]:
        """The notes on all files that were taken in, each once."""
        return list(dict.fromkeys(note for entry in self.imports for note in entry.notes))

    def record(self, id_: object) -> int:
        """The number of the record with this id."""
        if (number := self.records.number_of.get(str(id_))) is None:
            raise InputError(f"{self.store.path.parent}: no record has the id {id_!r}.")
        return number

    def rows(self, records: Iterable[int] | None = None, fields: bool = True) -> list[Row]:
        """Some records or all, with their fields unless those are not wanted."""
        return read_rows(self.store, records, fields)

    def history(self, question: Question, record: int) -> list[Decision]:
        """All that was decided on a record and its duplicates, oldest first."""
        return self._histories[question.number].get(self.records.first_copy[record], [])

    def outcome(self, question: Question, record: int) -> Outcome:
        """What a record's decisions come to, whether or not the question is still asked of it."""
        return self._outcomes[question.number].get(self.records.first_copy[record]) or Outcome()

    def outcome_at(self, question: Question, record: int, moment: int) -> Outcome:
        """What they came to when the log had this many entries."""
        history = self.history(question, record)
        return resolve(question, [entry for entry in history if entry.number <= moment])

    def is_asked(self, question: Question, record: int) -> bool:
        """Whether a record's other answers meet a question's condition."""
        return all(
            question.only_if[other.number].intersection(self.outcome(other, record).labels or ())
            and self.is_asked(other, record)
            for other in self.questions
            if other.number in question.only_if
        )

    def asked(self, question: Question) -> np.ndarray:
        """The records that a question is asked of, each by its first copy, in order."""
        if not question.only_if:
            return self.records.distinct
        answered = self._outcomes[next(iter(question.only_if))]
        return np.array(sorted(n for n in answered if self.is_asked(question, n)), np.int64)

    def outcomes(self, question: Question) -> dict[int, Outcome]:
        """The outcomes that count, by first copy, in the order in which the records were read."""
        read = [
            (outcome.first.number, record, outcome)
            for record, outcome in self._outcomes[question.number].items()
            if outcome.first and (not question.only_if or self.is_asked(question, record))
        ]
        return {record: outcome for _, record, outcome in sorted(read)}

    def sample(self, question: Question, kind: str) -> Sample | None:
        """A question's latest sample of a kind."""
        found = (s for s in self.samples[::-1] if (s.question, s.kind) == (question.number, kind))
        return next(found, None)


@contextmanager
def new_state(path: Path, seed: int = 0) -> Iterator[State]:
    """A project to fill, which appears at `path` only if that succeeds."""
    with creating(path) as partial, closing(State(partial)) as state, state.changing():
        state.store.set(identity=uuid.uuid4().hex, seed=seed)
        state.refresh()
        yield state
