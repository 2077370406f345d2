"""Which of an input file's columns answer which question."""

import re
from collections.abc import Collection, Iterator, Sequence

from fewlabel.ingest.columns.headings import fold
from fewlabel.ingest.columns.labels import read_labels
from fewlabel.ingest.formats.table import Record
from fewlabel.ingest.rows import Columns, ParsedRows
from fewlabel.ingest.source import InputFile
from fewlabel.project import codebook
from fewlabel.project.questions import Labels, Question
from fewlabel.project.state import State


def label_cells(
    state: State, parsed: ParsedRows, file: InputFile, first: Question | None
) -> Iterator[tuple[Question, list[Labels | None]]]:
    """Each question that a file has labels for, with each row's.

    The label column that was named or guessed answers `first`, by default the first question. A
    project with no question gets the one that those labels answer.
    """
    cells = [row.labels for row in parsed.rows]
    has_labels = any(labels is not None for labels in cells)
    if has_labels and not state.questions:
        infer_question(state, parsed)
    first = first or state.question(required=False)
    records = [Record(row.place, row.fields or {}) for row in parsed.rows]
    names = {name for record in records for name in record.cells} - set(parsed.columns.text)
    columns = {q.number: _columns_of(q, records, names, file) for q in state.questions}
    is_anothers = any(parsed.columns.label == own for own in columns.values() if own)
    for question in state.questions:
        own = columns[question.number]
        if question.number == first.number and (
            own == parsed.columns.label or not (own or is_anothers)
        ):
            if has_labels or parsed.columns.label:
                yield question, _as_screened(question, cells, parsed.columns.positive)
        elif own:
            plain = InputFile(file.path, Columns(), file.notes, strict=False)
            yield question, read_labels(plain, own, records)


def _columns_of(
    question: Question, records: Sequence[Record], names: Collection[str], file: InputFile
) -> list[str]:
    """The columns that a question names, or one called like it that holds its classes."""
    if question.options.get("inferred"):
        return []
    if wanted := question.options.get("columns"):
        if not (found := sorted(name for name in names if fold(name) in map(fold, wanted))):
            file.note(f"there is no column {wanted[0]!r} to read {question.name!r} from")
        return found
    known = {"", *(name.casefold() for name in (*question.classes, *question.aliases))}
    for name in (name for name in names if fold(name) == fold(question.name)):
        cells = {record.text(name, ";").casefold() for record in records}
        if all(part.strip() in known for cell in cells for part in re.split("[;|]", cell)):
            return [name]
        if name not in file.columns.label:
            file.note(f"{name!r} holds more than that question's classes, so it was not read")
    return []


def _as_screened(
    question: Question, cells: list[Labels | None], positive: str | None
) -> list[Labels | None]:
    """A file's two classes, whatever it calls them, as those of a screening question."""
    if positive is None or question.positive in (None, positive):
        return cells
    if positive in question.classes and question.options.get("inferred"):
        return cells
    other = next(name for name in question.classes if name != question.positive)
    return [
        labels and (question.positive or "" if positive in labels else other,) for labels in cells
    ]


def inferred_task(parsed: ParsedRows) -> tuple[list[str], str | None, bool]:
    """The classes that a file's labels have, the positive one, and whether a row has several."""
    given = {row.labels for row in parsed.rows if row.labels is not None}
    multi_label = any(len(labels) != 1 for labels in given)
    classes = sorted({name for labels in given for name in labels})
    screens = parsed.columns.positive in classes and len(classes) == 2 and not multi_label
    return classes, parsed.columns.positive if screens else None, multi_label


def infer_question(state: State, parsed: ParsedRows) -> Question:
    """Add the question that a file's labels answer."""
    classes, positive, multi_label = inferred_task(parsed)
    name = "label" if positive is None else "screening"
    name += f" {len(state.questions) + 1}" * any(q.name.startswith(name) for q in state.questions)
    question = codebook.new_question(
        state,
        name,
        "classifying" if positive is None else "screening",
        multi_label=multi_label,
        options={"inferred": True, "columns": parsed.columns.label},
    )
    for own in classes:
        number = codebook.add_class_as_written(state, question, own)
        if own == positive:
            state.store.update("questions", question.number, positive=number)
    state.refresh()
    return state.question(question.name)
