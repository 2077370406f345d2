"""Read a file that has come back: fewlabel's own export in any format, or another tool's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import TypeAdapter, ValidationError

from fewlabel.ingest.columns import headings
from fewlabel.ingest.columns.labels import read_labels
from fewlabel.ingest.duplicates.identity import describe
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

    def cell(self, name: str) -> str:
        """One of the columns that have fewlabel's prefix only if the input had that name too."""
        return self.ours.get(PREFIX + name) or cell_text((self.row.fields or {}).get(name, ""), ";")

    def as_exported(self) -> dict[str, str] | None:
        """The label, reason and coded cells that were filled when it was exported, if it says."""
        try:
            return _CELLS.validate_json(self.ours.get(columns.AS_EXPORTED, ""))
        except ValidationError:
            return None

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
        self.names = {name for record in self._records for name in record.cells}
        # References have fewlabel's cells in their notes, though their label is made a column.
        given = {name for record in self._records for name in record.fields}
        self.is_ours = any(headings.fold(name).startswith(PREFIX) for name in given)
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

    def lines(self, questions: Sequence[Question], first: Question) -> list[Line]:
        """The rows with their labels. `first` is the question that `fewlabel_label` answers."""
        return list((self._of_ours if self.is_ours else self._of_other)(questions, first))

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
        inputs = source.columns.label
        models = {name for name in _MODELS_COLUMNS if PREFIX + name not in names}
        if inputs and set(inputs) <= names - models:
            for line, cell in zip(lines, read_labels(source, inputs, self._records), strict=True):
                line.labels.setdefault(first.number, {})
                line.as_input = cell
        return lines

    def _text_columns(self) -> list[str]:
        if named := [name for name in self.source.columns.text if name in self.names]:
            return named
        kinds = (headings.TITLE, (*headings.ABSTRACT, "text"))
        return [
            name for kind in kinds for name in sorted(self.names) if headings.meaning(name) in kind
        ]

    def _of_other(self, questions: Sequence[Question], first: Question) -> Iterator[Line]:
        """RIS, or another tool's export."""
        update = {"label": [ASREVIEW]} if ASREVIEW in self.names else {}
        options = self.source.columns.model_copy(update=update)
        for row in read_labelled(InputFile(self.source.path, options, strict=False), False).rows:
            ours = columns.our_cells(row.fields or {})
            row.id = ours.get(f"{PREFIX}id", row.id)
            labels: dict[int, dict[str, Labels | None]] = {first.number: {}}
            for question in questions:
                if noted := ours.get(name := column_of(LABEL, question, first)):
                    labels[question.number] = {name: tuple(map(str.strip, noted.split(";")))}
            labels[first.number][""] = row.labels
            yield Line(f"id {row.id}", row, ours, labels)


def _line(record: Record, text_columns: Sequence[str]) -> Line:
    fields, ours = columns.without_ours(record.cells), columns.our_cells(record.cells)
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


def whole_number(cell: str) -> int | None:
    """A count, as a spreadsheet may have rewritten it."""
    match = re.fullmatch(r"([0-9]{1,9})([.,]0+)?", cell)
    return int(match[1]) if match else None
