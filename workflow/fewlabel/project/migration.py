"""Open a store of any released version. Version 1 is migrated on a copy, checked, and kept."""

import json
import re
import sqlite3
import tempfile
import weakref
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from fewlabel.core.errors import InputError
from fewlabel.ingest.writers.tables import replacing
from fewlabel.project.files.sources import new_source
from fewlabel.project.state import State
from fewlabel.project.store.backups import BACKUPS
from fewlabel.project.store.database import Store, creating
from fewlabel.project.store.entries import (
    DIRECT,
    UNLISTED,
    Decision,
    Draw,
    Import,
    Labeller,
    Link,
    Sample,
)
from fewlabel.project.store.schema import VERSION

_NEW_RECORDS = r": (\d+) of its (\d+) records are new"
Rows = list[dict[str, Any]]


def open_state(path: Path) -> State:
    """The project in a store, which is first brought to the present version."""
    with closing(Store(path)) as store:
        if store.version < VERSION:
            return _migrated(store)
    (state := State(path)).refresh()
    return state


def _migrated(old: Store) -> State:
    path, scratch = old.path, tempfile.TemporaryDirectory()
    kept = path.parent / BACKUPS / f"{path.stem}-version-1.sqlite"
    try:
        # The lock is held from here to the end, so that no decision can come in between.
        old.query("PRAGMA locking_mode = EXCLUSIVE")
        old.query("BEGIN EXCLUSIVE")
        old.query("COMMIT")
        if old.query("PRAGMA user_version") == [(VERSION,)]:  # another process was quicker
            old.close()
            return open_state(path)
        while kept.exists():
            kept = kept.with_stem(f"{kept.stem}+")
        with replacing(kept) as partial:
            old.copy_to(partial)
        writable = True
    except InputError:
        writable = False
    with (
        creating(new := Path(scratch.name, path.name)) as partial,
        closing(State(partial)) as state,
    ):
        with state.changing():
            _Version1(old).copy_into(state)
        _check(_Version1(old), state)
    if writable:
        # In place, so that an earlier release which has it open fails, and writes nowhere else.
        with scratch, closing(sqlite3.connect(new)) as migrated:
            migrated.backup(old.connection)
        old.close()
        return open_state(path)
    state = State(new)
    weakref.finalize(state, scratch.cleanup)
    state.store.query("PRAGMA query_only = ON")
    state.refresh()
    state.notices.append(f"{path} cannot be written, so it is open for reading alone.")
    return state


class _Version1:
    """The tables that release 1ce77e8 wrote."""

    def __init__(self, store: Store) -> None:
        self.store, self.settings = store, store.settings()
        self.classes, self.files, self.decisions = map(
            self._rows, ("classes", "files", "decisions")
        )
        select = (
            "SELECT number, coalesce(duplicate_of, number), source FROM records ORDER BY number"
        )
        records = store.query(select)
        self.first_copy, self.sources = [row[1] for row in records], [row[2] for row in records]
        self.copies: defaultdict[int, list[int]] = defaultdict(list)
        for record, first in enumerate(self.first_copy):
            self.copies[first].append(record)

    def _rows(self, table: str) -> Rows:
        cursor = self.store.connection.execute(f"SELECT * FROM {table} ORDER BY rowid")
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]

    def copy_into(self, state: State) -> None:
        store, settings = state.store, dict(self.settings)
        audit, positive = settings.pop("audit", None), settings.pop("positive", None)
        multi_label = bool(settings.get("multi_label"))
        # It was the default, and meant that two decide each record if several people label.
        if settings.get("overlap"):
            del settings["overlap"]
        store.set(**settings)
        if self.classes:
            kind = "classifying" if positive is None else "screening"
            label_columns = settings.get("columns", {}).get("label", [])
            store.insert(
                "questions",
                name="label" if positive is None else kind,
                kind=kind,
                multi_label=multi_label,
                positive=positive,
                options={"inferred": True, "columns": label_columns}
                if "datasets" in settings
                else {},
            )
        for row in self.classes:
            store.insert("classes", question=1, **row)
        self._copy_records(state)
        self._copy_decisions(state)
        state.refresh()
        if audit:
            self._copy_audit(state, audit)

    def _copy_records(self, state: State) -> None:
        store = state.store
        sources = {name: new_source(state, name) for name in dict.fromkeys(self.sources)}
        for file in self.files:
            notes, name = tuple(json.loads(file["notes"])), file["name"]
            rows = self.sources.count(name)
            store.append(
                "imports",
                Import(sources.get(name), name, file["sha256"], rows, notes, "", file["time"]),
            )
        store.set(**{UNLISTED: self._unlisted_duplicates(sources)})
        select = (
            "SELECT number, id, source, document, text, details, fields FROM records ORDER BY 1"
        )
        for number, id_, source, document, *version in self.store.connection.execute(select):
            store.insert(
                "records", number=number, id=id_, source=sources[source], document=document
            )
            store.query("INSERT INTO versions VALUES (NULL, ?, ?, ?, ?)", [number, *version])
            if (first := self.first_copy[number]) != number:
                is_reference = bool(json.loads(version[1])[3])
                kind: Any = "duplicate" if is_reference else "equal"
                store.append("links", Link(first, number, kind, "found by an earlier release"))

    def _unlisted_duplicates(self, sources: dict[str, int]) -> dict[int, int]:
        """Of what a second search shared word for word, that version kept only a note."""
        found: dict[int, int] = {}
        for file in (file for file in self.files if file["name"] in sources):
            match = re.search(_NEW_RECORDS, file["notes"])
            found.setdefault(sources[file["name"]], int(match[2]) - int(match[1]) if match else 0)
        return {source: count for source, count in found.items() if count}

    def _pool_at(self, time: float) -> int:
        """How many records there were at a time, by the notes on the files that came later."""
        later = (json.loads(file["notes"]) for file in self.files if file["time"] > time)
        found = (re.search(_NEW_RECORDS, n) for notes in later for n in notes)
        return len(self.first_copy) - sum(int(match[1]) for match in found if match)

    def _copy_decisions(self, state: State) -> None:
        store = state.store
        for name in dict.fromkeys(row["labeller"] for row in self.decisions if row["labeller"]):
            store.append("labellers", Labeller(name))
        for row in self.decisions:
            decision = Decision(1, **row)
            decision.classes = tuple(json.loads(row["classes"]))
            copies = self.copies[self.first_copy[decision.record]]
            decision.copies = tuple(copy for copy in copies if copy != decision.record)
            # Which rows of a sheet were passed over is not known, so none of them is a draw.
            if (
                decision.origin == DIRECT
                and decision.action != "undo"
                and row["chosen"] != "search"
            ):
                draw = Draw(1, row["number"] - 1, self._pool_at(decision.time), "")
                decision.draw, decision.position = store.append("draws", draw), 0
            store.append("decisions", decision)
        for row in self._rows("offers"):
            store.insert("offers", question=1, **row)

    def _copy_audit(self, state: State, audit: dict[str, Any]) -> None:
        """That version did not note when a sample was drawn, so its first decision dates it."""
        drawn = [d for d in state.log if d.chosen == "audit" and d.action != "undo"]
        members = audit.get("sample")
        if members is None:
            last_sheet = [d.record for d in drawn if drawn and d.origin == drawn[-1].origin]
            members = list(dict.fromkeys(last_sheet))[: audit["sampled"]]
        begun = [decision for decision in drawn if decision.record in members]
        moment = begun[0].number - 1 if begun else len(state.log)
        pool = self._pool_at(begun[0].time) if begun else len(state.records)
        state.store.append(
            "samples", Sample(1, "audit", moment, pool, audit["pool"], tuple(members))
        )

    def labels(self) -> dict[int, frozenset[int] | None]:
        """Each decided record's classes by the rules of that release, and None for a conflict."""
        merged = {row["number"]: row["merged_into"] or row["number"] for row in self.classes}
        undone = {row["undoes"] for row in self.decisions}
        labels: dict[int, frozenset[int] | None] = {}
        votes: defaultdict[int, dict[str, frozenset[int]]] = defaultdict(dict)
        settled_by: dict[int, str] = {}
        for row in self.decisions:
            if row["number"] in undone or row["action"] not in ("label", "settle"):
                continue
            record, who = self.first_copy[row["record"]], row["labeller"]
            given, cast = frozenset(merged[n] for n in json.loads(row["classes"])), votes[record]
            third = bool(cast) and labels[record] is None and who not in cast
            if not who or row["action"] == "settle" or third or who == settled_by.get(record):
                labels[record], settled_by[record] = given, who
                continue
            known, cast[who] = given in (cast.get(who), labels.get(record)), given
            if not (record in settled_by and known and len(cast) > 1):
                settled_by.pop(record, None)
                labels[record] = given if len(set(cast.values())) == 1 else None
        return labels


def _check(old: _Version1, state: State) -> None:
    """Refuse a copy whose records, decisions or outcomes are not the original's."""
    question = state.question(required=False)
    labels = {
        record: None
        if o.labels is None
        else frozenset(question.classes[n].number for n in o.labels)
        for record, o in state.outcomes(question).items()
        if o.answered
    }
    texts = [text for (text,) in old.store.query("SELECT text FROM records ORDER BY number")]
    found = state.records.texts, state.records.first_copy, len(state.log), labels
    if found != (texts, old.first_copy, len(old.decisions), old.labels()):
        raise InputError(
            f"{old.store.path}: its upgrade failed the check, so it was left as it is. Go on with "
            "the release that wrote it, and please report this."
        )
