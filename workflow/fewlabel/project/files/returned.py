"""Take in the labels of a spreadsheet, or of another tool's export, that has come back.

Use it within `State.changing`.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import cast, get_args

from fewlabel.core.storage.provenance import checksum
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source import InputFile, quoted
from fewlabel.project.choosing import draw_number
from fewlabel.project.files import columns
from fewlabel.project.files.columns import CODED, DRAW, LABEL, PREFIX, Mark
from fewlabel.project.files.identity import RecordFinder
from fewlabel.project.files.labels import Merger, Speller
from fewlabel.project.files.returned_cells import RowReader, Said
from fewlabel.project.files.returned_rows import Line, ReturnedTable, whole_number
from fewlabel.project.files.sources import add_record, new_source
from fewlabel.project.outcomes import answers_in, in_force
from fewlabel.project.questions import Question
from fewlabel.project.state import State
from fewlabel.project.store.entries import Chosen, Decision, Draw, Import, Sample
from fewlabel.project.wording import counted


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
        if self.mark is not None:
            self.question = self._question_of(self.mark)
        if by is None and self.mark and self.mark.kind == "own":
            by = self.table.owner()
        self.by = "" if by is None else state.person(by, enrol=True)
        # One person's files are versions of one another, wherever they are saved.
        self.copy = "" if self.by else copy or str(path.resolve())
        # A copy that a run keeps has a number in front of its name.
        self.origin = re.sub(r"^(\d{3}-)+", "", path.name)
        self.merger = Merger(state, self.source)
        self._new_source: int | None = None

    def take_in(self) -> list[str]:
        """Log what has changed in the file, and return notes for the user."""
        state, source = self.state, self.source
        name = f"{self.mark or ''}|{self.by}|{self.copy}"
        if self._is_an_old_copy(digest := checksum(self.path), name):
            return []
        lines, finder = self.table.lines(state.questions, self.question), RecordFinder(state)
        records = [self._record_of(line, finder) for line in lines]
        if self.table.chosen == "audit":
            self._start_audit(lines, records)
        # Rows of several exports may have been pasted into one sheet.
        by_mark: dict[str, list[tuple[Line, int]]] = {}
        for line, record in zip(lines, records, strict=True):
            if record is not None:
                by_mark.setdefault(line.ours.get(columns.EXPORT, ""), []).append((line, record))
        for text, rows in by_mark.items():
            self._take_rows(self._usable(Mark.parse(text)), rows)
        if self.table.is_coded_table:
            source.note(f"{CODED!r} is not read; correct codes in {LABEL!r} of an ordinary export")
        elif not any(line.is_filled_in for line in lines):
            advice = f". Fill in the column {LABEL!r}" if self.table.is_ours else ""
            source.note(f"no record has a label{advice}")
        if taken := self.merger.taken:
            source.note(f"{counted(taken, 'decision was', 'decisions were')} taken in")
        if gone := self.merger.withdrawn:
            source.note(f"it takes back {counted(gone, 'label')} that it had brought in before")
        notes = (*source.notes, *self.merger.conflicts())
        state.store.append("imports", Import(None, self.origin, digest, len(lines), notes, name))
        state.refresh()
        return list(notes)

    def _usable(self, mark: Mark | None) -> Mark | None:
        """The mark, if it is of this project, or of the export that this was started from."""
        mark = Mark.parse(self.state.settings.get("started_from", {}).get(str(mark), "")) or mark
        if mark is None or not mark.is_of(self.state):
            return None
        # It was exported before there was a task, or a run has made the question anew.
        is_asked = any(question.number == mark.question for question in self.state.questions)
        return (
            mark
            if is_asked or (mark.question and not self.question.options.get("inferred"))
            else None
        )

    def _question_of(self, mark: Mark) -> Question:
        for question in self.state.questions:
            if question.number == mark.question:
                return question
        raise self.source.error("its question has been removed. Export the records again.")

    def _is_an_old_copy(self, digest: str, name: str) -> bool:
        """Only a file that is changed back in place says anything by saying it again."""
        returned = [entry for entry in self.state.imports if entry.source is None]
        if in_place := [entry for entry in returned if entry.sheet == name]:
            return in_place[-1].sha256 == digest
        same = (entry.sheet for entry in returned if entry.sha256 == digest)
        return any(not sheet or sheet.startswith(name.removesuffix(self.copy)) for sheet in same)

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

    def _take_rows(self, mark: Mark | None, rows: Sequence[tuple[Line, int]]) -> None:
        """Merge the rows that came from one export."""
        state, reader = self.state, RowReader(self.state, self.question, self.by, mark)
        spellers = {q.number: Speller(state, q, self.source) for q in state.questions}
        said = [
            reader.read(spellers[n], line, record) for line, record in rows for n in line.labels
        ]
        # All copies of one export that one person has filled in start alike.
        export = f"{mark or ''}|{self.by}|"
        sheet = self._which_copy(export + self.copy, said)
        draw = self._draw(mark, sheet, max(record for _, record in rows))
        for entry in said:
            question = spellers[entry.question].question
            history = [
                d
                for d in in_force(state.history(question, entry.record))
                if d.record == entry.record
            ]
            # Without a mark, only its name tells that a file is a copy of an earlier one.
            copies = [
                d
                for d in history
                if (
                    d.sheet.startswith(export)
                    if mark
                    else d.origin == self.origin and d.labeller == self.by
                )
            ]
            entry.cell.from_this_file = [d for d in answers_in(history) if d.sheet == sheet]
            entry.cell.from_other_copies = [d for d in answers_in(copies) if d.sheet != sheet]
            self._merge(question, entry, self._decision(entry, sheet, draw), copies)

    def _which_copy(self, name: str, said: Sequence[Said]) -> str:
        """What this copy's decisions are logged under.

        Two people's copies may be saved to one path in turn. The second shows that by lacking most
        of what the first brought in, and by having labels of its own.
        """
        brought: dict[str, set[tuple[int, int]]] = {}
        for entry in answers_in(self.state.log):
            if entry.sheet == name or entry.sheet.startswith(f"{name}#"):
                brought.setdefault(entry.sheet, set()).add((entry.question, entry.record))
        filled = {(entry.question, entry.record) for entry in said if entry.cell.labels is not None}
        blank = {(entry.question, entry.record) for entry in said} - filled
        for sheet, cells in reversed(brought.items()):
            if not filled - cells or len(cells & blank) < max(2, len(cells) / 2):
                return sheet
        if brought:
            self.source.note(
                "it lacks what a file there brought in before, which stays as another's"
            )
        return f"{name}#{len(self.state.imports)}" if brought else name

    def _draw(self, mark: Mark | None, sheet: str, last_record: int) -> int | None:
        """The number of the draw that a sheet for review is."""
        if self.table.chosen is None:
            return None
        if mark is None:  # it was drawn from at least the records that it has
            return draw_number(self.state, Draw(self.question.number, 0, last_record + 1, sheet))
        name = f"{self.table.chosen} sheet"
        return draw_number(self.state, Draw(self.question.number, mark.moment, mark.pool, name))

    def _decision(self, said: Said, sheet: str, draw: int | None) -> Decision:
        """What a row is logged as: with how its record was chosen, and in which place."""
        decision, line = Decision(said.question, said.record, "label", (), self.by), said.line
        decision.origin, decision.sheet = self.origin, sheet
        if self.table.chosen is not None and said.question == self.question.number:
            stated = line.ours.get(columns.CHOSEN)
            decision.chosen = (
                cast(Chosen, stated) if stated in get_args(Chosen) else self.table.chosen
            )
            if rank := whole_number(line.ours.get(DRAW) or line.cell("rank")):
                decision.draw, decision.position = draw, rank - 1
        return decision

    def _merge(
        self, question: Question, said: Said, decision: Decision, earlier: Sequence[Decision]
    ) -> None:
        """Log what is new in a row: a label, or else a Maybe, a reason or a note."""
        decision.note = "" if any(said.note == entry.note for entry in earlier) else said.note
        decision.reason = said.reason
        if self.merger.merge(question, decision, said.cell):
            return
        outcome = self.state.outcome(question, said.record)
        is_reason_new = said.reason and not any(said.reason == entry.reason for entry in earlier)
        if said.is_maybe and not any(entry.action == "skip" for entry in earlier):
            decision.action = "skip"
            if outcome.answered:
                self.source.note("a Maybe is kept, but undoes no other decision", said.line.place)
        elif (
            is_reason_new
            and outcome.labels is not None
            and said.cell.labels in (None, outcome.labels)
        ):
            decision.action, decision.classes = "claim", question.numbers_of(outcome.labels)
            decision.sheet += " (reason)"  # an unchanged label cell does not take it back
        elif decision.note or is_reason_new:
            decision.action, decision.draw, decision.position = "note", None, None
        else:
            return
        self.state.follow_on(decision)
        self.merger.taken += 1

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
        if (number := whole_number(cell := line.ours.get(column, ""))) is None:
            raise self.source.error(
                f"{column!r} holds {quoted([cell])}, and no longer a plain whole number. Put back "
                "what was there.",
                line.place,
            )
        return number
