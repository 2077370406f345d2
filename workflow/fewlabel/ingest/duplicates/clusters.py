"""Which records are the same one: they share a mark, and nothing contradicts it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from fewlabel.ingest.duplicates.identity import MIN_TITLE_CHARACTERS, is_short, marks
from fewlabel.ingest.rows import Row

T = TypeVar("T")

# What more records than this share, such as a form's heading, identifies none of them.
MAX_COPIES = 10
# Two texts or titles are versions of one if they share this much of their words or letter triples.
MIN_OVERLAP = 0.5
# Without abstracts to compare, titles must share as much as two spellings do.
_RESPELLED = 0.75
# "No abstract is available for this item" has this many words of four letters or more.
_MAX_PLACEHOLDER_WORDS = 4
# A longer title names one work, which may have come out online a year before it did in print.
_SPECIFIC_TITLE = 40


def overlap(first: set[str], second: set[str]) -> float:
    """The share of all items that both sets have."""
    return len(first & second) / max(len(first | second), 1)


def contradict(first: Row, second: Row) -> bool:
    """Editorials share a title but no DOI, year or author, and chapters a DOI but not a title."""
    if (
        first.identifiers == second.identifiers
        and first.traits == second.traits
        and first.text == second.text
    ):
        return False
    ours, theirs = (
        dict(mark.split(":", 1) for mark in (*row.identifiers, *row.traits))
        for row in (first, second)
    )
    both = ours.keys() & theirs.keys()
    differing = {kind for kind in both if ours[kind] != theirs[kind]}
    if differing & {"doi", "pmid"} or "pmid" in both:
        return bool(differing & {"doi", "pmid"})
    strangers, elsewhere = (
        kind in both and not {*ours[kind].split()} & {*theirs[kind].split()}
        for kind in ("authors", "journal")
    )
    alike = _abstracts_alike(first, second)
    if "title" in differing:
        differs = _other_title(ours["title"], theirs["title"], MIN_OVERLAP if alike else _RESPELLED)
        return differs or "page" in differing or strangers or alike is False
    if "doi" in both or "title" not in both:
        return "doi" in both and strangers and alike is False
    years = abs(int(ours["year"]) - int(theirs["year"])) if "year" in both else 0
    specific = len(ours["title"]) >= _SPECIFIC_TITLE
    if alike is not None:
        return not alike or years > 1 or (strangers and not specific)
    placed = bool(differing & {"page", "volume", "issue"})
    return strangers or placed or years > specific or (elsewhere and not specific)


def _other_title(first: str, second: str, least_overlap: float) -> bool:
    shorter, longer = sorted((first, second), key=len)
    if len(shorter) >= MIN_TITLE_CHARACTERS and shorter in longer:
        # It lacks the other's subtitle, or is part I where that is part II.
        return bool(re.fullmatch(r"[ivx\d]+", longer.removeprefix(shorter)))
    numbers = [re.findall(r"\d+", own) for own in (first, second)]
    triples = ({own[n : n + 3] for n in range(len(own) - 2)} for own in (first, second))
    return overlap(*triples) < least_overlap or (all(numbers) and numbers[0] != numbers[1])


def _abstracts_alike(first: Row, second: Row) -> bool | None:
    """Whether one has most of the other's words, which may be an excerpt. None if one is absent."""
    ours, theirs = (
        set(re.findall(r"\w{4,}", row.text.casefold().partition("\n\n")[2]))
        for row in (first, second)
    )
    fewest = min(len(ours), len(theirs))
    return len(ours & theirs) >= MIN_OVERLAP * fewest if fewest > _MAX_PLACEHOLDER_WORDS else None


class Duplicates(Generic[T]):
    """Documents, each with a value, that can be looked up by their duplicates."""

    def __init__(self, documents: Iterable[tuple[Sequence[Row], T]]) -> None:
        self._entries: dict[str, list[tuple[Row, T]]] = {}
        for rows, value in documents:
            for mark in marks(rows):
                self._entries.setdefault(mark, []).append((rows[0], value))

    def of(self, rows: Sequence[Row], or_same_text: bool = False) -> Iterator[T]:
        """The values of the documents that this one duplicates, the surest match first."""
        for mark in marks(rows):
            entries, textual = self._entries.get(mark, ()), mark.startswith("text:")
            if textual or len(entries) <= MAX_COPIES:
                for row, value in entries:
                    if (textual and or_same_text) or not contradict(rows[0], row):
                        yield value


def link(count: int, sets: Iterable[Sequence[int]]) -> list[int]:
    """Number `count` items by the first that they share a set with, directly or through others."""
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


def duplicate_sets(
    documents: Sequence[Sequence[Row]], or_same_text: bool = False
) -> list[list[int]]:
    """The places of the documents that are duplicates of each other.

    No two members of a set contradict each other, except that `or_same_text` joins equal texts.
    """
    marked = [marks(rows) for rows in documents]
    counts = Counter(mark for own in marked for mark in own)
    parent, members = list(range(len(documents))), dict[int, list[int]]()
    # For each mark, one document of each of its first few sets.
    known: dict[str, list[int]] = {}
    for place, own in enumerate(marked):
        for mark in own:
            textual = mark.startswith("text:")
            if counts[mark] == 1 or (counts[mark] > MAX_COPIES and not textual):
                continue
            for other in (earlier := known.setdefault(mark, [])):
                low, high = sorted((_root(parent, other), _root(parent, place)))
                sides = [members.get(root, [root]) for root in (low, high)]
                pairs = ((a, b) for a in sides[0][:MAX_COPIES] for b in sides[1][:MAX_COPIES])
                if low == high:
                    break
                if (textual and or_same_text) or not any(
                    contradict(documents[a][0], documents[b][0]) for a, b in pairs
                ):
                    parent[high], members[low] = low, sides[0]
                    sides[0] += members.pop(high, sides[1])
                    break
            else:
                earlier += [place] * (len(earlier) < MAX_COPIES)
    return [sorted(own) for _, own in sorted(members.items())]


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
    """The pairs of duplicates whose later row is at `new_from` or after."""
    sure = [
        Pair(first, later, "same identifier or text")
        for first, *others in duplicate_sets([[row] for row in rows])
        for later in others
        if later >= new_from and (rows[later].identifiers or not is_short([rows[later]]))
    ]
    return Matches(sure, [])
