"""Recognise records again: in their own file when it is given again, and in a returned sheet.

A record is the same if its id and its source say so, or if its content does. A row's number says
nothing, and neither does an id column that merely counts the rows.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import partial

from rapidfuzz.fuzz import ratio

from fewlabel.ingest.duplicates.identity import content_key, record_key, text_digest
from fewlabel.ingest.rows import Columns, Row
from fewlabel.project.duplicates import is_reference
from fewlabel.project.state import State
from fewlabel.project.store.versions import all_versions

# With nothing else to go by, two texts are versions of one if they are this alike, in percent.
_CORRECTED = 90
# With an identifier in common, they are if they are this alike.
_REWRITTEN = 75
# Corrected texts are sought among at most this many pairs of rows that have found no match.
_MAX_PAIRS = 1_000_000
_COMPARED_CHARACTERS = 500
# Of the records with a row's text, this many are compared with its other fields.
_MAX_EQUAL = 200


def has_own_ids(rows: Sequence[Row], columns: Columns) -> bool:
    """Whether a file's ids name its records, and do not just count its rows."""
    ids = [row.id for row in rows]
    counting = ([str(start + n) for n in range(len(ids))] for start in (0, 1))
    return columns.id is not None and ids not in counting


class Matching:
    """Matches a file's rows, one to one, with the records of one source. The surest rule is first.

    Making it finds the rows whose content shows them to be such records. Once the file is known to
    be that source, `add_corrections` finds those that have been rewritten.
    """

    def __init__(self, rows: Sequence[Row], columns: Columns, known: Mapping[int, Row]) -> None:
        # The record of each row that has one, by the row's place.
        self.records: dict[int, int] = {}
        self._rows, self._columns, self._free = rows, columns, dict(known)
        self._own_ids = has_own_ids(rows, columns)
        self._shared = _field_names(rows) & _field_names(known.values())
        self._pair(lambda row: (row.text, row.document, self._fields(row)))
        if set(columns.text) <= self._shared:
            self._pair(self._fields)  # other columns were named as the text
        self._pair(lambda row: (*_content(row), self._respondent(row)))
        self._pair(_content, lambda _, old: self._respondent(old) is None)  # ids are new
        for kind in ("doi:", "pmid:", "title:"):
            self._pair(partial(_identifier, kind), _open_alike)

    def add_corrections(self) -> None:
        """Match what is left by its id, or else by being nearly the same in all its fields."""
        self._pair(self._id)
        left = [place for place in range(len(self._rows)) if place not in self.records]
        if len(left) * len(self._free) > _MAX_PAIRS:
            return
        waiting: defaultdict[Hashable, list[int]] = defaultdict(list)
        for record, old in self._free.items():
            waiting[self._all_but_text(old)].append(record)
        for place in left:
            row = self._rows[place]
            candidates = waiting[self._all_but_text(row)]
            near = [n for n in candidates if _alike(row.text, self._free[n].text, _CORRECTED)]
            if len(near) == 1:
                self.records[place] = near[0]
                candidates.remove(near[0])

    def _pair(
        self, key: Callable[[Row], Hashable], fits: Callable[[Row, Row], bool] | None = None
    ) -> None:
        """Match the rows and records that are left and have the same key, unless that is empty."""
        waiting: defaultdict[Hashable, list[int]] = defaultdict(list)
        for record in reversed(self._free):
            if name := key(self._free[record]):
                waiting[name].append(record)
        for place, row in enumerate(self._rows if waiting else ()):
            same = None if place in self.records else waiting.get(key(row))
            if same and (fits is None or fits(row, self._free[same[-1]])):
                self.records[place] = same.pop(self._most_alike(row, same))
                del self._free[self.records[place]]

    def _most_alike(self, row: Row, records: Sequence[int]) -> int:
        """The place, from the end, of the record that has most cells in common with a row."""
        if len(records) == 1:
            return -1
        cells, shared = self._fields(row), []
        for record in records[: -_MAX_EQUAL - 1 : -1]:
            shared.append(len(cells & self._fields(self._free[record])))
            if shared[-1] == len(cells):
                break
        return -1 - shared.index(max(shared))

    def _fields(self, row: Row, leave_out: Collection[str] = ()) -> frozenset[Hashable]:
        """The filled cells of columns that both versions have, less labels and row numbers."""
        columns = self._columns
        ignored = {*columns.label, *leave_out, *([] if self._own_ids else [columns.id])}
        cells = (cell for cell in (row.fields or {}).items() if cell[0] in self._shared)
        return frozenset((name, cell) for name, cell in cells if cell and name not in ignored)

    def _all_but_text(self, row: Row) -> Hashable:
        return row.document, self._fields(row, self._columns.text)

    def _id(self, row: Row) -> Hashable:
        return (row.fields or {}).get(self._columns.id or "") if self._own_ids else None

    def _respondent(self, row: Row) -> Hashable:
        """Equal answers under different ids are different people's."""
        return None if is_reference(row) else self._id(row) or None


def _field_names(rows: Iterable[Row]) -> set[str]:
    return {name for row in rows for name in row.fields or ()}


def _content(row: Row) -> tuple[Hashable, ...]:
    """What is the same in two rows that differ only in letter case and spacing."""
    return text_digest(row.text), row.document, row.identifiers


def _identifier(kind: str, row: Row) -> str | None:
    return next((name for name in row.identifiers if name.startswith(kind)), None)


def _open_alike(new: Row, old: Row) -> bool:
    """Whether two references with an identifier in common start alike, as chapters do not."""
    return _alike(new.text.partition("\n\n")[0], old.text.partition("\n\n")[0], _REWRITTEN)


def _alike(first: str, second: str, percent: int) -> bool:
    texts = (text[:_COMPARED_CHARACTERS].casefold() for text in (first, second))
    lengths = sorted((len(first), len(second)))
    is_cut_short = lengths[1] > _COMPARED_CHARACTERS and 100 * lengths[0] < percent * lengths[1]
    return not is_cut_short and bool(ratio(*texts, score_cutoff=percent))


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
        names = [key, content_key([row]), *row.identifiers] if row.identifiers else [key]
        for name in [*names, f"text:{row.text}"] if row.text else names:
            found = {
                record: version
                for record, version in self._by_name.get(name, {}).items()
                if name == key or not _other_publication(row, version)
            }
            if found:
                by_id = [record for record, version in found.items() if version.id == row.id]
                first_copy = self._state.records.first_copy
                return list({first_copy[n]: n for n in reversed(by_id or found)}.values())
        if named is None:
            return []
        # An id alone may be a row's number, so it is trusted only in a sheet of fewlabel's own.
        if key:
            is_it = _alike(row.text, self._versions[named][-1].text, _CORRECTED)
        else:
            is_it = not (row.text or row.identifiers)
        return [named] if is_it else []


def _other_publication(row: Row, version: Row) -> bool:
    """Editorials share a title but no DOI, and chapters share a DOI but no title."""
    ours, theirs = (dict(name.split(":", 1) for name in r.identifiers) for r in (row, version))
    differing = {kind for kind in ours.keys() & theirs.keys() if ours[kind] != theirs[kind]}
    if differing == {"title"}:
        shorter, longer = sorted((ours["title"], theirs["title"]), key=len)
        return shorter not in longer and not _alike(shorter, longer, _REWRITTEN)
    return bool(differing)
