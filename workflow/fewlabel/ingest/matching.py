"""Recognise a record again: in another search, in a file that came back, or after an edit."""

from collections import defaultdict
from collections.abc import Iterable

from fewlabel.ingest.identity import MAX_COPIES, content_key, is_short, marks, record_key
from fewlabel.ingest.rows import Row

# Two texts or titles are versions of one if they share this much of their words or letter triples.
MIN_OVERLAP = 0.5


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
                if not _contradict(row, self.rows[number]):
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
            if _overlap(*words) >= MIN_OVERLAP and not _contradict(row, other):
                return number
        return None


def _telling_marks(row: Row) -> list[str]:
    return list(row.identifiers) if is_short([row]) else marks([row])


def _contradict(first: Row, second: Row) -> bool:
    """Editorials share a title but not a DOI, and chapters a DOI but not a title."""
    ours, theirs = (dict(mark.split(":", 1) for mark in row.identifiers) for row in (first, second))
    if any(ours[kind] != theirs[kind] for kind in {"doi", "pmid"} & ours.keys() & theirs.keys()):
        return True
    if "title" not in ours.keys() & theirs.keys() or "pmid" in ours.keys() & theirs.keys():
        return False
    titles = (ours["title"], theirs["title"])
    triples = ({title[n : n + 3] for n in range(len(title) - 2)} for title in titles)
    return _overlap(*triples) < MIN_OVERLAP


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / max(len(first | second), 1)
