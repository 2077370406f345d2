"""The connection to a store. Whatever `transaction` has committed is on disk."""

import errno
import json
import os
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from fewlabel.core.errors import InputError
from fewlabel.project.store.schema import APPLICATION_ID, JSON, SCHEMA, VERSION

T = TypeVar("T")
_WAIT_SECONDS = 60


class StoreError(InputError):
    """The store cannot be read or written just now, so the same request may work later."""


class Store:
    """Reads and writes rows. It follows its path if another file takes the store's place."""

    def __init__(self, path: Path) -> None:
        self.path, self._connections = path, 0
        self._json_columns: dict[str, set[str]] = {}
        self._connect()

    def _connect(self) -> None:
        if not self.path.is_file():
            raise StoreError(f"{self.path}: is gone. Put it back, or restore it from a backup.")
        self._file = self._file_status()
        with self._explained():
            self.connection = sqlite3.connect(
                self.path, _WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
        self._connections += 1
        # The default journal keeps the store one file. macOS reaches the disk only with fullfsync.
        self.query("PRAGMA synchronous = EXTRA")
        self.query("PRAGMA fullfsync = ON")
        if self.query("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise InputError(f"{self.path}: this is no fewlabel project. Restore it from a backup.")
        self.version: int = self.query("PRAGMA user_version")[0][0]
        if self.version > VERSION:
            raise InputError(
                f"{self.path}: has the newer version {self.version}. Upgrade fewlabel."
            )

    def _file_status(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns

    def close(self) -> None:
        """End the connection."""
        self.connection.close()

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
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object[:50]!r} is not valid Unicode. Retype it.") from error

    def query(self, statement: str, values: Iterable[Any] = ()) -> list[Any]:
        """The rows of a statement."""
        with self._explained():
            return self.connection.execute(statement, tuple(values)).fetchall()

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        """All of it or nothing. While one writes, no other process does."""
        if self.connection.in_transaction:
            yield
            return
        # An open connection would go on reading the old file after a restore or a sync.
        if self._file_status() != self._file:
            previous = self.connection
            try:
                self._connect()
            except InputError:
                self._file = ()
                raise
            previous.close()
        self.query("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.query("COMMIT")
            if write and (status := self._file_status()) and status[:1] == (self._file or ())[:1]:
                self._file = status
        finally:
            self.connection.rollback()

    def revision(self) -> tuple[int, int, int]:
        """Changes whenever anyone has written."""
        (by_others,) = self.query("PRAGMA data_version")[0]
        return self._connections, by_others, self.connection.total_changes

    def _encoded(self, table: str, values: Mapping[str, Any]) -> list[Any]:
        as_json = self._json(table)
        return [json.dumps(value) if name in as_json else value for name, value in values.items()]

    def _json(self, table: str) -> set[str]:
        if table not in self._json_columns:
            columns = self.query(f"PRAGMA table_info({table})")
            self._json_columns[table] = {name for _, name, kind, *_ in columns if kind == JSON}
        return self._json_columns[table]

    def insert(self, table: str, replace: bool = False, /, **values: Any) -> int:
        """Add a row, and return its number."""
        verb, marks = "REPLACE" if replace else "INSERT", ", ".join("?" * len(values))
        statement = f"{verb} INTO {table} ({', '.join(values)}) VALUES ({marks})"
        with self._explained():
            return self.connection.execute(statement, self._encoded(table, values)).lastrowid or 0

    def append(self, table: str, entry: Any) -> int:
        """Add a dataclass as a row, and give it that row's number."""
        names = [column.name for column in fields(entry) if column.name != "number"]
        number = self.insert(table, **{name: getattr(entry, name) for name in names})
        if hasattr(entry, "number"):
            entry.number = number
        return number

    def update(self, table: str, number: int, /, **values: Any) -> None:
        """Change some columns of a row."""
        columns = ", ".join(f"{name} = ?" for name in values)
        statement = f"UPDATE {table} SET {columns} WHERE rowid = ?"
        self.query(statement, [*self._encoded(table, values), number])

    def read(self, table: str, kind: type[T], after: int = -1) -> list[T]:
        """The rows after a number, as dataclasses. JSON lists become tuples."""
        names = [column.name for column in fields(kind)]  # type: ignore[arg-type]
        select = f"SELECT {', '.join(names)} FROM {table} WHERE rowid > ? ORDER BY rowid"
        as_json = [place for place, name in enumerate(names) if name in self._json(table)]
        entries = []
        for row in map(list, self.query(select, [after])):
            for place in as_json:
                value = json.loads(row[place])
                row[place] = tuple(value) if isinstance(value, list) else value
            entries.append(kind(*row))
        return entries

    def settings(self) -> dict[str, Any]:
        """All settings."""
        return {name: json.loads(value) for name, value in self.query("SELECT * FROM settings")}

    def set(self, **values: Any) -> None:
        """Change some settings."""
        for name, value in values.items():
            self.insert("settings", True, name=name, value=value)

    def copy_to(self, path: Path) -> None:
        """Write a consistent copy, with SQLite's backup API. Call it outside a transaction."""
        with self._explained(), closing(sqlite3.connect(path)) as copy:
            self.connection.backup(copy)


@contextmanager
def creating(path: Path) -> Iterator[Path]:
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
            database.executescript(f"BEGIN; {SCHEMA} COMMIT;")
        yield partial
        if path.exists():
            raise InputError(f"{path.parent}: has a project already. Open that one.")
        partial.rename(path)
    finally:
        partial.unlink(missing_ok=True)
