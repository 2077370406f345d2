"""Read a file that has come back: fewlabel's own export in any format, or another tool's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import TypeAdapter, ValidationError

from fewlabel.ingest.columns import headings
from fewlabel.ingest.columns.labels import read_labels
from fewlabel.ingest.duplicates.identity import describe
from fewlabel.ingest.exporters import asreview, rayyan
from fewlabel.ingest.formats.registry import read_table
from fewlabel.ingest.formats.size_limits import hold
from fewlabel.ingest.formats.table import Record, cell_text
from fewlabel.ingest.rows import Row
from fewlabel.ingest.source import InputFile
from fewlabel.ingest.userfile import read_labelled
from fewlabel.project.files import columns
from fewlabel.project.files.columns import ASREVIEW, DRAW, LABEL, NOTE, PREFIX, Mark, column_of
from fewlabel.project.questions import Labels, Question
from fewlabel.project.store.entries import Chosen

_CELLS = TypeAdapter(dict[str, str])
# Columns that hold the model's opinion, unless the input had one of that name too.
_MODELS_COLUMNS = ("labels", "gold", "advice", "flag", "rank")
# How the records of a sheet for review were chosen, by a column that only that sheet has.
_CHOSEN: dict[str, Chosen] = {DRAW: "audit", "uncertainty": "uncertain", "advice": "ranked"}


@dataclass
class Line:
    """One row of a returned file, with fewlabel's cells apart."""

    place: str
    row: Row
    ours: dict[str, str]
    # For each question, what each column that may answer it holds, the most telling first.
    labels: dict[int, dict[str, Labels | None]] = field(default_factory=dict)
    # The labels in the input's own label columns, which count only if those have been edited.
    as_input: Labels | None = None
    input_columns: Sequence[str] = ()

    def cell(self, name: str) -> str:
        """One of the columns that have fewlabel's prefix only if the input had that name too."""
        return self.ours.get(PREFIX + name) or cell_text((self.row.fields or {}).get(name, ""), ";")

    def as_exported(self) -> dict[str, str] | None:
        """The label, reason and coded cells that were filled when it was exported, if it says."""
        return _exported_cells(self.ours.get(columns.AS_EXPORTED, ""))

    @property
    def is_filled_in(self) -> bool:
        """Whether it has a label or a note."""
        labelled = any(
            cell is not None for cells in self.labels.values() for cell in cells.values()
        )
        notes = (text for name, text in self.ours.items() if re.match(f"{NOTE}(_|$)", name))
        return labelled or self.as_input is not None or any(notes)


class ReturnedTable:
    """A returned file's records. `source` has the options that the input was read with."""

    def __init__(self, source: InputFile) -> None:
        self.source = source
        self._records = [_with_usual_headings(r) for r in hold(source, read_table(source).records)]
        given = {name for record in self._records for name in record.fields}
        has_columns = any(headings.fold(name).startswith(PREFIX) for name in given)
        # An export as references has fewlabel's cells in its notes.
        self._in_notes = not has_columns and bool(self.first_filled(columns.EXPORT))
        if self._in_notes:
            self._records = list(map(_with_notes_as_cells, self._records))
        self.names = {name for record in self._records for name in record.cells}
        self._given, self.is_ours = given, has_columns or self._in_notes
        ways = (way for name, way in _CHOSEN.items() if {name, PREFIX + name} & self.names)
        # A whole export may have an input column of such a name, and is no sheet for review.
        is_sheet = self.is_ours and f"{PREFIX}status" not in self.names
        self.chosen = next(ways, None) if is_sheet else None

    @property
    def is_coded_table(self) -> bool:
        """Whether it is from `export_coded`, and so has no column to fill in."""
        return columns.CODED in self.names and LABEL not in self.names

    def first_filled(self, column: str) -> str:
        """What the first row that has anything in one of fewlabel's columns has there."""
        cells = (columns.our_cells(record.fields).get(column) for record in self._records)
        return next(filter(None, cells), "")

    @property
    def mark(self) -> Mark | None:
        """The mark of the export that the file is a copy of."""
        return Mark.parse(self.first_filled(columns.EXPORT))

    def owner(self) -> str:
        """The person whom an export of one person's decisions was made for."""
        exported = _exported_cells(self.first_filled(columns.AS_EXPORTED)) or {}
        if name := exported.get(columns.OWNER) or self.first_filled(f"{PREFIX}labellers"):
            return name
        raise self.source.error(
            f"is one person's export, and no longer says whose. Put back {columns.AS_EXPORTED!r}, "
            "or import it under that person's name."
        )

    def lines(self, questions: Sequence[Question], first: Question) -> list[Line]:
        """The rows with their labels. `first` is the question that `fewlabel_label` answers."""
        return self._of_ours(questions, first) if self.is_ours else list(self._of_other(first))

    def _of_ours(self, questions: Sequence[Question], first: Question) -> list[Line]:
        """Labels may be in fewlabel's columns, in ASReview's, or in the input's."""
        source, names, text_columns = self.source, self.names, self._text_columns()
        lines = [_line(record, text_columns) for record in self._records]
        for question in questions:
            own = [column_of(LABEL, question, first), f"{LABEL}_{headings.fold(question.name)}"]
            own += [ASREVIEW] if question.number == first.number else []
            for name in (name for name in dict.fromkeys(own) if name in names):
                for line, cell in zip(
                    lines, read_labels(source, [name], self._records), strict=True
                ):
                    line.labels.setdefault(question.number, {})[name] = cell
        inputs, records = self._input_columns()
        for line, cell in zip(lines, read_labels(source, inputs, records), strict=True):
            if inputs:
                line.labels.setdefault(first.number, {})
                line.as_input, line.input_columns = cell, inputs
        return lines

    def _input_columns(self) -> tuple[Sequence[str], Sequence[Record]]:
        """The columns in which the input or another tool has labels, and the records with them."""
        inputs, records = self.source.columns.label, self._records
        if self._in_notes:
            if voted := rayyan.with_decisions(self.source, records):
                return [rayyan.COLUMN], voted
            return [name for name in inputs or ["label"] if name in self.names], records
        models = {name for name in _MODELS_COLUMNS if PREFIX + name not in self.names}
        return inputs if set(inputs) <= self._given - models else [], records

    def _text_columns(self) -> list[str]:
        if named := [name for name in self.source.columns.text if name in self.names]:
            return named
        kinds = (headings.TITLE, (*headings.ABSTRACT, "text"))
        return [
            name for kind in kinds for name in sorted(self.names) if headings.meaning(name) in kind
        ]

    def _of_other(self, question: Question) -> Iterator[Line]:
        """Another tool's export, or RIS that has no mark, as the ranked sheet has none."""
        update = {"label": [ASREVIEW]} if ASREVIEW in self.names else {}
        options = self.source.columns.model_copy(update=update)
        for row in read_labelled(InputFile(self.source.path, options, strict=False), False).rows:
            ours = columns.our_cells(row.fields or {})
            row.id = ours.get(f"{PREFIX}id", row.id)
            noted = (
                {LABEL: tuple(map(str.strip, ours[LABEL].split(";")))} if ours.get(LABEL) else {}
            )
            yield Line(f"id {row.id}", row, ours, {question.number: noted | {"": row.labels}})


def _exported_cells(text: str) -> dict[str, str] | None:
    try:
        return _CELLS.validate_json(text)
    except ValidationError:
        return None


def _line(record: Record, text_columns: Sequence[str]) -> Line:
    fields, ours = columns.without_ours(record.fields), columns.our_cells(record.cells)
    text = ours.get(columns.TEXT) or "\n\n".join(filter(None, map(record.text, text_columns)))
    id_ = ours.get(f"{PREFIX}id") or record.text("id") or record.place
    identifiers, traits = describe(fields)
    row = Row(id_, text, fields=fields, identifiers=identifiers, traits=traits)
    return Line(record.place, row, ours)


def _with_usual_headings(record: Record) -> Record:
    """fewlabel's own columns under their names, however someone has retyped those."""
    folded = ((headings.fold(name), name, cell) for name, cell in record.cells.items())
    cells = {
        plain if plain.startswith((PREFIX, ASREVIEW)) else name: cell
        for plain, name, cell in folded
    }
    return record._replace(cells=cells)


def _with_notes_as_cells(record: Record) -> Record:
    """A reference of an export, as the row that a table would have had. Blanks have no note."""
    ours, status = columns.our_cells(record.fields), f"{PREFIX}status"
    blanks = {LABEL + name.removeprefix(status): "" for name in ours if name.startswith(status)}
    decided = {ASREVIEW: record.text(asreview.COLUMN)}
    return record._replace(cells=decided | record.cells | blanks | ours)


def whole_number(cell: str) -> int | None:
    """A count, as a spreadsheet may have rewritten it."""
    match = re.fullmatch(r"([0-9]{1,9})([.,]0+)?", cell)
    return int(match[1]) if match else None
