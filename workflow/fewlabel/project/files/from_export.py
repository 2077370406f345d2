"""Another project's export as input: its sources, duplicates, questions and decisions are kept.

Use it within `State.changing`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from fewlabel.core.storage.provenance import checksum
from fewlabel.ingest.formats.registry import read_table
from fewlabel.ingest.rows import Columns, ParsedRows, Row
from fewlabel.ingest.source import InputFile
from fewlabel.ingest.userfile import read_labelled
from fewlabel.project import codebook
from fewlabel.project.criteria import criteria_of, set_criteria
from fewlabel.project.duplicates import is_reference, link_new_records
from fewlabel.project.files import columns
from fewlabel.project.files.columns import ASREVIEW, LABEL, PREFIX, Mark
from fewlabel.project.files.identity import Matching
from fewlabel.project.files.input_labels import infer_question
from fewlabel.project.files.labels import Merger, Speller
from fewlabel.project.files.returned import ReturnedFile
from fewlabel.project.files.sources import add_record, add_sightings, new_source
from fewlabel.project.outcomes import answers_in
from fewlabel.project.questions import Question
from fewlabel.project.review.restoring import restore_review
from fewlabel.project.state import State
from fewlabel.project.store.entries import DIRECT, INPUT, Chosen, Decision, Import, Link

Cells = Mapping[str, str]


class _Past(BaseModel):
    """One entry of a row's history."""

    n: int = 0
    question: str | None = None
    action: Literal["label", "vote", "settle", "claim", "skip", "note", "overruled"] = "label"
    labels: tuple[str, ...] = ()
    by: str = ""
    origin: str = Field(DIRECT, alias="from")
    time: float | None = Field(None, ge=0, lt=1e11)
    chosen: Chosen = "imported"
    note: str = ""
    reason: str = ""
    with_copies: bool = False


class _Asked(BaseModel):
    """One question of the setup."""

    name: str
    positive: str | None
    classes: dict[str, Any]
    multi_label: bool
    descriptions: dict[str, str]
    keywords: dict[str, list[str]]
    reasons: list[str]
    only_if: dict[str, list[str]]
    against: list[str] = []


class _Setup(BaseModel):
    columns: Columns = Columns()
    questions: list[_Asked] = []
    sources: dict[str, dict[str, Any]] = {}
    overlap: bool | None = None
    target_recall: float | None = Field(default=None, gt=0, lt=1)
    keywords: list[str] | None = None


def is_export(path: Path, options: Columns) -> bool:
    """Whether a file is a project's export, whose decisions are to be read."""
    first = next(read_table(InputFile(path, options, strict=False)).records, None)
    ours = columns.our_cells(first.fields) if first else {}
    return {f"{PREFIX}status", columns.RECORD} <= ours.keys() and not options.ignore_labels


def _read(path: Path, options: Columns) -> tuple[ParsedRows, _Setup]:
    """An export's rows, with their texts as its project had them."""
    file, setup = InputFile(path, options, strict=False), _Setup()
    table = read_table(file)
    first = list(islice(table.records, 1))
    # A workbook's columns are not known beforehand.
    names = {*table.names, *(name for record in first for name in record.cells)}
    records = chain(first, table.records)
    cells = (columns.our_cells(record.fields).get(columns.SETUP) for record in records)
    try:
        setup = _Setup.model_validate_json(next(filter(None, cells), "{}"))
    except ValidationError:
        file.note(f"{columns.SETUP!r} is damaged, so the classes were taken from the labels")
    cited = [name for name in ("title", "abstract") if name in names]
    read = setup.columns.model_dump(include={"text", "document", "group"})
    read["text"] = [name for name in read["text"] if name in names] or cited
    hints = {key: value for key, value in read.items() if value and not getattr(options, key)}
    parsed = read_labelled(InputFile(path, options.model_copy(update=hints), strict=False), False)
    parsed.notes += [note for note in file.notes if note not in parsed.notes]
    for row in parsed.rows if not options.text else ():
        row.text = columns.our_cells(row.fields or {}).get(columns.TEXT) or row.text
    return parsed, setup


def add_export(state: State, path: Path, options: Columns) -> list[str]:
    """Take an export in, and return notes. One of this same project is just a returned sheet."""
    parsed, setup = _read(path, options)
    cells = [columns.our_cells(row.fields or {}) for row in parsed.rows]
    mark = Mark.parse(cells[0].get(columns.EXPORT, ""))
    started_from = state.settings.get("started_from", {})
    if len(state.records) and (
        mark is None or mark.project == Mark.project_of(state) or str(mark) in started_from
    ):
        return ReturnedFile(state, path).take_in()

    file = InputFile(path, parsed.columns, list(parsed.notes))
    known, records = len(state.records), _add_records(state, path, parsed, cells)
    chosen = setup.model_dump(include=set(columns.OPTIONS), exclude_none=True)
    state.store.set(**{key: value for key, value in chosen.items() if key not in state.settings})
    questions = _questions(state, setup.questions, parsed, cells)
    if questions:
        past = _past(file, parsed, cells, records)
        _replay(state, file, past, questions, known)
    restore_review(state, setup.sources, records, cells)
    first = next(iter(questions.values()), None)
    if mark is not None and first is not None:
        # Cells that were edited after the export are then merged as those of any returned sheet.
        here = Mark.now(state, first, "whole")
        state.store.set(started_from=started_from | {str(mark): str(here)})
        state.refresh()
        edits = ReturnedFile(state, path).take_in()
        file.notes += [note for note in edits if "no record has a label" not in note]
    source = state.records.sources[records[0]]
    entry = Import(source, path.name, checksum(path), len(records), tuple(file.notes))
    add_sightings(state, entry, records, parsed.rows)
    return file.notes


def _add_records(state: State, path: Path, parsed: ParsedRows, cells: Sequence[Cells]) -> list[int]:
    """Each row's record. A search that the project has too keeps its records."""
    stored, by_file = state.rows(), dict[str, dict[int, Row]]()
    for place, (row, ours) in enumerate(zip(parsed.rows, cells, strict=True)):
        fields = columns.without_ours(row.fields or {})
        fields.pop(ASREVIEW, None)
        id_ = ours.get(f"{PREFIX}id") or str(fields.get("id") or row.id)
        by_file.setdefault(ours.get(f"{PREFIX}file") or path.name, {})[place] = replace(
            row, id=id_, fields=fields
        )
    known, records, new = len(stored), dict[int, int](), dict[int, tuple[Row, int]]()
    for name, rows in by_file.items():
        source, matched = _same_source(state, name, list(rows.values()), parsed.columns, stored)
        for at, (place, row) in enumerate(rows.items()):
            if at in matched:
                records[place] = matched[at]
            else:
                new[place] = row, source
    for place, (row, source) in sorted(new.items()):
        records[place] = add_record(state, row, source)
        stored.append(row)
    if 0 < known < len(stored):
        link_new_records(state, stored, known, True)
    by_id = {row.id: records[place] for rows in by_file.values() for place, row in rows.items()}
    for record, ours in ((records[place], cells[place]) for place in sorted(new)):
        if (first := by_id.get(ours.get(f"{PREFIX}duplicate_of", ""))) not in (None, record):
            kind: Literal["duplicate", "equal"] = (
                "duplicate" if is_reference(stored[record]) else "equal"
            )
            state.store.append("links", Link(first or 0, record, kind, "as in the export"))
    if "columns" not in state.settings:
        state.store.set(columns=parsed.columns.model_dump() | {"label": []})
    state.refresh()
    return [records[place] for place in range(len(cells))]


def _same_source(
    state: State, name: str, rows: Sequence[Row], read: Columns, stored: Sequence[Row]
) -> tuple[int, dict[int, int]]:
    """The project's source for one of the export's, and the record of each row that it has."""
    for number in (number for number, source in state.sources.items() if source.name == name):
        own = {n: stored[n] for n, source in enumerate(state.records.sources) if source == number}
        if 2 * len(matched := Matching(rows, read, own).records) > len(rows):
            return number, matched
    return new_source(state, name), {}


def _questions(
    state: State, setup: Sequence[_Asked], parsed: ParsedRows, cells: Sequence[Cells]
) -> dict[str | None, Question]:
    """The project's question for each of the export's. The first is also under None."""
    names: dict[str | None, str] = {}
    for place, asked in enumerate(setup):
        known = [q for q in state.questions if q.name == asked.name]
        if not known and place == 0:
            known = state.questions[:1]
        names[asked.name] = known[0].name if known else asked.name
        if not known:
            _add_question(state, asked, names)
    if not state.questions:
        given = [tuple(ours[LABEL].split(";")) for ours in cells if ours.get(LABEL)]
        if {name for labels in given for name in labels} <= {"include", "exclude"} and given:
            codebook.set_question(state, None, criteria="")
        elif given:
            infer_question(state, parsed)
    if state.questions:
        names = {None: next(iter(names.values()), state.questions[0].name)} | names
    return {theirs: state.question(ours) for theirs, ours in names.items()}


def _add_question(state: State, asked: _Asked, names: Mapping[str | None, str]) -> None:
    screens = asked.positive is not None
    question = codebook.new_question(
        state, asked.name, "screening" if screens else "classifying", multi_label=asked.multi_label
    )
    for name in asked.classes if screens else ():
        number = codebook.add_class_as_written(state, question, name)
        if name == asked.positive:
            state.store.update("questions", question.number, positive=number)
    state.refresh()
    codebook.set_question(
        state,
        asked.name,
        classes=None if screens else asked.classes,
        only_if={names.get(name, name): on for name, on in asked.only_if.items()},
        **asked.model_dump(include={"descriptions", "keywords", "reasons"}),
    )
    if asked.against:
        question = state.question(asked.name)
        set_criteria(state, question, criteria_of(question).include, asked.against)


def _past(
    file: InputFile, parsed: ParsedRows, cells: Sequence[Cells], records: Sequence[int]
) -> list[tuple[_Past, int, str]]:
    """The export's decisions in the order in which they were made, with their records and rows."""
    past: list[tuple[_Past, int, str]] = []
    for row, ours, record in zip(parsed.rows, cells, records, strict=True):
        try:
            entries = TypeAdapter(list[_Past]).validate_json(ours.get(columns.HISTORY) or "[]")
        except ValidationError:
            file.note(f"{columns.HISTORY!r} is damaged, so the other columns were read", row.place)
            entries = None
        if entries is None or (
            not entries and not ours.get(f"{PREFIX}duplicate_of") and columns.EXPORT not in ours
        ):
            entries = list(_from_plain_columns(ours))
        past += [(entry, record, row.place) for entry in entries]
    return sorted(past, key=lambda item: item[0].n)


def _replay(
    state: State,
    file: InputFile,
    past: Sequence[tuple[_Past, int, str]],
    questions: Mapping[str | None, Question],
    known: int,
) -> None:
    """Log the export's decisions. On the `known` records, they overrule nothing that they lack."""
    spellers = {name: Speller(state, question, file) for name, question in questions.items()}
    first_name, moment = next((entry.question for entry, _, _ in past), None), len(state.log)
    merger, shared = Merger(state, file), set[int]()
    for entry, record, place in past:
        spell = spellers.get(
            entry.question, spellers[None] if entry.question == first_name else None
        )
        if spell is None:
            raise file.error(
                f"has decisions on a question {entry.question!r} that {columns.SETUP!r} does not "
                "describe. Put back the row that held it, or add --ignore-labels.",
                place,
            )
        labels = None if entry.action in ("skip", "note") else spell(entry.labels, place)
        decision = Decision(
            spell.question.number,
            record,
            entry.action,
            () if labels is None else spell.question.numbers_of(labels),
            entry.by and state.person(entry.by, enrol=True),
            note=entry.note,
            reason=entry.reason,
            origin=entry.origin,
            chosen=entry.chosen,
        )
        decision.time = entry.time or decision.time
        if record >= known:
            (state.follow_on if entry.with_copies else state.append)(decision)
            continue
        here = [d for d in state.history(spell.question, record) if d.number <= moment]
        if same := [d.number for d in here if _summary(d) == _summary(decision)]:
            shared.update(same)
            continue
        unseen = [d for d in answers_in(here) if d.number not in shared]
        if unseen and labels is not None:
            is_another = decision.labeller not in ("", *(d.labeller for d in unseen))
            decision.action = "vote" if is_another and entry.action != "settle" else "claim"
        state.follow_on(decision)
        merger.note_conflict(spell.question, record, place)
    file.notes += merger.conflicts()


def _summary(decision: Decision) -> tuple[object, ...]:
    return decision.action, decision.labeller, decision.classes, int(decision.time)


def _from_plain_columns(ours: Cells) -> Iterator[_Past]:
    """What an export of an earlier release says of a record's decisions."""
    status, label, reason = (
        ours.get(name, "") for name in (f"{PREFIX}status", LABEL, f"{PREFIX}reason")
    )
    votes = [vote.rpartition(": ") for vote in ours.get(f"{PREFIX}votes", "").split("; ") if vote]
    for who, _, labels in votes:
        said = {"by": who, "labels": labels.split(";"), "reason": reason * (labels == label)}
        yield _Past.model_validate(said | {"action": "vote"})
    if label and {labels for _, _, labels in votes} != {label}:
        who = ours.get(f"{PREFIX}labellers", "").rpartition("; ")[2]
        is_file = who in ("", INPUT) or Path(who).suffix.lower() in (".csv", ".xlsx", ".ris")
        author = {"from": who or INPUT} if is_file else {"by": who}
        said = {
            "labels": label.split(";"),
            "reason": reason,
            "action": "settle" if votes else "label",
        }
        yield _Past.model_validate(said | author)
    if status == "skipped":
        yield _Past.model_validate({"action": "skip", "from": INPUT})
    if notes := ours.get(f"{PREFIX}notes"):
        yield _Past.model_validate({"action": "note", "note": notes, "from": INPUT})
