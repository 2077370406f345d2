"""What a row of a returned file says on one question, set against what it said when exported."""

import re
from dataclasses import dataclass

from fewlabel.ingest.columns.headings import fold
from fewlabel.ingest.exporters import rayyan
from fewlabel.ingest.exporters.known import RIS
from fewlabel.ingest.formats.table import Record
from fewlabel.ingest.rows import Row
from fewlabel.project.files import columns
from fewlabel.project.files.columns import (
    LABEL,
    NOTE,
    NOTES,
    PREFIX,
    REASON,
    Mark,
    column_of,
)
from fewlabel.project.files.labels import Cell, Speller
from fewlabel.project.files.returned_rows import Line, whole_number
from fewlabel.project.outcomes import Outcome, resolve
from fewlabel.project.questions import Labels, Question
from fewlabel.project.state import State
from fewlabel.project.store.entries import INPUT

_MAYBE = {"maybe", "?", "unsure"}


@dataclass
class Said:
    """One row's answer to one question."""

    line: Line
    record: int
    question: int
    cell: Cell
    is_maybe: bool
    note: str
    # A reason that was typed in or changed.
    reason: str


@dataclass
class RowReader:
    """Reads the rows that came from one export."""

    state: State
    # The question that `fewlabel_label` answers, and the person who filled the file in, if known.
    first: Question
    by: str
    # The export's mark, if the project was once as that says. Otherwise the file is another's, and
    # every filled cell is news.
    mark: Mark | None

    def read(self, spell: Speller, line: Line, record: int) -> Said:
        """What a line says on the question that `spell` is for."""
        question, exported = spell.question, line.as_exported() if self.mark else None
        label, reason = (column_of(name, question, self.first) for name in (LABEL, REASON))
        given = dict(line.labels[question.number])
        if question.number == self.first.number and self._input_was_edited(line, record):
            given["input"] = line.as_input
        is_maybe = any(_is_maybe(question, labels) for labels in given.values())
        before, outcome_then = self._before(question, line, record)
        is_untouched = exported is not None and line.ours.get(label, "") == exported.get(label, "")
        if exported is not None and (question.screens or not is_untouched):
            before = spell(
                tuple(exported[label].split(";")) if label in exported else None, line.place
            )
        # An untouched cell is not even read, since its class may have been renamed or removed.
        cells = [
            spell(labels, line.place)
            for name, labels in given.items()
            if not _is_maybe(question, labels)
            and (question.screens or not is_untouched or name == "input")
        ]
        # The columns that were not filled in still hold what was exported.
        edited = next((labels for labels in cells if labels not in (None, before)), None)
        was_emptied = before is not None and not is_untouched and cells[:1] == [None]
        if was_emptied and not (edited or is_maybe) and self.state.is_asked(question, record):
            spell.source.note("an emptied cell removes no decision that was exported", line.place)
        cell = Cell(line.place, edited, edited is None, outcome_then)
        cell.showed_an_answer = before is not None or self._is_a_copy_of_this_project(line)
        typed = line.ours.get(reason, "")
        then = outcome_then.reason if exported is None else exported.get(reason, "")
        is_new = typed.split() != then.split()  # RIS holds no line breaks
        self._warn_of_notes(spell, line, record)
        coded = columns.coded_column(question, self.first)
        if _was_retyped(fold(coded), line, exported or {}):
            spell.source.note(f"what is typed in {coded!r} is not read; use {label!r}", line.place)
        note = line.ours.get(column_of(NOTE, question, self.first), "")
        return Said(line, record, question.number, cell, is_maybe, note, typed if is_new else "")

    def _is_a_copy_of_this_project(self, line: Line) -> bool:
        """Whether a row is from a restored copy of this project, which began with its labels."""
        mark = Mark.parse(line.ours.get(columns.EXPORT, ""))
        return not self.mark and mark is not None and mark.project == Mark.project_of(self.state)

    def _input_was_edited(self, line: Line, record: int) -> bool:
        if line.as_input is None:
            return False
        stored, found = self.state.rows([record])[0], line.row
        return any(_input_cell(stored, n) != _input_cell(found, n) for n in line.input_columns)

    def _before(self, question: Question, line: Line, record: int) -> tuple[Labels | None, Outcome]:
        """By the log: the cell when it left the project, and the record's outcome at that time."""
        state, mark = self.state, self.mark
        history = state.history(question, record)
        if mark is not None:
            then = state.outcome_at(question, record, mark.moment)
            if mark.kind == "own":
                own = [d for d in history if d.number <= mark.moment and d.labeller == self.by]
                return resolve(question, own).labels, then
            return then.labels if mark.kind == "whole" else None, then
        now = state.outcome(question, record)
        # Whoever returns a label means to correct the input's.
        was_as_now = all(side.decision.origin == INPUT for side in now.sides)
        if not line.ours.get(columns.EXPORT):
            # The exports of earlier releases name the decision that stood, or show its labels.
            stood = whole_number(line.ours.get(columns.DECISION, ""))
            for entry in history:
                if entry.number == stood and entry.author in line.ours.get(
                    f"{PREFIX}labellers", entry.author
                ):
                    return question.labels_of(entry.classes), state.outcome_at(
                        question, record, entry.number
                    )
            gold = set(re.split(r"\s*;\s*", line.cell("gold")))
            was_as_now |= bool(line.cell("doubt")) and gold == set(now.labels or ())
            was_as_now |= now.conflict and line.ours.get(f"{PREFIX}status") == "conflict"
        return None, now if was_as_now else Outcome()

    def _warn_of_notes(self, spell: Speller, line: Line, record: int) -> None:
        """Say so if something was typed into the list of notes, and not into the column for one."""
        column = column_of(NOTES, spell.question, self.first)
        if self.mark and (listed := line.ours.get(column)):
            history = self.state.history(spell.question, record)
            known = " ".join(f"{entry.labeller} {entry.note}" for entry in history if entry.note)
            if set(re.findall(r"\w+", listed)) - {*re.findall(r"\w+", known), "cut"}:
                spell.source.note(
                    f"what is typed in {column!r} is not read; use {NOTE!r}", line.place
                )


def _input_cell(row: Row, column: str) -> object:
    """What a row holds for one of the input's label columns, which a reader may have made up."""
    record = Record("", row.fields or {})
    if column == rayyan.COLUMN:
        return rayyan.votes(map(record.text, record.cells))
    return record.text(column, ";") or (record.text(RIS.label, ";") if column == "label" else "")


def _was_retyped(column: str, line: Line, exported: dict[str, str]) -> bool:
    """Letter case does not count, since a spreadsheet turns "true" into "TRUE"."""
    cell = line.ours.get(column, "").casefold()
    return column in exported and cell not in ("", exported[column].casefold())


def _is_maybe(question: Question, labels: Labels | None) -> bool:
    words = _MAYBE - {name.casefold() for name in question.classes}
    return labels is not None and len(labels) == 1 and labels[0].casefold() in words
