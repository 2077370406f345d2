"""Recognise records again: in their own file when it is given again, and in a returned sheet.

A record is the same if its id and its source say so, or if its content does. A row's number says
nothing, and neither does an id column that merely counts the rows.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from fewlabel.ingest.duplicates.identity import content_key, is_short, record_key
from fewlabel.ingest.rows import Columns, Row
from fewlabel.project.duplicates import is_reference
from fewlabel.project.state import State
from fewlabel.project.store.versions import all_versions

# Without an id, two texts are versions of one if they are this alike, in percent.
_CORRECTED = 90
# With the same id, they are if they are this alike, even where the id may only count the rows.
_REWRITTEN = 75
# Corrected texts are sought among at most this many pairs of rows that have found no match.
_MAX_PAIRS = 1_000_000


def has_own_ids(rows: Sequence[Row], columns: Columns) -> bool:
    """Whether a file's ids name its records, and do not just count its rows."""
    ids = [row.id for row in rows]
    counting = ([str(start + n) for n in range(len(ids))] for start in (0, 1))
    return columns.id is not None and ids not in counting


@dataclass
class Recognised:
    """Which of a file's rows are records that a source has already."""

    # The record of each such row, by the row's place.
    records: dict[int, int] = field(default_factory=dict)
    # How many of them are known by their content, and not by an id alone.
    by_content: int = 0


def recognise(rows: Sequence[Row], columns: Columns, known: Mapping[int, Row]) -> Recognised:
    """Match a file's rows, one to one, with the records of one source."""
    found, free = Recognised(), dict(known)
    own_ids = has_own_ids(rows, columns)
    ignored = {*columns.label, *([] if own_ids else [columns.id])}

    def other_fields(row: Row, apart_from: Sequence[str] = ()) -> Hashable:
        cells = (row.fields or {}).items()
        return frozenset(
            c for c in cells if c[1] and c[0] not in ignored and c[0] not in apart_from
        )

    def person(row: Row) -> str | None:
        """Equal answers under different ids are different people's."""
        is_named = own_ids and (row.fields or {}).get(columns.id or "") and not is_reference(row)
        return row.id if is_named else None

    def pair(
        key: Callable[[Row], Hashable], fits: Callable[[Row, Row], bool] | None = None
    ) -> None:
        waiting: defaultdict[Hashable, list[int]] = defaultdict(list)
        for record in reversed(free):
            waiting[key(free[record])].append(record)
        for place, row in enumerate(rows):
            same = waiting.get(key(row) or None) if place not in found.records else None
            if same and key(row) and (fits is None or fits(row, free[same[-1]])):
                found.records[place] = record = same.pop()
                del free[record]

    pair(lambda row: (row.text, row.document, other_fields(row)))
    pair(
        lambda row: other_fields(row) and (None, other_fields(row))
    )  # other text columns were named
    pair(lambda row: (row.text, row.document, person(row), row.identifiers))
    if columns.id is not None and not all(map(person, free.values())):
        pair(lambda row: (row.text, row.document, row.identifiers), lambda _, old: not person(old))
    for kind in ("doi:", "pmid:", "title:"):
        pair(
            lambda row, kind=kind: next((n for n in row.identifiers if n.startswith(kind)), None),  # type: ignore[misc]
            lambda new, old: _alike(new.text[:200], old.text[:200], _REWRITTEN),
        )
    if columns.id is not None:
        pair(
            lambda row: row.id,
            lambda new, old: _alike(new.text, old.text, _REWRITTEN if own_ids else _CORRECTED),
        )
    if (len(rows) - len(found.records)) * len(free) <= _MAX_PAIRS:
        for place, row in enumerate(rows):
            if place not in found.records and free:
                rest = person(row), row.document, other_fields(row, columns.text)
                candidates = (
                    record
                    for record, old in free.items()
                    if _alike(row.text, old.text, _CORRECTED)
                    and (person(old), old.document, other_fields(old, columns.text)) == rest
                )
                if (record := next(candidates, None)) is not None:
                    found.records[place] = record
                    del free[record]
    found.by_content = len(found.records)
    if own_ids:
        pair(lambda row: (row.fields or {}).get(columns.id or "") and row.id)
    return found


def _alike(first: str, second: str, percent: int) -> bool:
    from rapidfuzz.fuzz import ratio

    return bool(ratio(first[:2000].casefold(), second[:2000].casefold(), score_cutoff=percent))


class RecordFinder:
    """Finds the record that a row of a returned sheet is about, under any of its versions."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._by_name: defaultdict[str, dict[int, Row]] = defaultdict(dict)
        self._versions: defaultdict[int, list[Row]] = defaultdict(list)
        for record, row in all_versions(state.store, fields=False):
            self.add(record, row)

    def add(self, record: int, row: Row) -> None:
        """Make a version of a record known."""
        self._versions[record].append(row)
        for name in {record_key([row]), content_key([row]), f"text:{row.text}", *row.identifiers}:
            self._by_name[name][record] = row

    def candidates(self, row: Row, key: str) -> list[int]:
        """The records that a row may be, one for each set of copies. `key` is from the sheet."""
        named = self._state.records.number_of.get(row.id)
        if named is not None and any(
            named in self._by_name.get(key, ()) or (row.text and row.text == version.text)
            for version in self._versions[named]
        ):
            return [named]
        lookups = [key, *(row.identifiers and [content_key([row])]), *row.identifiers]
        for name in [*lookups, f"text:{row.text}" * bool(row.text)]:
            found = {
                record: version
                for record, version in self._by_name.get(name, {}).items()
                if name == key or not _other_publication(row, version)
            }
            if found:
                by_id = [record for record, version in found.items() if version.id == row.id]
                first_copy = self._state.records.first_copy
                return list({first_copy[n]: n for n in reversed(by_id or found)}.values())
        if named is not None and not (key or row.text or row.identifiers):
            return [named]
        if named is not None and not is_short([row]):
            return [named] * _alike(row.text, self._versions[named][-1].text, _REWRITTEN)
        return []


def _other_publication(row: Row, version: Row) -> bool:
    """Editorials share a title but no DOI, and chapters share a DOI but no title."""
    ours, theirs = (dict(name.split(":", 1) for name in r.identifiers) for r in (row, version))
    differing = {kind for kind in ours.keys() & theirs.keys() if ours[kind] != theirs[kind]}
    if differing == {"title"}:
        shorter, longer = sorted((ours["title"], theirs["title"]), key=len)
        return shorter not in longer and not _alike(shorter, longer, _REWRITTEN)
    return bool(differing)
