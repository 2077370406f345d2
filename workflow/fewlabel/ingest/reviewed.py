"""Files for review that have come back with labels, and how those join the dataset."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fewlabel.ingest.formats.registry import read_table
from fewlabel.ingest.formats.table import Record
from fewlabel.ingest.headings import fold
from fewlabel.ingest.identity import Duplicates, record_key
from fewlabel.ingest.labels import Labels, as_known, read_labels
from fewlabel.ingest.rows import Columns, ParsedRows, Row
from fewlabel.ingest.source import InputFile, quoted
from fewlabel.ingest.userfile import read_labelled

# The columns of a file for review: the one to fill in, and the one that names the record.
LABEL, RECORD = "fewlabel_label", "fewlabel_record"
# An audit sample also says its order, its pool's size, and the positives known when it was drawn.
DRAW, POOL, FOUND = "fewlabel_draw", "fewlabel_pool", "fewlabel_found"


@dataclass
class Decision:
    """The labels that someone gave a record, and where."""

    labels: tuple[str, ...]
    source: InputFile
    place: str
    used: bool = False


@dataclass
class Audit:
    """A random sample of `sampled` from `pool` unlabelled records, with `hits` positive."""

    pool: int
    found_before: int
    sampled: int
    hits: int


@dataclass
class Reviewed:
    """The decisions in some files. Of two on one record, the later file's stands."""

    by_key: dict[str, Decision] = field(default_factory=dict)
    # Those of files that other tools wrote, which have no column of fewlabel's.
    foreign: list[tuple[Row, Decision]] = field(default_factory=list)
    audit: Audit | None = None


def read_reviewed(paths: Sequence[Path], parsed: ParsedRows) -> Reviewed:
    """Read files that came back, with their labels spelled as the dataset's."""
    found = Reviewed()
    classes = sorted({label for row in parsed.rows for label in row.labels or ()})
    columns, positive = parsed.columns, parsed.columns.positive
    hints = Columns(
        text=columns.text,
        label=columns.label,
        no_label=columns.no_label,
        label_map=columns.label_map,
    )
    for path in paths:
        source = InputFile(path, hints, parsed.notes, strict=False)
        if columns.document is not None:
            raise source.error(
                "labels whole documents, and this dataset has labels on sentences. Add the "
                "sentences, with their labels, to the labelled file instead."
            )
        records = [_with_usual_headings(record) for record in read_table(source).records]
        if not any(RECORD in record.cells for record in records):
            for row in read_labelled(path, hints, strict=False).rows:
                place = f"id {row.id}"
                if (labels := as_known(source, row.labels, classes, positive, place)) is not None:
                    found.foreign.append((row, Decision(labels, source, place)))
            continue
        given = [
            as_known(source, labels, classes, positive, record.place)
            for record, labels in zip(records, _given(source, records), strict=True)
        ]
        for record, labels in zip(records, given, strict=True):
            if labels is not None:
                found.by_key[record.text(RECORD)] = Decision(labels, source, record.place)
        if all(labels is None for labels in given):
            source.note(f"no record has a label. Fill in the column {LABEL!r}")
        elif positive is not None and DRAW in records[0].cells:
            found.audit = _audit(source, records, given, positive) or found.audit
    return found


def _with_usual_headings(record: Record) -> Record:
    """fewlabel's own columns under their names, however someone has retyped those."""
    ours = (LABEL, RECORD, DRAW, POOL, FOUND)
    cells = {
        fold(name) if fold(name) in ours else name: cell for name, cell in record.cells.items()
    }
    return record._replace(cells=cells)


def _given(source: InputFile, records: Sequence[Record]) -> list[Labels]:
    """What is in fewlabel's column or, where that is blank, in the dataset's own."""
    labels = read_labels(source, [LABEL], records)
    names = {name for record in records for name in record.cells}
    if (columns := source.columns.label) and names >= set(columns):
        others = read_labels(source, columns, records)
        labels = [
            other if ours is None else ours for ours, other in zip(labels, others, strict=True)
        ]
    return labels


def _audit(
    source: InputFile, records: Sequence[Record], given: Sequence[Labels], positive: str
) -> Audit | None:
    def count(record: Record, column: str) -> int:
        if not (digits := record.text(column).removesuffix(".0")).isdecimal():
            raise source.error(
                f"{column!r} holds {quoted([record.text(column)])}, and no longer a plain whole "
                "number. Put back what was there.",
                record.place,
            )
        return int(digits)

    by_draw = {count(record, DRAW): labels for record, labels in zip(records, given, strict=True)}
    pool, found = count(records[0], POOL), count(records[0], FOUND)
    # Only an unbroken run from the first draw is still a random sample.
    run: list[tuple[str, ...]] = []
    while (labels := by_draw.get(len(run) + 1)) is not None:
        run.append(labels)
    if len(run) < sum(labels is not None for labels in given):
        source.note(f"draw {len(run) + 1} has no label, so the audit counts only those before it")
    return Audit(pool, found, len(run), sum(positive in labels for labels in run)) if run else None


class Merger:
    """Gives rows the labels that came back for them."""

    def __init__(self, reviewed: Reviewed) -> None:
        self.reviewed = reviewed
        self._foreign = Duplicates(([row], decision) for row, decision in reviewed.foreign)

    def merge(self, parsed: ParsedRows, unlabelled: Iterable[list[Row]]) -> None:
        """Label the dataset's own rows, and add those of the unlabelled files that have labels."""
        added = corrected = 0
        for row in parsed.rows:
            if (labels := self._decided([row])) is not None:
                added += row.labels is None
                corrected += row.labels is not None and set(row.labels) != set(labels)
                row.labels, row.split = labels, row.split or "train"
        for row in self._newly_labelled(unlabelled):
            row.split = "train"
            parsed.rows.append(row)
            added += 1
        for decision in self.reviewed.by_key.values():
            if not decision.used:
                raise decision.source.error(
                    "this record is not among the dataset's. Give the same labelled and unlabelled "
                    f"files as when the file was written, and leave {RECORD!r} as it was.",
                    decision.place,
                )
        parsed.notes.append(f"Reviewed files added {added} labels and changed {corrected}.")

    def _newly_labelled(self, unlabelled: Iterable[list[Row]]) -> Iterator[Row]:
        for rows in unlabelled:
            if (labels := self._decided(rows)) is not None:
                rows[0].labels = labels
                yield rows[0]
        for row, decision in self.reviewed.foreign:
            if not decision.used:
                row.labels = decision.labels
                yield row

    def _decided(self, rows: Sequence[Row]) -> tuple[str, ...] | None:
        decisions = self._foreign.of(rows)
        if keyed := self.reviewed.by_key.get(record_key(rows)):
            decisions.append(keyed)
        for decision in decisions:
            decision.used = True
        return decisions[-1].labels if decisions else None
