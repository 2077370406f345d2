"""Records, and the labels that they come with, from input files into a project."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.core.storage.provenance import checksum
from fewlabel.ingest.columns.labels import as_known
from fewlabel.ingest.duplicates.identity import record_key
from fewlabel.ingest.duplicates.matching import RecordIndex
from fewlabel.ingest.formats.registry import refuse_unused
from fewlabel.ingest.records import read_records
from fewlabel.ingest.rows import Columns, ParsedRows, Row
from fewlabel.ingest.source import InputFile
from fewlabel.ingest.source_settings import EXCLUDE, INCLUDE, SourceSettings
from fewlabel.ingest.userfile import read_labelled
from fewlabel.project import classes
from fewlabel.project.state import Labels, State
from fewlabel.project.store import INPUT, Decision

# A project holds its records in memory.
MAX_RECORDS = 1_000_000
# The conflicts that are named one by one.
_SHOWN = 10


def read_files(settings: SourceSettings) -> Iterator[tuple[Path, ParsedRows]]:
    """Each file's rows. The options are for the first file, and hints for the others."""
    paths = [Path(path) for path in settings.path]
    if settings.included or not paths:
        parsed = read_records(settings)
        yield paths[0], parsed
        return
    refuse_unused(settings, paths)
    for path in paths:
        strict = path == paths[0]
        columns = settings.columns().model_copy(update={} if strict else {"positive": None})
        yield path, read_labelled(InputFile(path, columns, strict=strict), need_labels=False)


class Importer:
    """Adds what a project does not have yet. Use it within `State.changing`."""

    def __init__(self, state: State) -> None:
        self.state, self.index = state, RecordIndex(state.store.rows(fields=False))
        self.notes: list[str] = []
        self.conflicts: list[str] = []

    def has_file(self, path: Path) -> bool:
        """Whether a file with this content has been taken in."""
        return bool(
            self.state.store.query("SELECT 1 FROM files WHERE sha256 = ?", [checksum(path)])
        )

    def note_file(self, path: Path, notes: Sequence[str]) -> None:
        """Record that a file has been taken in."""
        values = [checksum(path), path.name, time.time(), json.dumps(notes)]
        self.state.store.query("INSERT INTO files VALUES (?, ?, ?, ?)", values)
        self.notes += notes

    def add_file(self, path: Path, parsed: ParsedRows) -> None:
        """Add a file's new records, and its labels where they are new or have changed."""
        state, known, seen = self.state, len(self.index.rows), Counter[str]()
        if len(state.ids) + len(parsed.rows) > MAX_RECORDS:
            raise InputError(f"{path}: a project holds at most {MAX_RECORDS:,} records. Split it.")
        numbers = []
        for row in parsed.rows:
            # The n-th copy of a record in this file is the n-th that the project has, if it has.
            key = record_key([row])
            same = [
                n for n in self.index.with_key(key) if n < known and self._is_same(n, row, path)
            ]
            numbers.append(
                same[seen[key]] if seen[key] < len(same) else self.add(row, path.name, known)
            )
            seen[key] += 1
        if "columns" not in state.settings:
            state.store.set({"columns": parsed.columns.model_dump()})
        state.refresh()
        source = InputFile(path, parsed.columns, list(parsed.notes))
        if any(row.labels is not None for row in parsed.rows):
            self._add_labels(source, parsed, numbers)
        if known:
            source.note(f"{len(state.ids) - known} of its {len(parsed.rows)} records are new")
        self.note_file(path, source.notes)

    def _is_same(self, number: int, row: Row, path: Path) -> bool:
        """Another database's copy of a record is kept as a duplicate, for the PRISMA counts."""
        stored = self.state.store.rows([number])[0].fields or {}
        return self.state.sources[number] == path.name or stored.keys() <= (row.fields or {}).keys()

    def add(self, row: Row, source: str, known: int = 0) -> int:
        """Append a record. It may be an edited version of one of the first `known`."""
        state, number = self.state, len(self.index.rows)
        first = None if row.document is not None else self.index.duplicate_of(row)
        if first is None and row.document is None and known:
            edited = self.index.find(row)
            if edited is not None and edited < known and state.sources[edited] == source:
                first = edited
        if first is not None:
            (first,) = state.store.query(
                "SELECT coalesce(duplicate_of, number) FROM records WHERE number = ?", [first]
            )[0]
        id_, repeats = row.id, 0
        while state.store.query("SELECT 1 FROM records WHERE id = ?", [id_]):
            id_, repeats = (
                f"{source}:{row.id}" + f":{number + repeats}" * bool(repeats),
                repeats + 1,
            )
        state.store.add_record(number, id_, source, first, row)
        self.index.add(row)
        return number

    def _add_labels(self, source: InputFile, parsed: ParsedRows, numbers: Sequence[int]) -> None:
        state, positive = self.state, parsed.columns.positive
        if not state.classes:
            self._infer_task(parsed)
        given: dict[int, Labels] = {}
        for number, row in zip(numbers, parsed.rows, strict=True):
            labels = row.labels
            if labels and positive and state.positive and state.positive != positive:
                labels = (INCLUDE if positive in labels else EXCLUDE,)
            if (labels := self.spelled(source, labels, f"id {row.id}")) is None:
                continue
            first = state.first_copy[number]
            if given.setdefault(first, labels) != labels:
                source.note("duplicates have different labels, and the last stands", f"id {row.id}")
            earlier = [
                d for d in state.history.get(first, ()) if (d.origin, d.record) == (INPUT, number)
            ]
            if not earlier or state.labels_of(earlier[-1]) != labels:
                saved = source.path.stat().st_mtime
                self.decide(
                    source,
                    f"id {row.id}",
                    labels,
                    Decision(number, "label", time=saved, origin=INPUT),
                )
        state.refresh()

    def _infer_task(self, parsed: ParsedRows) -> None:
        given = [row.labels for row in parsed.rows if row.labels is not None]
        for name in sorted({name for labels in given for name in labels}):
            classes.add_class(self.state, name, "")
        if parsed.columns.positive is not None:
            self.state.store.set({"positive": self.state.class_number(parsed.columns.positive)})
        self.state.store.set({"multi_label": any(len(labels) != 1 for labels in given)})
        self.state.refresh()

    def spelled(self, source: InputFile, labels: Labels | None, place: str) -> Labels | None:
        """A file's labels as the project's classes. A classifying project gains the new ones."""
        state, former = self.state, self.state.former_names()
        labels = labels and tuple(former.get(name, name) for name in labels)
        if (labels := as_known(source, labels, list(state.classes), state.positive, place)) is None:
            return None
        for name in labels:
            if name not in state.classes:
                classes.add_class(state, name, "")
        if len(labels) != 1 and not state.settings.get("multi_label"):
            if state.positive:
                return None
            source.note("a record has several labels or none, so all may now", place)
            state.store.set({"multi_label": True})
            state.refresh()
        return tuple(sorted(set(labels)))

    def decide(self, source: InputFile, place: str, labels: Labels, decision: Decision) -> None:
        """Log a file's label. Of two that differ the newer stands, and the user is told."""
        state, outcome = self.state, self.state.outcome(decision.record)
        decision.classes = tuple(map(state.class_number, labels))
        counted = [
            d
            for d in state.history.get(state.first_copy[decision.record], ())
            if d.action != "skip"
        ]
        latest = max(counted, key=lambda d: d.time, default=None)
        if latest is not None and outcome.labels != labels:
            # A label from the input is as old as the input, however lately that was saved.
            stands = latest.origin == INPUT or latest.time <= decision.time
            other = ";".join(outcome.labels) if outcome.labels else "no label"
            decision.action = "label" if stands else "overruled"
            self.conflicts.append(
                f"{source.path.name}, {place}: {';'.join(labels)!r} conflicts with {other!r} from "
                f"{latest.labeller or latest.origin}, and the newer stands: "
                f"{';'.join(labels) if stands else other!r}."
            )
        state.store.append(decision)

    def all_notes(self) -> list[str]:
        """What the user should be told."""
        more = [f"And {len(self.conflicts) - _SHOWN} more such conflicts."]
        return self.notes + self.conflicts[:_SHOWN] + more * (len(self.conflicts) > _SHOWN)

    @property
    def hints(self) -> Columns:
        """The options that may fit a file which comes back."""
        kept = ("text", "label", "no_label", "label_map")
        return Columns(
            **{key: value for key, value in self.state.settings["columns"].items() if key in kept}
        )
