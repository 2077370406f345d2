"""Vectors by encoder and text, kept for all of a user's runs and projects."""

import hashlib
import logging
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar

import numpy as np

from fewlabel.ingest.downloads.locate import cache_folder

log = logging.getLogger("fewlabel")

# About 2 GB for the default encoder. The oldest make room for new ones.
MAX_VECTORS = 300_000
_KEYS_A_QUERY = 500
# The vectors that came as input files of this process, which is then a job of the workflow.
preloaded: dict[bytes, np.ndarray] = {}
# What stands in for the file within `only_in_memory`.
_in_memory: ContextVar[dict[bytes, np.ndarray] | None] = ContextVar("in_memory", default=None)


@contextmanager
def only_in_memory() -> Iterator[None]:
    """Leave the cache's file alone, and forget the new vectors afterwards, as a server should."""
    token = _in_memory.set({})
    try:
        yield
    finally:
        _in_memory.reset(token)


def vector_key(encoder: str, text: str) -> bytes:
    """What a vector is found by. The cache holds no text."""
    return hashlib.sha256(f"{encoder}\0{text}".encode("utf-8", "surrogatepass")).digest()[:16]


def look_up(keys: Sequence[bytes]) -> dict[bytes, np.ndarray]:
    """The vectors that the cache has."""
    if (held := _in_memory.get()) is not None:
        return {key: held[key] for key in keys if key in held}
    found = {key: preloaded[key] for key in keys if key in preloaded}
    keys = [key for key in dict.fromkeys(keys) if key not in found]
    with _connected() as database:
        for first in range(0, len(keys), _KEYS_A_QUERY):
            some = keys[first : first + _KEYS_A_QUERY]
            query = f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(some))})"
            rows = database.execute(query, some)
            found.update((key, np.frombuffer(vector, "<f4")) for key, vector in rows)
    return found


def store(vectors: Mapping[bytes, np.ndarray]) -> None:
    """Add vectors."""
    if (held := _in_memory.get()) is not None:
        held.update(vectors)
        return
    rows = ((key, vector.astype("<f4").tobytes()) for key, vector in vectors.items())
    with _connected() as database, database:
        database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        oldest = "(SELECT max(rowid) FROM vectors) - ?"
        database.execute(f"DELETE FROM vectors WHERE rowid <= {oldest}", [MAX_VECTORS])


@contextmanager
def _connected() -> Iterator[sqlite3.Connection]:
    """The cache only saves time, so one that is damaged, read-only or full is passed over."""
    path = cache_folder() / "vectors" / "vectors.sqlite"
    schema = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)"
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(path, timeout=30)
        database.execute(schema)
    except (OSError, sqlite3.Error) as error:
        log.debug("%s is not used: %s", path, error)
        (database := sqlite3.connect(":memory:")).execute(schema)
    try:
        with closing(database):
            yield database
    except sqlite3.Error as error:
        log.debug("%s is not used: %s", path, error)
