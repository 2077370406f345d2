"""Take in the labels of a spreadsheet, or of another tool's export, that has come back.

Use it within `State.changing`.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import cast, get_args

from fewlabel.core.storage.provenance import checksum
from fewlabel.ingest.formats.table import Record
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source import InputFile, quoted
from fewlabel.project.choosing import draw_number
from fewlabel.project.files import columns
from fewlabel.project.files.columns import DRAW, LABEL, NOTE, PREFIX, Mark, column_of
from fewlabel.project.files.identity import RecordFinder
from fewlabel.project.files.labels import Merger, Speller
from fewlabel.project.files.returned_rows import Line, ReturnedTable
from fewlabel.project.files.sources import add_record, new_source
from fewlabel.project.outcomes import Outcome, in_force, resolve
from fewlabel.project.questions import Labels, Question
from fewlabel.project.state import State
from fewlabel.project.store.entries import INPUT, Chosen, Decision, Draw, Import, Sample
from fewlabel.project.wording import counted

_MAYBE = {"maybe", "?", "unsure"}


def has_taken_in(state: State, path: Path) -> bool:
    """Whether a file with this content has been taken in."""
    digest = checksum(path)
    return any(entry.sha256 == digest for entry in state.imports)


class ReturnedFile:
    """One file on its way back.

    Args:
        state: The project.
        path: The file.
        by: The person whose independent votes it holds, if it is not just a file of labels.
        copy: What tells this copy of an export from a colleague's. By default, its path.
        question: What `fewlabel_label` answers, where the file does not say. By default, the first.
    """

    def __init__(
        self,
        state: State,
        path: Path,
        by: str | None = None,
        copy: str | None = None,
        question: Question | None = None,
    ) -> None:
        self.state, self.path = state, path
        self.question = question if question and question.classes else state.question()
        kept = ("text", "label", "no_label", "label_map")
        hints = {key: value for key, value in state.settings["columns"].items() if key in kept}
        self.source = InputFile(path, Columns(**hints), strict=False)
        self.table = ReturnedTable(self.source)
        self.mark = self._usable(self.table.mark)
        if by is None and self.mark and self.mark.kind == "own":
            by = self.table.first_filled(f"{PREFIX}labellers") or None
        self.by = "" if by is None else state.person(by, enrol=True)
        # All copies of one export that one person has filled in start alike.
        self.export = f"{self.mark or ''}|{self.by}|"
        self.sheet = self.export + (copy or str(path.resolve()))
        # A copy that a run keeps has a number in front of its name.
        self.origin = re.sub(r"^(\d{3}-)+", "", path.name)
        self.merger = Merger(state, self.source)
        self._new_source: int | None = None

    def take_in(self) -> list[str]:
        """Log what has changed in the file, and return notes for the user."""
        state, source = self.state, self.source
        if self._is_an_old_copy(digest := checksum(self.path)):
            return []
        lines, finder = self.table.lines(state.questions, self.question), RecordFinder(state)
        records = [self._record_of(line, finder) for line in lines]
        draw = self._draw(records)
        if self.table.chosen == "audit":
            self._start_audit(lines, records)
        spellers = {
            question.number: Speller(state, question, source) for question in state.questions
        }
        for line, record in zip(lines, records, strict=True):
            if record is not None:
                for number in line.labels:
                    self._merge(spellers[number], line, self._decision(number, line, record, draw))
        if not any(line.is_filled_in for line in lines):
            advice = f". Fill in the column {LABEL!r}" if self.table.is_ours else ""
            source.note(f"no record has a label{advice}")
        if taken := self.merger.taken:
            source.note(f"{counted(taken, 'decision was', 'decisions were')} taken in")
        if gone := self.merger.withdrawn:
            source.note(f"emptied cells removed {counted(gone, 'label')} that it had brought in")
        notes = (*source.notes, *self.merger.conflicts())
        state.store.append(
            "imports", Import(None, self.origin, digest, len(lines), notes, self.sheet)
        )
        state.refresh()
        return list(notes)

    def _usable(self, mark: Mark | None) -> Mark | None:
        """The mark, if it is of this project, or of the export that this was started from."""
        state = self.state
        mark = Mark.parse(state.settings.get("started_from", {}).get(str(mark), "")) or mark
        if mark is None or mark.project != Mark.project_of(state) or mark.moment > len(state.log):
            return None
        for question in state.questions:
            if question.number == mark.question:
                self.question = question
                return mark
        # It was exported before there was a task, or a run has made the question anew.
        if not mark.question or self.question.options.get("inferred"):
            return None
        raise self.source.error("its question has been removed. Export the records again.")

    def _is_an_old_copy(self, digest: str) -> bool:
        """Only a file that is changed back in place says anything by saying it again."""
        returned = [entry for entry in self.state.imports if entry.source is None]
        if in_place := [entry for entry in returned if entry.sheet == self.sheet]:
            return in_place[-1].sha256 == digest
        same = (entry.sheet for entry in returned if entry.sha256 == digest)
        return any(not sheet or sheet.startswith(self.export) for sheet in same)

    def _record_of(self, line: Line, finder: RecordFinder) -> int | None:
        """The record that a line is about. A labelled one that the project lacks is added to it."""
        state, source = self.state, self.source
        found = finder.candidates(line.row, line.ours.get(columns.RECORD, ""))
        if len(found) == 1:
            return found[0]
        if not line.is_filled_in:
            return None
        if any(state.records.documents):
            raise source.error(
                "labels whole documents, and this dataset has labels on sentences. Add the "
                "sentences, with their labels, to the labelled file instead."
            )
        if found or not line.row.text:
            problem = "is like several of the project's" if found else "is not the project's"
            raise source.error(
                f"this record {problem}, and nothing tells which it is. Put back 'id' and "
                f"{columns.RECORD!r} as they were, or remove the row's label.",
                line.place,
            )
        source.note("records that were not in the project were added to it", line.place)
        if self._new_source is None:
            self._new_source = new_source(state, line.ours.get(f"{PREFIX}file") or self.origin)
        line.row.fields = columns.without_ours(line.row.fields or {})
        finder.add(record := add_record(state, line.row, self._new_source), line.row)
        state.refresh()
        return record

    def _draw(self, records: Sequence[int | None]) -> int | None:
        """The number of the draw that a sheet for review is."""
        if self.table.chosen is None:
            return None
        if self.mark:
            draw = Draw(
                self.question.number, self.mark.moment, self.mark.pool, f"{self.table.chosen} sheet"
            )
        else:  # it was drawn from at least the records that it has
            pool = 1 + max((record or 0 for record in records), default=0)
            draw = Draw(self.question.number, 0, pool, self.sheet)
        return draw_number(self.state, draw)

    def _decision(self, question: int, line: Line, record: int, draw: int | None) -> Decision:
        """What a line is logged as: with how its record was chosen, and in which place."""
        decision = Decision(
            question, record, "label", (), self.by, origin=self.origin, sheet=self.sheet
        )
        if self.table.chosen is not None and question == self.question.number:
            stated = line.ours.get(columns.CHOSEN)
            decision.chosen = (
                cast(Chosen, stated) if stated in get_args(Chosen) else self.table.chosen
            )
            if rank := _whole_number(line.ours.get(DRAW) or line.cell("rank")):
                decision.draw, decision.position = draw, rank - 1
        return decision

    def _merge(self, spell: Speller, line: Line, decision: Decision) -> None:
        """Log what is new in one line on one question: a label, a Maybe or a note."""
        state, record = self.state, decision.record
        given = list(line.labels[decision.question])
        if decision.question == self.question.number and self._input_was_edited(line, record):
            given.append(line.as_input)
        maybes = [labels for labels in given if _is_maybe(spell.question, labels)]
        cells = [None if labels in maybes else spell(labels, line.place) for labels in given]
        question = spell.question
        exported, then = self._as_exported(question, line, record)
        # The columns that were not filled in still hold what was exported.
        edited = [labels for labels in cells if labels not in (None, exported)]
        cell = next(iter(edited + cells), None)

        history = [entry for entry in state.history(question, record) if entry.record == record]
        earlier = [entry for entry in history if entry.sheet == self.sheet]
        known = [entry for entry in in_force(history) if self._is_from_this_export(entry)]
        note = line.ours.get(column_of(NOTE, question, self.question), "")
        decision.note = "" if any(note == entry.note for entry in known) else note
        # A file that was saved under a new name repeats what it said under the old one.
        said = [question.labels_of(entry.classes) for entry in known if entry.classes]
        if given and (earlier or cell not in said):
            self.merger.merge(question, decision, cell, earlier, exported, then, line.place)
        if decision.number:
            return
        if maybes and not state.outcome(question, record).first:
            decision.action = "skip"
        elif decision.note:
            decision.action, decision.draw, decision.position = "note", None, None
        else:
            return
        state.follow_on(decision)
        self.merger.taken += 1

    def _is_from_this_export(self, entry: Decision) -> bool:
        """Whether a copy of this export brought a decision in. Without a mark, the name tells."""
        if self.mark is not None:
            return entry.sheet.startswith(self.export)
        return entry.origin == self.origin and entry.labeller == self.by

    def _input_was_edited(self, line: Line, record: int) -> bool:
        if line.as_input is None:
            return False
        stored, found = (
            Record("", row.fields or {}) for row in (self.state.rows([record])[0], line.row)
        )
        return any(stored.text(n, ";") != found.text(n, ";") for n in self.source.columns.label)

    def _as_exported(
        self, question: Question, line: Line, record: int
    ) -> tuple[Labels | None, Outcome]:
        """The cell when it left the project, and the record's outcome at that time."""
        state, mark = self.state, self.mark
        history = state.history(question, record)
        if mark is not None:
            then = state.outcome_at(question, record, mark.moment)
            if mark.kind == "own":
                own = [d for d in history if d.number <= mark.moment and d.labeller == self.by]
                return resolve(question, own).labels, then
            return then.labels if mark.kind == "whole" else None, then
        # The exports of earlier releases name the decision that stood, or show its labels.
        stood = _whole_number(line.ours.get(columns.DECISION, ""))
        for entry in (entry for entry in history if entry.number == stood):
            return question.labels_of(entry.classes), state.outcome_at(
                question, record, entry.number
            )
        now, gold = state.outcome(question, record), re.split(r"\s*;\s*", line.cell("gold"))
        was_as_now = (
            ("doubt" in self.table.names and set(gold) == set(now.labels or ()))
            or (now.conflict and line.ours.get(f"{PREFIX}status") == "conflict")
            # Whoever returns a label means to correct the input's.
            or all(side.decision.origin == INPUT for side in now.sides)
        )
        return None, now if was_as_now else Outcome()

    def _start_audit(self, lines: Sequence[Line], records: Sequence[int | None]) -> None:
        """Make the sheet's sample the project's audit, unless it is one of its samples already."""
        state, question = self.state, self.question.number
        by_draw = {self._number(line, DRAW): n for line, n in zip(lines, records, strict=True)}
        drawn = (dict(enumerate(s.members, 1)) for s in state.samples if s.question == question)
        if any(by_draw.items() <= sample.items() for sample in drawn):
            return
        # Only an unbroken run from the first draw is still a random sample.
        members: list[int] = []
        while (record := by_draw.get(len(members) + 1)) is not None:
            members.append(record)
        if len(members) < len(lines):
            self.source.note(f"draw {len(members) + 1} is missing, so the audit ends before it")
        if members and any(line.is_filled_in for line in lines):
            moment = self.mark.moment if self.mark else len(state.log)
            pool = self.mark.pool if self.mark and self._new_source is None else len(state.records)
            size = max(self._number(lines[0], columns.POOL), len(members))
            state.store.append(
                "samples", Sample(question, "audit", moment, pool, size, tuple(members))
            )

    def _number(self, line: Line, column: str) -> int:
        if (number := _whole_number(cell := line.ours.get(column, ""))) is None:
            raise self.source.error(
                f"{column!r} holds {quoted([cell])}, and no longer a plain whole number. Put back "
                "what was there.",
                line.place,
            )
        return number


def _whole_number(cell: str) -> int | None:
    """A count, as a spreadsheet may have rewritten it."""
    match = re.fullmatch(r"([0-9]{1,9})([.,]0+)?", cell)
    return int(match[1]) if match else None


def _is_maybe(question: Question, labels: Labels | None) -> bool:
    words = _MAYBE - {name.casefold() for name in question.classes}
    return labels is not None and len(labels) == 1 and labels[0].casefold() in words
