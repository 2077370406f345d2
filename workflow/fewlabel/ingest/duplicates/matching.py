"""Recognise a record again: in another search, in a file that came back, or after an edit."""

from collections import defaultdict
from collections.abc import Iterable

from fewlabel.ingest.duplicates.clusters import MAX_COPIES, MIN_OVERLAP, contradict, overlap
from fewlabel.ingest.duplicates.identity import content_key, is_short, marks, record_key
from fewlabel.ingest.rows import Row


class RecordIndex:
    """Records, numbered in the order in which they were added."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self.rows: list[Row] = []
        self._by_name: defaultdict[str, list[int]] = defaultdict(list)
        for row in rows:
            self.add(row)

    def add(self, row: Row) -> None:
        """Give a record the next number."""
        for name in {*_telling_marks(row), record_key([row]), content_key([row]), f"id:{row.id}"}:
            self._by_name[name].append(len(self.rows))
        self.rows.append(row)

    def with_key(self, key: str, id_: str | None = None) -> list[int]:
        """The records that a key names. Of several, those with this id, if there are any."""
        found = self._by_name.get(key, [])
        return [number for number in found if self.rows[number].id == id_] or found

    def duplicate_of(self, row: Row) -> int | None:
        """The first record that shares a DOI, PMID, title or text, if nothing contradicts it."""
        for mark in _telling_marks(row):
            found = self._by_name.get(mark, [])
            for number in found[:MAX_COPIES]:
                if not contradict(row, self.rows[number]):
                    return number
        return None

    def find(self, row: Row) -> int | None:
        """This very record, a duplicate of it, or one with its id and nearly its text."""
        if same := self.with_key(record_key([row]), row.id):
            return same[0]
        if (duplicate := self.duplicate_of(row)) is not None:
            return duplicate
        for number in self._by_name.get(f"id:{row.id}", []):
            other = self.rows[number]
            words = (set(version.text.casefold().split()) for version in (row, other))
            if overlap(*words) >= MIN_OVERLAP and not contradict(row, other):
                return number
        return None


def _telling_marks(row: Row) -> list[str]:
    return list(row.identifiers) if is_short([row]) else marks([row])
