"""The sheets for review: exports of the records that a project would offer, audit or doubt."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from fewlabel.core.storage import tables
from fewlabel.ingest.dataset.documents import to_document
from fewlabel.ingest.duplicates.clusters import fullest
from fewlabel.ingest.duplicates.identity import record_key
from fewlabel.ingest.formats.table import Cell
from fewlabel.ingest.rows import Row
from fewlabel.ingest.writers.fields import find_fields
from fewlabel.project.audit import draw_sample
from fewlabel.project.choosing import Offer
from fewlabel.project.files import columns
from fewlabel.project.files.columns import LABEL, PREFIX, RECORD, Mark, joined
from fewlabel.project.files.tables import RecordTable, texts, write_references
from fewlabel.project.opened import OpenProject
from fewlabel.project.predictions import Predicted, RunPredictions
from fewlabel.project.questions import Question
from fewlabel.project.records import has_no_text
from fewlabel.project.state import State
from fewlabel.project.store.entries import AT_RANDOM, INPUT, Chosen

# Doubtful labels are those that the model contradicts or, if they are fewer, this share.
DOUBTFUL_SHARE = 0.05
NO_TEXT, READ, SKIP = "no text: check by hand", "read", "below the threshold"


@dataclass
class Line:
    """One row of a sheet: a record, or a document with the records that are its sentences."""

    record: int
    rows: list[Row]
    chosen: Chosen
    flag: str | None = None

    @property
    def text(self) -> str:
        """The whole text."""
        return to_document(self.rows).text

    @property
    def fields(self) -> dict[str, Cell]:
        """The original fields."""
        own = self.rows[0].fields if self.rows[0].document is None else None
        return columns.without_ours(own or {"text": " ".join(row.text for row in self.rows)})


class Sheets:
    """Of one question, after a run.

    Args:
        project: The project.
        question: The question that the run trained on.
        run: The run's predictions.
        unlabelled: The texts that the run had as unlabelled. Other records get no row.
    """

    def __init__(
        self,
        project: OpenProject,
        question: Question,
        run: RunPredictions,
        unlabelled: Collection[str],
    ) -> None:
        self.project, self.question, self.run, self._unlabelled = project, question, run, unlabelled
        with project.reading() as state:
            self._rows, self._mark = state.rows(), str(Mark.now(state, question, "sheet"))
            self._sentences: dict[str | None, list[Row]] = {}
            for row in (row for row in self._rows if row.document is not None):
                self._sentences.setdefault(row.document, []).append(row)
        offered = self._lines(self._offers(len(self._rows)))
        with project.reading() as state:
            self._every = [*offered, *self._unoffered(state)]
        self._originals = find_fields(line.fields for line in self._every)

    def _offers(self, count: int) -> list[Offer]:
        if not self._unlabelled:
            return []
        return self.project.offers(count, question=self.question.name, note=False)

    def _shown(self, state: State, record: int) -> int:
        """The fullest copy of a record, of those that the run had."""
        copies = [
            n for n in state.records.copies_of(record) if self._rows[n].text in self._unlabelled
        ]
        return (
            copies[fullest([self._rows[n] for n in copies])]
            if len(copies) > 1
            else [*copies, record][0]
        )

    def _lines(self, offers: Sequence[Offer]) -> list[Line]:
        with self.project.reading() as state:
            records = [self._shown(state, offer.record) for offer in offers]
        lines: dict[str | int, Line] = {}
        for record, offer in zip(records, offers, strict=True):
            row = self._rows[record]
            line = Line(record, self._sentences.get(row.document) or [row], offer.chosen)
            if line.text in self._unlabelled:
                lines.setdefault(record if row.document is None else row.document, line)
        return list(lines.values())

    def _unoffered(self, state: State) -> Iterator[Line]:
        """The unlabelled rows that nobody is offered, each with a flag that says why."""
        for record, row in enumerate(self._rows):
            is_asked = row.text in self._unlabelled and state.is_asked(self.question, record)
            if is_asked and (flag := self._flag(state, record)):
                yield Line(record, [row], "search", flag)

    def _flag(self, state: State, record: int) -> str | None:
        outcome, ids = state.outcome(self.question, record), state.records.ids
        if outcome.decision and outcome.labels is not None:
            # A run gives a row no label from its duplicate's cell in the input.
            is_blank = all(entry.record != record for entry in state.history(self.question, record))
            if is_blank and outcome.decision.origin == INPUT:
                twin = ids[outcome.decision.record]
                return f"duplicate of {twin}, labelled {joined(outcome.labels)}"
        elif (shown := self._shown(state, record)) != record:
            return f"duplicate of {ids[shown]}"
        elif outcome.conflict:
            return (
                f"conflict: {' or '.join(dict.fromkeys(joined(s.labels) for s in outcome.sides))}"
            )
        return None

    def _predicted(self, line: Line) -> Predicted:
        unknown = Predicted([], [float("nan")] * len(self.run.classes), [])
        return self.run.of(line.text) or unknown

    def _probabilities(self, lines: Sequence[Line]) -> dict[str, np.ndarray]:
        """By class: the live model's when screening, since it ranks, and else the run's model's."""
        if not self.question.screens:
            found = np.array([self._predicted(line).probabilities for line in lines])
            return dict(
                zip(self.run.classes, found.reshape(-1, len(self.run.classes)).T, strict=True)
            )
        positive, records = self.question.positive or "", np.array([line.record for line in lines])
        if not lines:
            return {positive: np.zeros(0)}
        with self.project.model(self.question.name) as (_, learner, examples):
            column = list(examples.classes).index(positive)
            return {positive: learner.probabilities(examples, records)[:, column].astype(float)}

    def _opinions(
        self, lines: Sequence[Line], probabilities: Mapping[str, np.ndarray], hidden: np.ndarray
    ) -> dict[str, pa.Array]:
        predicted = [
            None if hide else self._predicted(line)
            for line, hide in zip(lines, hidden, strict=True)
        ]
        cells = {"rank": pa.array(np.arange(1, len(lines) + 1))}
        if not self.question.screens:
            cells["labels"] = pa.array([own and own.labels for own in predicted], tables.STRINGS)
        cells |= {
            f"p_{name}": pa.array(values, mask=hidden) for name, values in probabilities.items()
        }
        return cells | {
            "evidence": pa.array([own and own.evidence for own in predicted], tables.STRINGS)
        }

    def ranked(
        self, threshold: float | None, paths: Sequence[Path]
    ) -> tuple[list[bool], list[str]]:
        """Write the unlabelled records. Returns which of them are to be read, and notes.

        When screening, their order is the one in which the project offers them. Otherwise those
        whose class is surest come first.
        """
        lines = self._every
        probabilities = self._probabilities(lines)
        scores = np.max(list(probabilities.values()), 0)
        if not self.question.screens:
            order = np.argsort(-scores, kind="stable")
            lines = [Line(lines[n].record, lines[n].rows, "ranked", lines[n].flag) for n in order]
            scores, probabilities = (
                scores[order],
                {k: own[order] for k, own in probabilities.items()},
            )
        advice = [
            NO_TEXT
            if has_no_text(line.text)
            else None
            if threshold is None
            else (SKIP, READ)[score >= threshold]
            for line, score in zip(lines, scores.tolist(), strict=True)
        ]
        cells = self._opinions(lines, probabilities, np.zeros(len(lines), bool))
        cells |= {"advice": texts(advice), "flag": texts([line.flag for line in lines])}
        notes = self._write(lines, cells, [path for path in paths if path.suffix != ".ris"])
        with self.project.reading() as state:
            ids = [state.records.ids[line.record] for line in lines]
        remarks = [
            [
                ", ".join(
                    filter(
                        None, [f"fewlabel rank {rank}", f"probability {score:.3f}", told, line.flag]
                    )
                ),
                f"{PREFIX}id: {id_}",
                f"{RECORD}: {record_key(line.rows)}",
            ]
            for rank, (line, id_, score, told) in enumerate(
                zip(lines, ids, scores, advice, strict=True), 1
            )
        ]
        for path in (path for path in paths if path.suffix == ".ris"):
            notes += write_references([line.fields for line in lines], remarks, path)
        return [told != SKIP for told in advice], notes

    def label_next(self, count: int, paths: Sequence[Path]) -> None:
        """Write the records that the project offers next. A random one shows no model's opinion."""
        sentences_each = -(-len(self._rows) // len(self._sentences)) if self._sentences else 1
        lines = self._lines(self._offers(count * sentences_each))[:count]
        probabilities = self._probabilities(lines)
        hidden = np.array([line.chosen in AT_RANDOM for line in lines], bool)
        stacked = np.sort(np.column_stack(list(probabilities.values())), 1)
        if self.question.multi_label or stacked.shape[1] == 1:
            margins = np.abs(2 * stacked - 1).prod(1)
        else:
            margins = stacked[:, -1] - stacked[:, -2]
        cells = self._opinions(lines, probabilities, hidden)
        self._write(lines, cells | {"uncertainty": pa.array(1 - margins, mask=hidden)}, paths)

    def audit(self, size: int, paths: Sequence[Path]) -> None:
        """Write the project's unfinished audit, or else the one that it would start now."""
        question = self.question
        with self.project.reading() as state:
            sample = state.sample(question, "audit")
            if sample is None or all(state.outcome(question, n).answered for n in sample.members):
                sample = draw_sample(state, question, size)
            outcomes = state.outcomes(question).values()
            found = sum(question.positive in (outcome.labels or ()) for outcome in outcomes)
            places = {record: place for place, record in enumerate(sample.members, 1)}
            left = [Offer(n, "audit") for n in places if not state.outcome(question, n).answered]
        lines = self._lines(left)
        cells = {
            columns.DRAW: [places[line.record] for line in lines],
            columns.POOL: [sample.drawn_from] * len(lines),
            columns.FOUND: [found] * len(lines),
        }
        self._write(lines, {name: pa.array(own, pa.int64()) for name, own in cells.items()}, paths)

    def doubtful_labels(self, paths: Sequence[Path]) -> None:
        """Write the labels that the project doubts most."""
        doubts = self.project.doubts(self.question.name)
        size = max(
            sum(entry.doubt > 0.5 for entry in doubts), int(np.ceil(DOUBTFUL_SHARE * len(doubts)))
        )
        doubts = doubts[:size]
        with self.project.reading() as state:
            ids = [state.records.ids[entry.record] for entry in doubts]
            gold = [state.outcome(self.question, entry.record).labels for entry in doubts]
        rows = [self._rows[entry.record] for entry in doubts]
        cells = {
            LABEL: pa.nulls(len(rows), pa.string()),
            "id": texts(ids),
            "gold": pa.array(gold, tables.STRINGS),
            "labels": pa.array([entry.predicted.labels for entry in doubts], tables.STRINGS),
            "doubt": pa.array([entry.doubt for entry in doubts], pa.float64()),
            "text": pa.array([row.text for row in rows], pa.string()),
            "evidence": pa.array([entry.predicted.evidence for entry in doubts], tables.STRINGS),
            columns.EXPORT: texts([self._mark] * len(rows)),
            RECORD: texts([record_key([row]) for row in rows]),
        }
        for path in paths:
            RecordTable([{}] * len(rows), cells, {}, {LABEL: list(self.question.classes)}).write(
                path
            )

    def _write(
        self, lines: Sequence[Line], cells: Mapping[str, pa.Array], paths: Sequence[Path]
    ) -> list[str]:
        """A column to fill in, these cells, all original fields, and what names the record."""
        with self.project.reading() as state:
            records = state.records
            ids = [line.rows[0].document or records.ids[line.record] for line in lines]
            files = [state.sources[records.sources[line.record]].name for line in lines]
        fields, taken = [line.fields for line in lines], {name.lower() for name in self._originals}
        before = {LABEL: pa.nulls(len(lines), pa.string()), **cells}
        if [own.get("id") for own in fields] != ids or "id" not in self._originals:
            before["id"] = texts(ids)
        before = {
            PREFIX * (name.lower() in taken) + name: column for name, column in before.items()
        }
        after = {
            f"{PREFIX}file": texts(files),
            columns.CHOSEN: texts([line.chosen for line in lines]),
            columns.EXPORT: texts([self._mark] * len(lines)),
            RECORD: texts([record_key(line.rows) for line in lines]),
        }
        table = RecordTable(
            fields, before, after, {LABEL: list(self.question.classes)}, self._originals
        )
        return [note for path in paths for note in table.write(path)]
