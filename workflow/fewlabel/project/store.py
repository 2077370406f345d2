"""`labels.sqlite`: a project's records and all decisions on them, which are only appended."""

import errno
import json
import os
import sqlite3
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from fewlabel.core.errors import InputError
from fewlabel.ingest.rows import Row

FILE = "labels.sqlite"
VERSION = 1
# "FWLB", by which SQLite's header tells this file from other databases.
_APPLICATION_ID = 0x46574C42
_WAIT_SECONDS = 60

_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE classes (
    number INTEGER PRIMARY KEY, name TEXT NOT NULL, description TEXT NOT NULL, merged_into INTEGER
);
CREATE TABLE files (
    sha256 TEXT NOT NULL, name TEXT NOT NULL, time REAL NOT NULL, notes TEXT NOT NULL
);
CREATE TABLE records (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, source TEXT NOT NULL,
    duplicate_of INTEGER, document TEXT, text TEXT NOT NULL, details TEXT NOT NULL,
    fields TEXT NOT NULL
);
CREATE TABLE decisions (
    number INTEGER PRIMARY KEY, record INTEGER NOT NULL REFERENCES records, action TEXT NOT NULL,
    classes TEXT NOT NULL, labeller TEXT NOT NULL, time REAL NOT NULL, note TEXT NOT NULL,
    reason TEXT NOT NULL, origin TEXT NOT NULL, chosen TEXT NOT NULL, undoes INTEGER,
    request TEXT UNIQUE
);
CREATE TABLE offers (
    record INTEGER NOT NULL, labeller TEXT NOT NULL, chosen TEXT NOT NULL,
    PRIMARY KEY (record, labeller)
);
""" + "".join(
    f"CREATE TRIGGER no_{verb}_of_{table} BEFORE {verb} ON {table} "
    f"BEGIN SELECT RAISE(ABORT, '{table} are only ever appended'); END;"
    for verb in ("update", "delete")
    for table in ("records", "decisions")
)

# `overruled` came in a file that is older than the record's decision, and is kept as history.
Action = Literal["label", "settle", "skip", "undo", "overruled"]
# How a record came before the labeller. `search` is any way of the labeller's own.
Chosen = Literal["ranked", "random", "audit", "uncertain", "cover", "search", "imported"]
# The origin of the decisions that `Project.label` makes, and of the labels in an input file.
DIRECT, INPUT = "direct", "input"


@dataclass
class Decision:
    """One entry of the log. One from a file has no labeller, and the file's name as its origin."""

    record: int
    action: Action
    # The classes' numbers, which stay the same when a class is renamed.
    classes: tuple[int, ...] = ()
    labeller: str = ""
    time: float = field(default_factory=time.time)
    note: str = ""
    reason: str = ""
    origin: str = DIRECT
    chosen: Chosen = "imported"
    undoes: int | None = None
    # Names the request that made it, so that a retry makes no second one.
    request: str | None = None
    number: int | None = None


class StoreError(InputError):
    """The store cannot be read or written just now, so the same request may work later."""


class Store:
    """A connection. Whatever `transaction` has committed is on disk."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            self._database = sqlite3.connect(
                f"{path.absolute().as_uri()}?mode=rw",
                _WAIT_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                uri=True,
            )
        # The default journal keeps the store one file, and works on a network drive.
        self.query("PRAGMA synchronous = EXTRA")
        if self.query("PRAGMA application_id") != [(_APPLICATION_ID,)]:
            raise InputError(f"{path}: this is no fewlabel project. Restore it from a backup.")
        if (version := self.query("PRAGMA user_version")[0][0]) > VERSION:
            raise InputError(f"{path}: has the newer version {version}. Upgrade fewlabel.")

    @classmethod
    @contextmanager
    def creating(cls, path: Path) -> Iterator[Path]:
        """An empty store to fill, which takes the name `path` only once it is complete."""
        partial = path.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.touch()
        except OSError as error:
            raise InputError(
                f"{path.parent}: cannot be written ({error.strerror}). Choose another folder."
            ) from error
        try:
            with closing(sqlite3.connect(partial)) as database:
                database.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
            yield partial
            if path.exists():
                raise InputError(f"{path.parent}: has a project already. Open that one.")
            partial.rename(path)
        finally:
            partial.unlink(missing_ok=True)

    def close(self) -> None:
        """End the connection."""
        self._database.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except sqlite3.DatabaseError as error:
            kind = error.sqlite_errorname.split("_")[1]
            if kind == "FULL":
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.path)) from error
            advice = {
                "BUSY": "Another program holds it. Close that, and try again.",
                "CORRUPT": "It is damaged. Restore it from a backup.",
                "NOTADB": "It is damaged. Restore it from a backup.",
            }.get(kind, "Check that its folder can be written to, and has room.")
            raise StoreError(f"{self.path}: {error}. {advice}") from error

    def query(self, statement: str, values: Iterable[Any] = ()) -> list[Any]:
        """The rows of a statement."""
        with self._explained():
            return self._database.execute(statement, tuple(values)).fetchall()

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        """All of it or nothing. While one writes, no other process does."""
        if self._database.in_transaction:
            yield
            return
        self.query("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.query("COMMIT")
        finally:
            self._database.rollback()

    def settings(self) -> dict[str, Any]:
        """All settings."""
        return {name: json.loads(value) for name, value in self.query("SELECT * FROM settings")}

    def set(self, values: Mapping[str, Any]) -> None:
        """Change some settings."""
        for name, value in values.items():
            self.query("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def add_record(self, number: int, id_: str, source: str, first: int | None, row: Row) -> None:
        """Append a record, which duplicates the record `first` if that is given."""
        details = [row.id, row.group, row.keywords, row.identifiers, *row.traits]
        stored = (number, id_, source, first, row.document, row.text)
        self.query(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*stored, json.dumps(details), json.dumps(row.fields or {})),
        )

    def rows(self, numbers: Iterable[int] | None = None, fields: bool = True) -> list[Row]:
        """Records, or all of them, as they were read: with their files' ids, and no labels."""
        select = f"SELECT text, document, details, {'fields' if fields else 'NULL'} FROM records"
        if numbers is None:
            found = self.query(f"{select} ORDER BY number")
        else:
            found = [self.query(f"{select} WHERE number = ?", [int(n)])[0] for n in numbers]
        rows = []
        for text, document, details, stored in found:
            id_, group, keywords, identifiers, *traits = json.loads(details)
            cells = json.loads(stored or "{}").items()
            original = {
                name: cell if isinstance(cell, str) else tuple(cell) for name, cell in cells
            }
            rows.append(
                Row(
                    id_,
                    text,
                    None,
                    document,
                    group,
                    None,
                    tuple(keywords),
                    original,
                    tuple(identifiers),
                    tuple(traits),
                )
            )
        return rows

    def note_offers(self, offers: Iterable[tuple[int, Chosen]], labeller: str) -> None:
        """Remember how records were chosen, for the decisions to come."""
        with self.transaction():
            for record, chosen in offers:
                self.query(
                    "INSERT OR REPLACE INTO offers VALUES (?, ?, ?)", [record, labeller, chosen]
                )

    def how_offered(self, record: int, labeller: str) -> Chosen:
        """How a record was chosen for this labeller, or else for anyone."""
        select = "SELECT chosen FROM offers WHERE record = ? ORDER BY labeller = ? DESC"
        return next((row[0] for row in self.query(select, [record, labeller])), "search")

    def append(self, decision: Decision) -> None:
        """Add to the log."""
        values = asdict(decision) | {"classes": json.dumps(sorted(decision.classes))}
        marks = ", ".join("?" * len(values))
        self.query(f"INSERT INTO decisions ({', '.join(values)}) VALUES ({marks})", values.values())

    def decisions(self, after: int = 0) -> list[Decision]:
        """The log, from the entry after this number."""
        names = list(Decision.__dataclass_fields__)
        select = f"SELECT {', '.join(names)} FROM decisions WHERE number > ? ORDER BY number"
        rows = self.query(select, [after])
        return [
            Decision(record, action, tuple(json.loads(classes)), *rest)
            for record, action, classes, *rest in rows
        ]
