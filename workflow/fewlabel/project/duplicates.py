"""The records that are copies of one another: link them, look at them, and undo that.

Use what writes within `State.changing`.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from fewlabel.core.errors import InputError
from fewlabel.ingest.duplicates.clusters import find_duplicates, fullest
from fewlabel.ingest.duplicates.references import read_reference
from fewlabel.ingest.rows import Row
from fewlabel.project.records import COPIES
from fewlabel.project.state import State
from fewlabel.project.store.entries import Link, LinkKind

MERGED_BY_HAND = "merged by hand"
# A table with this share of another's rows is that table again, grown.
STILL_THERE = 0.9
# Two groups of people may well give the same answers, if there are fewer different ones.
_MIN_TEXTS = 20


def is_reference(row: Row) -> bool:
    """Whether a record stands for a publication, and not for a report or a person's answer."""
    if row.identifiers or any(trait.startswith("title:") for trait in row.traits):
        return True
    return read_reference(row) is not None


def link_new_records(state: State, rows: Sequence[Row], known: int, with_ids: bool) -> None:
    """Link the records from number `known` on to their copies. `rows` are all records.

    Args:
        state: The project, whose store has the new records already.
        rows: Every record, by its number.
        known: How many of them the project had before.
        with_ids: Whether the new records' ids are their own, and not their rows' numbers.
    """
    if any(row.document is not None for row in rows):
        return  # a sentence is no copy of its twin in another document
    state.refresh()
    with_ids = with_ids and not _ids_start_again(rows, known)
    links = _seen_in_another_source(state, rows, known, with_ids)
    matches = find_duplicates(rows, known)
    for earlier, later, why in matches.sure:
        same = is_reference(rows[later]) or (with_ids and rows[earlier].id == rows[later].id)
        links.setdefault(
            (earlier, later), Link(earlier, later, "duplicate" if same else "equal", why)
        )
    for earlier, later, why in matches.doubtful:
        links.setdefault((earlier, later), Link(earlier, later, "possible", why))

    # A new record may not join again two that a person has found to be distinct.
    first_copy = state.records.first_copy
    apart = {
        frozenset((first_copy[link.first], first_copy[link.second]))
        for link in state.records.pairs.values()
        if link.kind == "distinct"
    }
    joined: defaultdict[int, set[int]] = defaultdict(set)
    for link in links.values():
        if apart and link.kind != "possible":
            groups = joined[link.first] if link.first >= known else {first_copy[link.first]}
            if any(frozenset((a, b)) in apart for a in groups for b in joined[link.second]):
                link.kind = "possible"
            else:
                joined[link.second] |= groups
        state.store.append("links", link)


def _ids_start_again(rows: Sequence[Row], known: int) -> bool:
    """Whether most ids that the new records share with earlier ones stand for other texts."""
    ids, pairs = {row.id for row in rows[:known]}, {(row.id, row.text) for row in rows[:known]}
    same = [(row.id, row.text) in pairs for row in rows[known:] if row.id in ids]
    return 2 * sum(same) < len(same)


def _sources_held_again(state: State, rows: Sequence[Row], known: int) -> set[int]:
    """The sources of which the new records repeat nearly all texts, as a cumulative file does."""
    texts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for source, row in zip(state.records.sources[:known], rows, strict=False):
        texts[source][row.text] += 1
    new = Counter(row.text for row in rows[known:])
    return {
        source
        for source, own in texts.items()
        if len(own) >= _MIN_TEXTS and (own & new).total() >= STILL_THERE * own.total()
    }


def _seen_in_another_source(
    state: State, rows: Sequence[Row], known: int, with_ids: bool
) -> dict[tuple[int, int], Link]:
    """Pair, one to one, the records that two sources share word for word, however short."""
    sources = state.records.sources
    if known == len(rows):
        return {}
    held_again = (
        set() if with_ids or is_reference(rows[-1]) else _sources_held_again(state, rows, known)
    )

    def content(record: int) -> tuple[str, ...] | None:
        if is_reference(row := rows[record]):
            return row.text, *row.identifiers, *row.traits
        if with_ids:
            return row.id, row.text
        return (row.text,) if record >= known or sources[record] in held_again else None

    earlier: defaultdict[tuple[str, ...] | None, list[int]] = defaultdict(list)
    # Where an earlier file was cumulative too, a record is paired with its first appearance alone.
    firsts = state.records.grouped_by(("duplicate",)) if held_again else range(known)
    for record in reversed(range(known)):
        if sources[record] != sources[-1] and firsts[record] == record:
            earlier[content(record)].append(record)
    links = {}
    for record in range(known, len(rows)):
        if (key := content(record)) and earlier.get(key):
            pair = earlier[key].pop(), record
            links[pair] = Link(*pair, "duplicate", "the same record in another file")
    return links


def merge_records(state: State, first: int, second: int, by: str) -> None:
    """Take two records for the same one. If they were decided differently, that is a conflict."""
    if state.records.first_copy[first] == state.records.first_copy[second]:
        return
    _link(state, first, [second], "duplicate", MERGED_BY_HAND, by)


def separate_records(state: State, first: int, second: int, by: str) -> None:
    """Take `second` out of the copies of `first`, or reject the two as a possible pair.

    Each decision stays with the record that it was made on.
    """
    records = state.records
    if first == second:
        raise InputError("Name two different records to separate.")
    if records.first_copy[first] != records.first_copy[second]:
        _link(state, second, [first], "distinct", "possible", by)
        return
    others = [record for record in records.copies_of(first) if record != second]
    linked = [n for n in others if (min(n, second), max(n, second)) in records.pairs]
    _link(state, second, {*linked, first}, "distinct", "separated by hand", by)
    # The rest stay together, even those that only `second` had joined.
    for record in others:
        if state.records.first_copy[record] != state.records.first_copy[first]:
            _link(state, first, [record], "duplicate", "copies of a separated record", by)


def _link(
    state: State, record: int, others: Collection[int], kind: LinkKind, why: str, by: str
) -> None:
    for other in others:
        state.store.append("links", Link(min(record, other), max(record, other), kind, why, by))
    state.refresh()


def fullest_copy(state: State, record: int) -> int:
    """The copy of a record that is shown and exported: the one that says the most."""
    copies = state.records.copies_of(record)
    return copies[0] if len(copies) == 1 else copies[fullest(state.rows(copies))]


def possible_pairs(state: State) -> list[Link]:
    """The doubtful pairs that no person has decided on, one for any two sets of copies."""
    pairs, decided = _between_sets(state, "possible"), _between_sets(state, "distinct")
    return [link for sets, link in pairs.items() if sets not in decided]


def pairs_kept_apart(state: State) -> list[Link]:
    """The pairs that a person has found to be different records, the latest first."""
    return sorted(_between_sets(state, "distinct").values(), key=lambda link: -link.number)


def _between_sets(state: State, kind: LinkKind) -> dict[frozenset[int], Link]:
    """A link of this kind for each two sets of copies that have one."""
    first_copy = state.records.first_copy
    links = (link for link in state.records.pairs.values() if link.kind == kind)
    found = {frozenset((first_copy[link.first], first_copy[link.second])): link for link in links}
    return {sets: link for sets, link in found.items() if len(sets) == 2}


def merging_links(state: State) -> dict[int, Link]:
    """For each record that has copies, the latest link that joins it to one of them."""
    links: Iterable[Link] = (link for link in state.records.pairs.values() if link.kind in COPIES)
    links = sorted(links, key=lambda link: link.number)
    return {link.first: link for link in links} | {link.second: link for link in links}


@dataclass(frozen=True)
class Corrections:
    """The pairs of records that people have merged or kept apart, and those that await them."""

    merged: int
    kept_apart: int
    possible: int


def count_corrections(state: State) -> Corrections:
    """What people have done to fewlabel's matching."""
    merged = sum(link.why == MERGED_BY_HAND for link in state.records.pairs.values())
    return Corrections(merged, len(pairs_kept_apart(state)), len(possible_pairs(state)))
