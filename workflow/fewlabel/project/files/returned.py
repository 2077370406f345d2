"""Spreadsheets and other tools' exports that come back with labels filled in.

Use it within `State.changing`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from fewlabel.core.storage.provenance import checksum
from fewlabel.ingest.columns import headings
from fewlabel.ingest.columns.labels import read_labels
from fewlabel.ingest.duplicates.identity import describe
from fewlabel.ingest.formats.registry import read_table
from fewlabel.ingest.formats.size_limits import hold
from fewlabel.ingest.formats.table import Record
from fewlabel.ingest.rows import Columns, Row
from fewlabel.ingest.source import InputFile, quoted
from fewlabel.ingest.userfile import read_labelled
from fewlabel.project.choosing import draw_number
from fewlabel.project.files import columns
from fewlabel.project.files.columns import ASREVIEW, DRAW, LABEL, NOTE, PREFIX, Mark, column_of
from fewlabel.project.files.identity import RecordFinder
from fewlabel.project.files.labels import Merger, Speller
from fewlabel.project.files.sources import add_record, new_source
from fewlabel.project.outcomes import Outcome, in_force, resolve
from fewlabel.project.questions import Labels, Question
from fewlabel.project.state import State
from fewlabel.project.store.entries import INPUT, Chosen, Decision, Draw, Import, Sample
from fewlabel.project.wording import counted

# Columns that hold the model's opinion, unless the input had one of that name too.
_MODELS_COLUMNS = ("labels", "gold", "advice", "flag", "rank")
# How the records of a file for review were chosen, by a column that only that file has.
_CHOSEN: dict[str, Chosen] = {DRAW: "audit", "uncertainty": "uncertain", "advice": "ranked"}
_MAYBE = ("maybe", "?", "unsure")


@dataclass
class Line:
    """One row of a returned file."""

    place: str
    row: Row
    ours: dict[str, str]
    # For each question, what the columns that may answer it hold, the most telling first.
    labels: dict[int, list[Labels | None]] = field(default_factory=dict)
    # The labels in the input's own label columns, which count only if those have been edited.
    as_input: Labels | None = None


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
        self.by = "" if by is None else state.person(by, enrol=True)
        self.copy = copy or str(path.resolve())
        self.question = question if question and question.classes else state.question()
        kept = ("text", "label", "no_label", "label_map")
        hints = {key: value for key, value in state.settings["columns"].items() if key in kept}
        self.source = InputFile(path, Columns(**hints), strict=False)
        # A copy that a run keeps has a number in front of its name.
        self.origin = re.sub(r"^(\d{3}-)+", "", path.name)
        self.merger = Merger(state, self.source)
        self._added_to: int | None = None

    def take_in(self) -> list[str]:
        """Log what has changed in the file, and return notes for the user."""
        state, source = self.state, self.source
        records = [_with_usual_headings(r) for r in hold(source, read_table(source).records)]
        names = {name for record in records for name in record.cells}
        cells = (columns.our_cells(record.fields).get(columns.EXPORT, "") for record in records)
        self.mark = self._usable(next(filter(None, map(Mark.parse, cells)), None))
        self.sheet = f"{self.mark or ''}|{self.by}|{self.copy}"
        if self._is_an_old_copy(digest := checksum(self.path)):
            return []
        self.finder, is_ours = RecordFinder(state), any(name.startswith(PREFIX) for name in names)
        self.way = next((way for name, way in _CHOSEN.items() if name in names), None)
        self.way = self.way if is_ours else None
        # Only a sheet for review has label cells that are known to have been empty.
        self.was_empty = self.way is not None or (is_ours and {"gold", "doubt"} <= names)
        lines = list(self._from_ours(records, names) if is_ours else self._from_other(names))
        self.moment = len(state.log)
        self.spellers = {q.number: Speller(state, q, source) for q in state.questions}
        self.found = [self._record_of(line) for line in lines]
        if self.way == "audit":
            self._start_audit(lines)
        for line, record in zip(lines, self.found, strict=True):
            for number in line.labels if record is not None else ():
                self._merge(self.spellers[number], line, record or 0)
        if not any(map(_says_something, lines)):
            source.note("no record has a label" + f". Fill in the column {LABEL!r}" * is_ours)
        if taken := self.merger.taken:
            source.note(f"{counted(taken, 'decision was', 'decisions were')} taken in")
        if withdrawn := self.merger.withdrawn:
            source.note(f"{counted(withdrawn, 'decision')} that it had brought in before is gone")
        notes = (*source.notes, *self.merger.conflicts())
        entry = Import(None, self.origin, digest, len(lines), notes, self.sheet)
        state.store.append("imports", entry)
        state.refresh()
        return list(notes)

    def _usable(self, mark: Mark | None) -> Mark | None:
        """The mark of an export of this project, or of the one that it was started from."""
        state = self.state
        if mark is None:
            return None
        if (restored := state.settings.get("started_from", {}).get(str(mark))) is not None:
            mark = Mark.parse(restored) or mark
        questions = {question.number: question for question in state.questions}
        if mark.project != Mark.project_of(state) or mark.moment > len(state.log):
            return None
        if mark.question not in questions and self.question.options.get("inferred"):
            return None  # a run has made the question anew, since the input's classes changed
        if mark.question not in questions:
            raise self.source.error("its question has been removed. Export the records again.")
        self.question = questions[mark.question]
        return mark

    def _is_an_old_copy(self, digest: str) -> bool:
        """Only a file that is changed back in place says anything by saying it again."""
        imports = [entry for entry in self.state.imports if entry.source is None]
        in_place = [entry.sha256 for entry in imports if entry.sheet == self.sheet]
        if in_place:
            return digest == in_place[-1]
        by = [entry.sheet.split("|")[1:2] or [""] for entry in imports if entry.sha256 == digest]
        return [self.by] in by

    def _from_ours(self, records: Sequence[Record], names: set[str]) -> Iterator[Line]:
        """A table that fewlabel wrote. Labels may be in its columns, ASReview's, or the input's."""
        source, first = self.source, self.question
        texts = [name for name in source.columns.text if name in names] or [
            name
            for name in sorted(names)
            if headings.meaning(name) in (*headings.TITLE, *headings.ABSTRACT, "text")
        ]
        if not set(texts) <= set(source.columns.text):
            texts.sort(key=lambda name: headings.meaning(name) not in headings.TITLE)
        lines = []
        for record in records:
            fields = columns.without_ours(record.cells)
            text = "\n\n".join(filter(None, map(record.text, texts)))
            id_ = record.text(f"{PREFIX}id") or record.text("id") or record.place
            identifiers, traits = describe(fields)
            row = Row(id_, text, fields=fields, identifiers=identifiers, traits=traits)
            lines.append(Line(record.place, row, columns.our_cells(record.cells)))
        for question in self.state.questions:
            own = [column_of(LABEL, question, first), f"{LABEL}_{headings.fold(question.name)}"]
            for name in dict.fromkeys([*own, *[ASREVIEW] * (question == first)]):
                if name in names:
                    for line, cell in zip(lines, read_labels(source, [name], records), strict=True):
                        line.labels.setdefault(question.number, []).append(cell)
        inputs = source.columns.label
        if inputs and all(
            name in names and (name not in _MODELS_COLUMNS or PREFIX + name in names)
            for name in inputs
        ):
            for line, cell in zip(lines, read_labels(source, inputs, records), strict=True):
                line.labels.setdefault(first.number, [])
                line.as_input = cell
        yield from lines

    def _from_other(self, names: set[str]) -> Iterator[Line]:
        """RIS, or another tool's export."""
        update = {"label": [ASREVIEW]} if ASREVIEW in names else {}
        file = InputFile(self.path, self.source.columns.model_copy(update=update), strict=False)
        for row in read_labelled(file, need_labels=False).rows:
            ours = columns.our_cells(row.fields or {})
            row.id = ours.get(f"{PREFIX}id", row.id)
            yield Line(f"id {row.id}", row, ours, {self.question.number: [row.labels]})

    def _record_of(self, line: Line) -> int | None:
        """The record that a line is about. A labelled one that the project lacks is added to it."""
        state, source = self.state, self.source
        found = self.finder.candidates(line.row, line.ours.get(columns.RECORD, ""))
        if len(found) == 1 or not _says_something(line):
            return found[0] if len(found) == 1 else None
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
        if self._added_to is None:
            self._added_to = new_source(state, line.ours.get(f"{PREFIX}file") or self.origin)
        line.row.labels, line.row.fields = None, columns.without_ours(line.row.fields or {})
        self.finder.add(record := add_record(state, line.row, self._added_to), line.row)
        state.refresh()
        return record

    def _merge(self, spell: Speller, line: Line, record: int) -> None:
        state, question = self.state, spell.question
        given = list(line.labels[question.number])
        if question.number == self.question.number and self._input_was_edited(line, record):
            given.append(line.as_input)
        is_maybe = [_is_maybe(question, cell) for cell in given]
        cells = [
            None if maybe else spell(c, line.place)
            for c, maybe in zip(given, is_maybe, strict=True)
        ]
        question = spell.question
        exported, then = self._as_exported(question, line, record)
        # The columns that were not filled in still hold what was exported.
        cell = next((labels for labels in cells if labels not in (None, exported)), None)
        cell = cell if cell is not None or exported not in cells[:1] else exported

        history = [entry for entry in state.history(question, record) if entry.record == record]
        earlier = [entry for entry in history if entry.sheet == self.sheet]
        # What any copy of this export has said of the record, also before there were marks.
        from_export = [
            entry
            for entry in in_force(history)
            if (
                entry.sheet.startswith(f"{self.mark or ''}|{self.by}|")
                and (self.mark or entry.origin == self.origin)
            )
            or (not entry.sheet and entry.origin == self.origin)
        ]
        note = line.ours.get(column_of(NOTE, question, self.question), "")
        decision = self._decision(question, line, record)
        decision.note = "" if note in (entry.note for entry in from_export) else note
        said = [question.labels_of(entry.classes) for entry in from_export if entry.classes]
        logged = False
        if given and (earlier or cell not in said):
            logged = self.merger.merge(
                question, decision, cell, earlier, exported, then, line.place
            )
            logged &= cell is not None
        if logged:
            return
        if any(is_maybe) and not state.outcome(question, record).first:
            decision.action = "skip"
        elif decision.note:
            decision.action, decision.draw, decision.position = "note", None, None
        else:
            return
        state.follow_on(decision)
        self.merger.taken += 1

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
            is_filled = mark.kind == "whole" and state.is_asked(question, record)
            return then.labels if is_filled else None, then
        # The exports of earlier releases name the decision that stood, or show its labels.
        number = line.ours.get(columns.DECISION, "").removesuffix(".0")
        for entry in history:
            if str(entry.number) == number:
                return question.labels_of(entry.classes), state.outcome_at(
                    question, record, entry.number
                )
        now, gold = (
            state.outcome(question, record),
            Record("", line.row.fields or {}).text("gold", ";"),
        )
        was_as_now = (
            (self.was_empty and set(re.split(r"\s*;\s*", gold)) == set(now.labels or ()))
            or (now.conflict and line.ours.get(f"{PREFIX}status") == "conflict")
            # Whoever returns a label means to correct the input's.
            or all(side.decision.origin == INPUT for side in now.sides)
        )
        return None, now if was_as_now else Outcome()

    def _decision(self, question: Question, line: Line, record: int) -> Decision:
        """What a line's label is logged as: with how its record was chosen, and in which place."""
        decision = Decision(question.number, record, "label", labeller=self.by, origin=self.origin)
        decision.sheet = self.sheet
        if self.way is None or question.number != self.question.number:
            return decision
        stated = line.ours.get(columns.CHOSEN)
        decision.chosen = stated if stated in get_args(Chosen) else self.way  # type: ignore[assignment]
        rank = line.ours.get(DRAW) or line.ours.get(f"{PREFIX}rank")
        rank = (rank or Record("", line.row.fields or {}).text("rank")).removesuffix(".0")
        if rank.isdecimal() and len(rank) < 10:
            # Without a mark, the sheet was drawn from at least the records that it has.
            pool = self.mark.pool if self.mark else 1 + max(n or 0 for n in self.found)
            name = f"sheet {self.way}" if self.mark else self.sheet
            draw = Draw(question.number, self.mark.moment if self.mark else 0, pool, name)
            decision.draw, decision.position = draw_number(self.state, draw), int(rank) - 1
        return decision

    def _start_audit(self, lines: Sequence[Line]) -> None:
        """Make the sheet's sample the project's audit, unless it is that already."""
        state, question = self.state, self.question

        def whole(line: Line, column: str) -> int:
            if not (digits := line.ours.get(column, "").removesuffix(".0")).isdecimal():
                raise self.source.error(
                    f"{column!r} holds {quoted([line.ours.get(column, '')])}, and no longer a "
                    "plain whole number. Put back what was there.",
                    line.place,
                )
            return int(digits)

        by_draw = {whole(line, DRAW): n for line, n in zip(lines, self.found, strict=True)}
        for sample in (sample for sample in state.samples if sample.question == question.number):
            if by_draw.items() <= dict(enumerate(sample.members, 1)).items():
                return
        # Only an unbroken run from the first draw is still a random sample.
        members: list[int] = []
        while (record := by_draw.get(len(members) + 1)) is not None:
            members.append(record)
        if len(members) < len(lines):
            self.source.note(f"draw {len(members) + 1} is missing, so the audit ends before it")
        if members and any(map(_says_something, lines)):
            moment = self.mark.moment if self.mark else self.moment
            pool = max(self.mark.pool if self.mark else 0, 1 + max(members))
            pool = pool if self.mark and self._added_to is None else len(state.records)
            size = max(whole(lines[0], columns.POOL), len(members))
            sample = Sample(question.number, "audit", moment, pool, size, tuple(members))
            state.store.append("samples", sample)


def _says_something(line: Line) -> bool:
    labelled = any(cell is not None for cells in line.labels.values() for cell in cells)
    notes = (text for name, text in line.ours.items() if re.match(f"{NOTE}(_|$)", name))
    return labelled or line.as_input is not None or any(notes)


def _is_maybe(question: Question, cell: Labels | None) -> bool:
    known = {name.casefold() for name in question.classes}
    return len(cell or ()) == 1 and (cell or ("",))[0].casefold() in set(_MAYBE) - known


def _with_usual_headings(record: Record) -> Record:
    """fewlabel's own columns under their names, however someone has retyped those."""
    folded = ((headings.fold(name), name, cell) for name, cell in record.cells.items())
    cells = {
        plain if plain.startswith((PREFIX, ASREVIEW)) else name: cell
        for plain, name, cell in folded
    }
    return record._replace(cells=cells)
