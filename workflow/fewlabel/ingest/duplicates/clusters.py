"""Find the duplicates among rows: as pairs, as sets, or for one document at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from fewlabel.ingest.columns.citations import citation
from fewlabel.ingest.duplicates.index import MAX_COPIES, Index, in_conflict, read_document
from fewlabel.ingest.rows import Row

T = TypeVar("T")
# A text with this share of the longest one's characters may lack only a copyright line.
_NEARLY_AS_LONG = 0.8


class Pair(NamedTuple):
    """Two places in a list of rows, and a short reason to take them for one record."""

    earlier: int
    later: int
    why: str


class Matches(NamedTuple):
    """Pairs that are safe to merge, and pairs that a person should look at."""

    sure: list[Pair]
    doubtful: list[Pair]


def find_duplicates(rows: Sequence[Row], new_from: int = 0) -> Matches:
    """Find the rows that are the same publication, or have the same text of 40 bytes or more.

    The connected components of the sure pairs hold no two rows that conflict. Between two such
    components there is at most one doubtful pair. Both lists are in the order of their later rows.

    Args:
        rows: The rows, with their `fields`.
        new_from: Only pairs whose later row is at this place or after it are given.
    """
    return _match(_index(([row] for row in rows), short_texts=False), new_from)


def duplicate_sets(
    documents: Sequence[Sequence[Row]], or_same_text: bool = False
) -> list[list[int]]:
    """The places of the documents that are sure duplicates. Here even short equal texts are.

    Args:
        documents: Each document's row, or the rows of its sentences.
        or_same_text: Whether to join equal texts even if they are different publications.
    """
    index = _index(documents, short_texts=True)
    pairs = [pair[:2] for pair in _match(index, 0).sure]
    if or_same_text:
        pairs += [
            (index.with_same_text(document)[0], place)
            for place, document in index.documents.items()
            if document.digest
        ]
    sets: dict[int, list[int]] = {}
    for place, first in enumerate(link(len(documents), pairs)):
        if first != place:
            sets.setdefault(first, [first]).append(place)
    return sorted(sets.values())


class Duplicates(Generic[T]):
    """Documents, each with a value, that can be looked up by their duplicates."""

    def __init__(self, documents: Iterable[tuple[Sequence[Row], T]]) -> None:
        pairs = list(documents)
        self._index = _index((rows for rows, _ in pairs), short_texts=True)
        self._values = [value for _, value in pairs]

    def of(self, rows: Sequence[Row], or_same_text: bool = False) -> Iterator[T]:
        """The values of the documents that this one surely duplicates, those with its text first.

        Args:
            rows: The document's row, or the rows of its sentences.
            or_same_text: Whether an equal text counts even if it is a different publication.
        """
        if not self._values:
            return
        index, document = self._index, read_document(rows, short_texts=True)
        same_text = index.with_same_text(document)
        first = same_text if or_same_text else same_text[:MAX_COPIES]
        for place in dict.fromkeys([*first, *index.candidates(document)]):
            equal = (
                or_same_text
                and document.digest
                and index.documents[place].digest == document.digest
            )
            if equal or ((verdict := index.compare(place, document)) and verdict.sure):
                yield from (self._values[copy] for copy in (place, *index.copies.get(place, ())))


def fullest(rows: Sequence[Row]) -> int:
    """The place of the copy that a reader should be shown.

    Of the rows with about the longest text, it is the first that has the most parts of a citation.
    """
    longest = max(len(row.text) for row in rows)
    places = [place for place, row in enumerate(rows) if len(row.text) >= _NEARLY_AS_LONG * longest]
    return max(places, key=lambda place: len(citation(rows[place].fields or {})))


def link(count: int, sets: Iterable[Sequence[int]]) -> list[int]:
    """Connected components: for each of `count` items, the first item that `sets` connect it to."""
    parent = list(range(count))
    for first, *others in sets:
        for other in others:
            low, high = sorted((_root(parent, first), _root(parent, other)))
            parent[high] = low
    return [_root(parent, item) for item in range(count)]


def _root(parent: list[int], node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


def _index(documents: Iterable[Sequence[Row]], short_texts: bool) -> Index:
    return Index(read_document(rows, short_texts) for rows in documents)


def _match(index: Index, new_from: int) -> Matches:
    found, components = _compare_candidates(index, new_from), _Components(index)
    sure = [
        Pair(first, copy, "exact copy") for first, copies in index.copies.items() for copy in copies
    ]
    doubtful = found.doubtful
    # Earlier merges stand, and an identifier outweighs a title.
    for pair in sorted(found.sure, key=lambda pair: (pair.later >= new_from, _rank(pair), pair)):
        if components.join(pair.earlier, pair.later):
            sure.append(pair)
        else:
            doubtful.append(pair._replace(why=f"{pair.why}, but other copies differ"))
    between: dict[frozenset[int], Pair] = {}
    for pair in sorted(doubtful):
        firsts = frozenset(components.members(place)[0] for place in pair[:2])
        if len(firsts) == 2:
            between.setdefault(firsts, pair)
    return Matches(_new_pairs(sure, new_from), _new_pairs(between.values(), new_from))


def _rank(pair: Pair) -> int:
    return 0 if pair.why in ("same DOI", "same PMID") else 1 if pair.why == "same text" else 2


def _new_pairs(pairs: Iterable[Pair], new_from: int) -> list[Pair]:
    new = (pair for pair in pairs if pair.later >= new_from)
    return sorted(new, key=lambda pair: (pair.later, pair.earlier))


def _compare_candidates(index: Index, new_from: int) -> Matches:
    """The verdicts on the new documents, and on the earlier ones that those are duplicates of."""
    found, done = Matches([], []), set[int]()
    waiting = [place for place in index.documents if place >= new_from]
    while waiting:
        place = waiting.pop()
        if place in done:
            continue
        done.add(place)
        document = index.documents[place]
        for other in index.candidates(document):
            if other not in done and (verdict := index.compare(other, document)):
                pair = Pair(min(place, other), max(place, other), verdict.why)
                (found.sure if verdict.sure else found.doubtful).append(pair)
                if verdict.sure and other < new_from:
                    waiting.append(other)
    return found


class _Components:
    """Sets of documents that grow only while no two of their members conflict."""

    def __init__(self, index: Index) -> None:
        self._documents = index.documents
        self._members: dict[int, list[int]] = {}

    def members(self, place: int) -> list[int]:
        return self._members.get(place) or [place]

    def join(self, first: int, second: int) -> bool:
        """Join the sets of two duplicates if that is safe, and tell whether they are now one."""
        larger, smaller = sorted((self.members(first), self.members(second)), key=len, reverse=True)
        if larger is smaller:
            return True
        pairs = (
            (self._documents[ours], self._documents[theirs])
            for ours in larger[: 5 * MAX_COPIES]
            for theirs in smaller[: 5 * MAX_COPIES]
            if {ours, theirs} != {first, second}
        )
        if any(in_conflict(*pair) for pair in pairs):
            return False
        larger += smaller
        self._members.update(dict.fromkeys([larger[0], *smaller], larger))
        return True
