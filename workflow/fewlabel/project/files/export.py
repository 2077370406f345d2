"""A project's records with their decisions, as a file for people, their tools, or a new project."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from fewlabel.ingest.columns.headings import fold
from fewlabel.ingest.duplicates.identity import record_key
from fewlabel.ingest.formats.table import Record
from fewlabel.project.criteria import criteria_of
from fewlabel.project.files import columns
from fewlabel.project.files.asreview import ForAsreview
from fewlabel.project.files.columns import (
    ASREVIEW,
    LABEL,
    NOTE,
    NOTES,
    PREFIX,
    REASON,
    Mark,
    column_of,
    joined,
)
from fewlabel.project.files.tables import RecordTable, texts, write_references
from fewlabel.project.outcomes import in_force, resolve
from fewlabel.project.questions import Question
from fewlabel.project.review.attachments import by_record
from fewlabel.project.review.restoring import STUDY, search_details
from fewlabel.project.review.studies import Studies
from fewlabel.project.state import State
from fewlabel.project.store.entries import ANSWERS, Decision

NOT_ASKED = "not asked"
_ABOUT = ("rank", "status", "labellers", "votes", "reason", "notes", "decision")
_OF_A_QUESTION = (LABEL, NOTE, *(PREFIX + name for name in _ABOUT))


@dataclass
class Export:
    """What to write."""

    state: State
    records: Sequence[int]
    # For each question, its open records in the order in which they would be offered.
    orders: Mapping[int, Sequence[int]]
    # With a name, the export has that person's decisions, and nothing of anyone else's.
    by: str | None = None
    # Further columns, with a cell for each of `records`. They are never read back.
    extra: Mapping[str, pa.Array] = field(default_factory=dict)

    def write(self, path: Path) -> list[str]:
        """Write the file, and return notes for the user."""
        state, records = self.state, self.state.records
        every = state.rows()
        rows, first = [every[n] for n in self.records], state.question(required=False)
        ids = [records.ids[n] for n in self.records]
        fields = [columns.without_ours(row.fields or {"text": row.text}) for row in rows]
        is_ris = path.suffix.lower() == ".ris"
        if first.screens and not is_ris:
            fields = list(map(ForAsreview(row.fields or {} for row in every), fields))
        if all(own.get("id", id_) == id_ for own, id_ in zip(fields, ids, strict=True)):
            fields = [{name: cell for name, cell in own.items() if name != "id"} for own in fields]
        cells: dict[str, pa.Array] = {}
        for question in state.questions or [first]:
            own = self._question_columns(question)
            cells |= {column_of(name, question, first): column for name, column in own.items()}
        questions = state.questions or [first]
        choices = {column_of(LABEL, q, first): list(q.classes) for q in questions}
        editable = [column_of(name, q, first) for q in questions for name in (LABEL, REASON)]
        watched = {name: cells[name] for name in editable} | self._codes(questions, first)
        owner = {} if self.by is None else {columns.OWNER: self.by}
        as_exported = [
            json.dumps({name: cell for name, cell in row.items() if cell is not None} | owner)
            for row in pa.table(watched).to_pylist()
        ]
        before = {name: cells.pop(name) for name in choices} | {"id": texts(ids)}
        before[f"{PREFIX}rank"] = cells.pop(f"{PREFIX}rank")
        stood = cells.pop(columns.DECISION)
        mark = str(Mark.now(state, first, "whole" if self.by is None else "own"))
        after = cells | dict(self.extra) | (self._review_columns() if self.by is None else {})
        after |= {
            f"{PREFIX}duplicate_of": texts([self._duplicate_of(n) for n in self.records]),
            f"{PREFIX}file": texts([state.sources[records.sources[n]].name for n in self.records]),
            columns.HISTORY: texts([self._history(n) for n in self.records]),
            columns.SETUP: texts([json.dumps(setup(state)), *[None] * len(ids)][: len(ids)]),
            columns.AS_EXPORTED: texts(as_exported),
            columns.EXPORT: texts([mark] * len(ids)),
            columns.DECISION: stood,
            columns.RECORD: texts([record_key([row]) for row in rows]),
        }
        if first.screens:
            labels = before[LABEL].to_pylist()
            flags = [None if own is None else int(own == first.positive) for own in labels]
            after[ASREVIEW] = pa.array(flags, pa.int64())
        if is_ris:
            ours = pa.table(before | after).to_pylist()
            return write_references(fields, [_remarks(row) for row in ours], path)
        named = state.settings["columns"]["text"]
        unlike = [
            row.text * (row.text != "\n\n".join(filter(None, map(Record("", own).text, named))))
            for row, own in zip(rows, fields, strict=True)
        ]
        if any(unlike):
            after = {columns.TEXT: texts(unlike)} | after
        return RecordTable(fields, before, after, choices).write(path)

    def _codes(self, questions: Sequence[Question], first: Question) -> dict[str, pa.Array]:
        """The columns of codes, by their headings as they are read back, if those differ."""
        alike = Counter(map(fold, self.extra))
        return {
            fold(name): self.extra[name].fill_null("")
            for name in (columns.coded_column(question, first) for question in questions)
            if name in self.extra and alike[fold(name)] == 1
        }

    def _duplicate_of(self, record: int) -> str | None:
        """The id of a record's first copy among those that are written, unless it is that one."""
        first = next(n for n in self.state.records.copies_of(record) if n in self._included)
        return None if first == record else self.state.records.ids[first]

    def _review_columns(self) -> dict[str, pa.Array]:
        """Each record's study, by the id of its first report, and its PDFs, if any has some."""
        records, studies, files = self.state.records, Studies(self.state), by_record(self.state)
        reports = (studies.reports(record) for record in self.records)
        attached = (files.get(records.first_copy[record], ()) for record in self.records)
        found = {
            STUDY: [records.ids[own[0]] if len(own) > 1 else "" for own in reports],
            f"{PREFIX}pdf": ["; ".join(entry.name for entry in own) for own in attached],
        }
        return {name: texts(cells) for name, cells in found.items() if any(cells)}

    def _visible(self, question: Question, record: int) -> list[Decision]:
        history = self.state.history(question, record)
        return [entry for entry in history if self.by in (None, entry.labeller)]

    def _question_columns(self, question: Question) -> dict[str, pa.Array]:
        ranks = {
            record: rank for rank, record in enumerate(self.orders.get(question.number, ()), 1)
        }
        rows = [self._question_cells(question, record, ranks) for record in self.records]
        numbers = (f"{PREFIX}rank", columns.DECISION)
        return {
            name: pa.array(cells, pa.int64()) if name in numbers else texts(cells)
            for name, cells in ((name, [row[name] for row in rows]) for name in _OF_A_QUESTION)
        }

    def _question_cells(
        self, question: Question, record: int, ranks: Mapping[int, int]
    ) -> dict[str, Any]:
        state, history = self.state, self._visible(question, record)
        outcome = resolve(question, history) if self.by else state.outcome(question, record)
        # An answer that another has made moot is kept in the history, and has no cell.
        asked = self.by is not None or state.is_asked(question, record)
        counted = in_force(history)
        sides = [*outcome.votes.values(), *(outcome.sides if outcome.conflict else ())]
        votes = dict.fromkeys(f"{side.decision.author}: {joined(side.labels)}" for side in sides)
        authors = dict.fromkeys(entry.author for entry in counted if entry.action in ANSWERS)
        notes = (": ".join(filter(None, (d.labeller, d.note))) for d in counted if d.note)
        return {
            LABEL: joined(outcome.labels) if asked and outcome.labels is not None else None,
            NOTE: None,
            f"{PREFIX}rank": ranks.get(state.records.first_copy[record]),
            f"{PREFIX}status": outcome.status if asked else NOT_ASKED,
            f"{PREFIX}labellers": "; ".join(authors),
            f"{PREFIX}votes": "; ".join(votes) if len(votes) > 1 else None,
            REASON: outcome.reason,
            NOTES: " | ".join(notes),
            columns.DECISION: outcome.decision.number if asked and outcome.decision else None,
        }

    def _history(self, record: int) -> str | None:
        """The decisions that were made on this very record and still count, as JSON."""
        state = self.state
        entries = [
            {
                "n": entry.number,
                "question": question.name,
                "action": entry.action,
                "labels": question.labels_of(entry.classes),
                "by": entry.labeller,
                "from": entry.origin,
                "time": int(entry.time),
                "chosen": entry.chosen,
            }
            | {name: text for name in ("note", "reason") if (text := getattr(entry, name))}
            | ({"with_copies": True} if entry.copies else {})
            for question in state.questions
            for entry in in_force(self._visible(question, record))
            if self._bearer(entry.record) == record
            and (question.labels_of(entry.classes) or not entry.classes)
        ]
        return json.dumps(entries) if entries else None

    def _bearer(self, record: int) -> int:
        """The row that holds a record's decisions: its own, or else that of a copy."""
        if record in self._included:
            return record
        return next(n for n in self.state.records.copies_of(record) if n in self._included)

    def __post_init__(self) -> None:
        self._included = set(self.records)


def setup(state: State) -> dict[str, Any]:
    """The columns read, the questions much as `questions=` takes them, sources and options."""
    names = {question.number: question.name for question in state.questions}

    def under(question: Question, parent: str | None) -> dict[str, Any]:
        children = (entry for entry in question.classes.values() if entry.parent == parent)
        return {entry.own_name: under(question, entry.name) or None for entry in children}

    questions = [
        {
            "name": question.name,
            "positive": question.positive,
            "classes": under(question, None),
            "multi_label": question.multi_label,
            "descriptions": {name: text for name, text in question.descriptions.items() if text},
            "keywords": question.keywords,
            "reasons": question.reasons,
            "against": criteria_of(question).exclude,
            "only_if": {names[number]: sorted(on) for number, on in question.only_if.items()},
        }
        for question in state.questions
    ]
    read = {key: state.settings["columns"][key] for key in ("text", "document", "group")}
    options = {key: state.settings[key] for key in columns.OPTIONS if key in state.settings}
    return {"columns": read, "questions": questions, "sources": search_details(state)} | options


def _remarks(cells: Mapping[str, Any]) -> list[str]:
    """A row's cells as notes, with the decision as ASReview writes it."""
    stood = f", {columns.DECISION}: {cells[columns.DECISION]}" if cells[columns.DECISION] else ""
    remarks = [
        f"{PREFIX * (name == 'id')}{name}: {value}"
        for name, value in cells.items()
        if value is not None and name not in (columns.RECORD, columns.DECISION, ASREVIEW)
    ]
    verdict = {1: ["ASReview_relevant"], 0: ["ASReview_irrelevant"]}.get(
        cells.get(ASREVIEW, -1), []
    )
    return [*remarks, f"{columns.RECORD}: {cells[columns.RECORD]}{stood}", *verdict]
