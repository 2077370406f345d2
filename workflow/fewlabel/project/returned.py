"""Spreadsheets and other tools' exports that come back with labels filled in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from fewlabel.ingest.columns import headings
from fewlabel.ingest.columns.labels import read_labels
from fewlabel.ingest.duplicates.identity import describe
from fewlabel.ingest.formats.registry import read_table
from fewlabel.ingest.formats.size_limits import hold
from fewlabel.ingest.formats.table import Record
from fewlabel.ingest.reviewed import DECISION, DRAW, FOUND, LABEL, NOTE, POOL, PREFIX, RECORD, Audit
from fewlabel.ingest.rows import Row
from fewlabel.ingest.source import InputFile, quoted
from fewlabel.ingest.userfile import read_labelled
from fewlabel.project.records import Importer
from fewlabel.project.state import Labels
from fewlabel.project.store import Chosen, Decision

ASREVIEW = "asreview_label"
# Columns that hold the model's opinion, unless the input had one of that name too.
_MODELS_COLUMNS = ("labels", "gold", "advice", "flag", "rank")
# How the records of a file for review were chosen, by a column that only that file has.
_CHOSEN: dict[str, Chosen] = {DRAW: "audit", "uncertainty": "uncertain", "advice": "ranked"}


@dataclass
class Filled:
    """A record of a returned file, with what its label columns hold, the most telling first."""

    place: str
    row: Row
    labels: list[Labels]
    key: str = ""
    note: str = ""
    # The decision that stood when the record was exported.
    exported: int | None = None


def take_in(importer: Importer, path: Path, saved: float) -> None:
    """Log the labels of a file that was saved at this time, unless the project has them already."""
    state, source = importer.state, InputFile(path, importer.hints, strict=False)
    if any(state.documents):
        raise source.error(
            "labels whole documents, and this dataset has labels on sentences. Add the sentences, "
            "with their labels, to the labelled file instead."
        )
    records = [_with_usual_headings(record) for record in hold(source, read_table(source).records)]
    names = {name for record in records for name in record.cells}
    ours = any(name.startswith(PREFIX) for name in names)
    filled = list(
        _from_ours(importer, source, records, names)
        if ours
        else _from_other(importer, source, names)
    )
    chosen: Chosen = next(
        (way for column, way in _CHOSEN.items() if ours and column in names), "imported"
    )
    origin, count = re.sub(r"^(\d{3}-)+", "", path.name), len(state.log)
    for entry in (entry for entry in filled if entry.labels):
        number = _record_of(importer, source, entry)
        history = state.history.get(state.first_copy[number], [])
        # A cell that says what it said when it was exported, or when last taken in, is no news.
        stale = [d for d in history if d.number == entry.exported]
        stale = stale or [d for d in history if d.origin == origin][-1:]
        said = [state.labels_of(decision) for decision in stale]
        labels = next((labels for labels in entry.labels if labels not in said), None)
        if labels is not None and (labels != state.outcome(number).labels or entry.note):
            decision = Decision(
                number, "label", time=saved, note=entry.note, origin=origin, chosen=chosen
            )
            importer.decide(source, entry.place, labels, decision)
            state.refresh()
    if not any(entry.labels for entry in filled):
        source.note(
            f"no record has a label. Fill in the column {LABEL!r}"
            if ours
            else "no record has a label"
        )
    elif (
        state.positive
        and DRAW in names
        and (audit := _audit(source, records, filled, state.positive))
    ):
        state.store.set({"audit": asdict(audit)})
    if len(state.log) > count:
        source.note(f"{len(state.log) - count} decisions were taken in")
    importer.note_file(path, source.notes)


def _with_usual_headings(record: Record) -> Record:
    """fewlabel's own columns under their names, however someone has retyped those."""
    folded = ((headings.fold(name), name, cell) for name, cell in record.cells.items())
    cells = {
        plain if plain.startswith((PREFIX, ASREVIEW)) else name: cell
        for plain, name, cell in folded
    }
    return record._replace(cells=cells)


def _from_ours(
    importer: Importer, source: InputFile, records: Sequence[Record], names: set[str]
) -> Iterator[Filled]:
    """A file that fewlabel wrote. Labels may be in its column, in ASReview's, or in the input's."""
    inputs = source.columns.label
    trusted = all(
        name in names and (name not in _MODELS_COLUMNS or PREFIX + name in names) for name in inputs
    )
    candidates = [
        [LABEL],
        *[[ASREVIEW]] * (ASREVIEW in names),
        *[inputs] * bool(inputs and trusted),
    ]
    read = [read_labels(source, columns, records) for columns in candidates]
    texts = [name for name in source.columns.text if name in names]
    texts = texts or [
        name
        for name in names
        if headings.meaning(name) in (*headings.TITLE, *headings.ABSTRACT, "text")
    ]
    texts.sort(key=lambda name: headings.meaning(name) not in headings.TITLE)
    for record, *cells in zip(records, *read, strict=True):
        fields = {name: cell for name, cell in record.cells.items() if not name.startswith(PREFIX)}
        text = "\n\n".join(filter(None, map(record.text, texts)))
        id_ = record.text(f"{PREFIX}id") or record.text("id") or record.place
        entry = Filled(
            record.place,
            Row(id_, text, fields=fields, identifiers=describe(fields)[0]),
            [],
            record.text(RECORD),
            record.text(NOTE),
        )
        if (number := record.text(DECISION).removesuffix(".0")).isdecimal():
            entry.exported = int(number)
        for columns, labels in zip(candidates, cells, strict=True):
            if labels is None or (columns is inputs and _as_in_the_input(importer, entry, columns)):
                continue
            if (labels := importer.spelled(source, labels, record.place)) is not None:
                entry.labels.append(labels)
        yield entry


def _as_in_the_input(importer: Importer, entry: Filled, columns: Sequence[str]) -> bool:
    """Whether the input's label columns are untouched, and so say nothing new."""
    if (number := _find(importer, entry)) is None:
        return False
    stored, found = (
        Record("", importer.state.store.rows([number])[0].fields or {}),
        Record("", entry.row.fields or {}),
    )
    return all(stored.text(name, ";") == found.text(name, ";") for name in columns)


def _from_other(importer: Importer, source: InputFile, names: set[str]) -> Iterator[Filled]:
    """Another tool's export."""
    hints = source.columns.model_copy(update={"label": [ASREVIEW]} if ASREVIEW in names else {})
    parsed = read_labelled(InputFile(source.path, hints, strict=False), need_labels=False)
    for row in parsed.rows:
        labels = importer.spelled(source, row.labels, place := f"id {row.id}")
        entry = Filled(place, row, [] if labels is None else [labels])
        # RIS has no columns, so fewlabel's are in a note.
        notes = Record("", row.fields or {}).text("N1")
        if match := re.search(rf"{RECORD}: (\w+)(?:, {DECISION}: (\d+))?", notes):
            entry.key, entry.exported = match[1], int(match[2]) if match[2] else None
        yield entry


def _find(importer: Importer, entry: Filled) -> int | None:
    state, index = importer.state, importer.index
    found, named = index.with_key(entry.key, entry.row.id), state.number_of.get(entry.row.id)
    if named is not None and (named in found or index.rows[named].text == entry.row.text):
        return named
    # The first release gave one key to all records with the same short text.
    if len({state.first_copy[number] for number in found}) == 1:
        return found[0]
    return index.find(entry.row)


def _record_of(importer: Importer, source: InputFile, entry: Filled) -> int:
    """The record that an entry is about. One that the project lacks is added to it."""
    if (number := _find(importer, entry)) is not None:
        return number
    if not entry.row.text:
        raise source.error(
            f"this record is not among the project's, and has no text. Put back {RECORD!r} as it "
            "was, or remove the row's label.",
            entry.place,
        )
    source.note("records that were not in the project were added to it", entry.place)
    number = importer.add(entry.row, source.path.name)
    importer.state.refresh()
    return number


def _audit(
    source: InputFile, records: Sequence[Record], filled: Sequence[Filled], positive: str
) -> Audit | None:
    def count(record: Record, column: str) -> int:
        if not (digits := record.text(column).removesuffix(".0")).isdecimal():
            raise source.error(
                f"{column!r} holds {quoted([record.text(column)])}, and no longer a plain whole "
                "number. Put back what was there.",
                record.place,
            )
        return int(digits)

    by_draw = {
        count(record, DRAW): entry.labels for record, entry in zip(records, filled, strict=True)
    }
    # Only an unbroken run from the first draw is still a random sample.
    run: list[Labels] = []
    while labels := by_draw.get(len(run) + 1):
        run.append(labels[0])
    if len(run) < sum(bool(entry.labels) for entry in filled):
        source.note(f"draw {len(run) + 1} has no label, so the audit counts only those before it")
    pool, found = count(records[0], POOL), count(records[0], FOUND)
    return Audit(pool, found, len(run), sum(positive in labels for labels in run)) if run else None
