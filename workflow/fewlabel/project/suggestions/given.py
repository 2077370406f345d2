"""Answers that were made elsewhere: in a mapping, in a file, or in a column of the records."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from fewlabel.core.errors import InputError
from fewlabel.ingest.columns import headings
from fewlabel.ingest.duplicates.identity import describe
from fewlabel.ingest.exporters import label_studio
from fewlabel.ingest.formats.registry import read_table
from fewlabel.ingest.formats.size_limits import hold
from fewlabel.ingest.formats.table import Cell, Record, to_text
from fewlabel.ingest.rows import Row
from fewlabel.ingest.source import InputFile, quoted
from fewlabel.project.files import columns
from fewlabel.project.files.identity import RecordFinder
from fewlabel.project.questions import Labels, Question
from fewlabel.project.state import State
from fewlabel.project.suggestions.asking import NOT_A_CLASS
from fewlabel.project.suggestions.replies import ClassReader, decoded
from fewlabel.project.suggestions.stored import (
    Prompt,
    Suggestion,
    all_opinions,
    store_suggestions,
)
from fewlabel.project.wording import counted

# Argilla's suggestions, in a nested export and in a flat one; and Label Studio's, once unpacked.
_PREDICTED = re.compile(r"suggestions\.([^.]+)\.value|([^.]+)\.suggestion|predictions\.(.+)")
_MISSING = ("", "nan", "na", "n/a", "null", "<na>")


class Given(NamedTuple):
    """One answer as it was written."""

    record: int
    answer: Any
    place: str


def from_mapping(state: State, answers: Any) -> list[Given]:
    """From a dict or a pandas Series, by id."""

    def written(answer: Any) -> Any:
        if isinstance(answer, str | dict) or not isinstance(answer, Iterable):
            return answer if isinstance(answer, dict) else to_text(answer)
        return tuple(map(to_text, answer))

    return [
        Given(state.record(_as_in_project(state, str(id_))), written(answer), f"id {id_}")
        for id_, answer in answers.items()
    ]


def from_records(
    state: State, source: InputFile, question: Question, column: str | None, model: str | None
) -> tuple[list[Given], str]:
    """From a column that came with the project's records. The column's name is returned too."""
    rows = zip(state.records.ids, state.rows(), strict=True)
    records = [Record(f"id {id_}", row.fields or {}) for id_, row in rows]
    cells, column = _column(source, records, question, column, model)
    return list(map(Given, range(len(cells)), cells, (r.place for r in records))), column


def from_file(
    state: State, source: InputFile, question: Question, column: str | None, model: str | None
) -> tuple[list[Given], str]:
    """From a file's column, whose name is returned too. Rows are known by text or by id."""
    records = list(hold(source, read_table(source).records))
    cells, column = _column(source, records, question, column, model)
    names = [name for name in dict.fromkeys(n for r in records for n in r.cells) if name != column]
    texts, id_column = (
        _text_columns(state, source, records, names),
        _id_column(state, source, names),
    )
    if not texts and id_column is None:
        raise source.error(
            "nothing tells which record a row is about. Add a column 'id', or the records' text."
        )
    finder, given, unknown = RecordFinder(state) if texts else None, [], []
    spellings = {_composed(text): text for text in state.records.texts if texts}
    for record, cell in zip(records, cells, strict=True):
        id_ = _as_in_project(state, record.text(id_column or ""))
        if finder is not None and (text := "\n\n".join(filter(None, map(record.text, texts)))):
            identifiers, traits = describe(columns.without_ours(record.fields))
            row = Row(
                id_, spellings.get(_composed(text), text), identifiers=identifiers, traits=traits
            )
            found = finder.candidates(row, record.text(columns.RECORD))
        else:
            found = [state.records.number_of[id_]] if id_ in state.records.number_of else []
        if len(found) == 1:
            given.append(Given(found[0], cell, record.place))
        elif cell:
            unknown.append(record.place)
    if unknown and not given:
        raise source.error(
            f"no row is a record of the project, by {quoted(texts or [id_column or ''])}. Check "
            "that this is the right file."
        )
    if unknown:
        rows = counted(len(unknown), "row is", "rows are")
        source.note(f"{rows} not clearly any record of the project, and left out", unknown[0])
    return given, column


def _as_in_project(state: State, id_: str) -> str:
    """An id without the decimals that a spreadsheet adds, unless a record's has them."""
    return id_ if id_ in state.records.number_of else re.sub(r"\A(\d+)[.,]0+\Z", r"\1", id_)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def column_names(source: InputFile) -> list[str]:
    """The columns of a file that might hold answers."""
    records = hold(source, read_table(source).records)
    return list(dict.fromkeys(name for record in records for name in record.fields))


def _matching(wanted: Iterable[str], names: Sequence[str]) -> list[str]:
    """The columns that are called so, however their headings were typed."""
    by_fold = {headings.fold(name): name for name in reversed(names)}
    found = (name if name in names else by_fold.get(headings.fold(name)) for name in wanted)
    return [name for name in found if name is not None]


def _named(source: InputFile, wanted: Sequence[str], names: Sequence[str]) -> list[str]:
    if len(found := _matching(wanted, names)) < len(wanted):
        raise source.error(f"there is no column {quoted(wanted)}. Name one of {quoted(names, 30)}.")
    return found


def _id_column(state: State, source: InputFile, names: Sequence[str]) -> str | None:
    if source.columns.id:
        return _named(source, [source.columns.id], names)[0]
    usual = f"{columns.PREFIX}id", state.settings["columns"].get("id") or "id", "id"
    return next(iter(_matching(usual, names)), None)


def _text_columns(
    state: State, source: InputFile, records: Sequence[Record], names: Sequence[str]
) -> list[str]:
    """Those that the project read; or else one that holds its texts, or is headed as a text."""
    if source.columns.text:
        return _named(source, source.columns.text, names)
    read = state.settings["columns"].get("text") or []
    if read and len(found := _matching(read, names)) == len(read):
        return found
    known = set(state.records.texts) - {""}
    matches = {name: sum(record.text(name) in known for record in records) for name in names}
    if any(matches.values()):
        return [max(matches, key=matches.__getitem__)]
    kinds = (headings.TITLE, headings.ABSTRACT, ("text",))
    headed = (next((n for n in names if headings.meaning(n) in kind), None) for kind in kinds)
    return list(filter(None, headed))


def _column(
    source: InputFile,
    records: Sequence[Record],
    question: Question,
    column: str | None,
    model: str | None,
) -> tuple[list[Cell], str]:
    """The cells with the answers, and their column's name."""
    unpacked = zip(records, _predictions(source, records, model), strict=True)
    fields = [{**record.fields, **record.cells, **more} for record, more in unpacked]
    names = list(dict.fromkeys(name for cells in fields for name in cells))
    predicted = {
        match[match.lastindex or 0]: match[0] for match in map(_PREDICTED.fullmatch, names) if match
    }
    # In a labelling tool's export, a question's own name heads people's answers.
    asked = _matching([column or question.name], list(predicted))
    if asked or (column in (None, "predictions") and len(predicted) == 1):
        column = predicted[next(iter(asked or predicted))]
    if column is None:
        choices = quoted(predicted.values() or names, 30)
        raise source.error(f"name the column that holds the answers: one of {choices}.")
    column = _named(source, [column], names)[0]
    return [cells.get(column, "") for cells in fields], column


def _predictions(
    source: InputFile, records: Sequence[Record], model: str | None
) -> Iterator[dict[str, Cell]]:
    """For each of Label Studio's tasks, the columns of its last prediction by this model."""
    tasks = [_predictions_by_version(record.fields.get("predictions")) for record in records]
    versions = list(dict.fromkeys(version for task in tasks for version in task))
    if len(versions) > 1 and model not in versions:
        raise source.error(
            f"it has several models' predictions. Name the model as one of {quoted(versions)}."
        )
    for record, task in zip(records, tasks, strict=True):
        if (made := task.get(versions[0] if len(versions) == 1 else model or "")) is None:
            yield {}
            continue
        # A prediction is written as an annotation is.
        annotated = Record(record.place, {"annotations": (made,)})
        (unpacked,) = label_studio.with_answers(source, iter([annotated]))
        yield {f"predictions.{n}": c for n, c in unpacked.cells.items() if n != "annotations"}


def _predictions_by_version(cell: Cell | None) -> dict[str, str]:
    found = {}
    for item in cell if isinstance(cell, tuple) else ():
        if isinstance(made := decoded(item), dict) and "result" in made:
            found[to_text(made.get("model_version"))] = item
    return found


def take_in(
    state: State, question: Question, prompt: Prompt, given: Iterable[Given], where: str
) -> list[str]:
    """Store answers, and return notes on them. Use it within `State.changing`.

    A blank is passed over, and what names no class is stored as no answer. An answer that the
    model has given under the same prompt is not stored again.
    """
    read, first_copy = ClassReader(question), state.records.first_copy
    answers: dict[int, tuple[Given, Labels | None]] = {}
    unread, differing = [], []
    for entry in given:
        labels = read(entry.answer)
        if labels is None and isinstance(entry.answer, str):
            if entry.answer.strip().casefold() in _MISSING:
                continue
            labels = read(decoded(entry.answer))
        if labels is None:
            unread.append(entry)
        if answers.get(first_copy[entry.record], (entry, labels))[1] != labels:
            differing.append(entry)
        answers[first_copy[entry.record]] = entry, labels
    if not answers:
        raise InputError(f"{where}: there is no answer to take in.")
    shown = quoted(dict.fromkeys(to_text(entry.answer) for entry in unread), 3)
    if not (usable := sum(labels is not None for _, labels in answers.values())):
        wanted = "classes" if question.multi_label else "one"
        raise InputError(
            f"{where}, {unread[0].place}: no answer names a class: {shown}. Give {wanted} of "
            f"{quoted(question.classes)}."
        )
    _store_new(state, question, prompt, answers)
    notes = [f"{prompt.labeller} has answered {counted(usable, 'record')} in {where}."]
    if unread:
        notes.append(
            f"{counted(len(unread), 'answer names', 'answers name')} no class, or too many, and "
            f"stand{'s' * (len(unread) == 1)} as no answer: {shown} (first: {unread[0].place})."
        )
    if differing:
        notes.append(
            f"{counted(len(differing), 'answer differs', 'answers differ')} from an earlier one "
            f"for the same record or its copy. The last stands (first: {differing[0].place})."
        )
    return notes


def _store_new(
    state: State,
    question: Question,
    prompt: Prompt,
    answers: dict[int, tuple[Given, Labels | None]],
) -> None:
    standing: dict[int, Suggestion] = {}
    for opinions in all_opinions(state, question):
        known = opinions.prompt
        if (known.labeller, known.text, known.details) == (prompt.labeller, prompt.text, {}):
            prompt, standing = known, opinions.suggestions
    new = []
    for record, (entry, labels) in answers.items():
        classes = None if labels is None else question.numbers_of(labels)
        problem = {"problem": NOT_A_CLASS, "reply": to_text(entry.answer)[:300]}
        if record not in standing or standing[record].classes != classes:
            new.append(Suggestion(0, entry.record, classes, problem if labels is None else {}))
    store_suggestions(state, prompt, new)
