"""Input files into a project: their source, their records, and the labels that they come with.

Use it within `State.changing`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.core.settings import suggest
from fewlabel.core.storage.provenance import checksum
from fewlabel.ingest.rows import ParsedRows, Row
from fewlabel.ingest.source import InputFile, quoted
from fewlabel.project.duplicates import STILL_THERE, is_reference, link_new_records
from fewlabel.project.files.corrections import part_former_copies, require_reading
from fewlabel.project.files.identity import Matching, has_own_ids
from fewlabel.project.files.input_labels import label_cells
from fewlabel.project.files.labels import Cell, Merger, Speller
from fewlabel.project.outcomes import Outcome, answers_in
from fewlabel.project.questions import Labels, Question
from fewlabel.project.state import State
from fewlabel.project.store.entries import INPUT, UNLISTED, Decision, Import, Source
from fewlabel.project.store.versions import add_version
from fewlabel.project.wording import counted

# A project holds its records in memory.
MAX_RECORDS = 1_000_000
# As `source`, it makes a file a source of its own, whatever it shares with another.
NEW = "new"


def new_source(state: State, file: str) -> int:
    """Add a source. It is called after its file, with a number if another is called so too."""
    taken = {source.name for source in state.sources.values()}
    names = (file if n == 1 else f"{file} ({n})" for n in range(1, len(taken) + 2))
    round_ = max((source.round for source in state.sources.values()), default=0)
    source = Source(next(name for name in names if name not in taken), file, round=round_)
    state.sources[state.store.append("sources", source)] = source
    return source.number


def add_record(state: State, row: Row, source: int) -> int:
    """Append a record. If its id is taken, it gets its source's name in front."""
    store, id_ = state.store, row.id
    (number,) = store.query("SELECT coalesce(max(number) + 1, 0) FROM records")[0]
    if number >= MAX_RECORDS:
        name = state.sources[source].file
        raise InputError(f"{name}: a project holds at most {MAX_RECORDS:,} records. Split it.")
    prefixed = f"{state.sources[source].name}:{row.id}"
    while store.query("SELECT 1 FROM records WHERE id = ?", [id_]):
        id_ = prefixed if id_ == row.id else f"{id_}:{number + 1}"
    store.insert("records", number=number, id=id_, source=source, document=row.document)
    add_version(store, number, row)
    return int(number)


def last_imports(state: State) -> dict[int, Import]:
    """The latest import of each source."""
    return {entry.source: entry for entry in state.imports if entry.source is not None}


@dataclass
class FileImport:
    """One file on its way in."""

    state: State
    path: Path
    parsed: ParsedRows
    # The file's checksum, if it is not to be worked out.
    sha256: str | None = None
    # The options that it was read with, as text.
    options: str = ""

    def __post_init__(self) -> None:
        self.file = InputFile(self.path, self.parsed.columns, list(self.parsed.notes))

    def run(
        self,
        source: str | None = None,
        replaces: Collection[int] | None = None,
        question: Question | None = None,
    ) -> Import:
        """Take the file in.

        Args:
            source: The name of the source that it is, or `NEW`. By default that is worked out.
            replaces: For the input of a run, the sources that it may be a new version of.
            question: The question that the file's label column answers. By default, the first.
        """
        state, rows, known = self.state, self.parsed.rows, len(self.state.records)
        if len(rows) > MAX_RECORDS:
            raise self.file.error(f"a project holds at most {MAX_RECORDS:,} records. Split it.")
        stored = state.rows()
        number, matched = self._source(source, replaces, stored)
        records, corrected = [], list[int]()
        for place, row in enumerate(rows):
            if (record := matched.get(place)) is None:
                record = add_record(state, row, number)
                stored.append(row)
            elif _content(row) != _content(stored[record]):
                if row.text != stored[record].text:
                    corrected.append(record)
                add_version(state.store, record, row)
                stored[record] = row
            records.append(record)
        without_text = state.records.without_text
        parted = part_former_copies(state, stored, set(corrected)) if corrected else []
        if len(stored) > known:
            link_new_records(state, stored, known, has_own_ids(rows, self.parsed.columns))
        if "columns" not in state.settings:
            state.store.set(columns=self.parsed.columns.model_dump())
        state.refresh()
        require_reading(state, {*parted, *(without_text - state.records.without_text)})
        if parted:
            self.file.note("some records were copies of one another, and now differ")
        merger = Merger(state, self.file)
        if not self.parsed.columns.ignore_labels:
            for answered, cells in label_cells(state, self.parsed, self.file, question):
                self._add_labels(answered, cells, records, known, merger)
        if known:
            self._say_what_came(number, known, len(matched), corrected, merger)
        notes = (*self.file.notes, *merger.conflicts())
        digest = checksum(self.path) if self.sha256 is None else self.sha256
        entry = Import(number, self.path.name, digest, len(rows), notes, self.options)
        add_sightings(state, entry, records, rows)
        return entry

    def earlier_source(self) -> int | None:
        """The source that the file would be taken for, if any. Nothing is changed."""
        found = self._best_match(None, None, self.state.rows())
        return None if found is None else found[0]

    def _source(
        self, named: str | None, replaces: Collection[int] | None, stored: Sequence[Row]
    ) -> tuple[int, dict[int, int]]:
        """The file's source, which is added if it is new, and the rows that it has already."""
        if (found := self._best_match(named, replaces, stored)) is None:
            return new_source(self.state, self.path.name), {}
        number, matching = found
        matching.add_corrections()
        unlisted = self.state.settings.get(UNLISTED, {})
        if unlisted.pop(str(number), 0):  # they are about to be added
            self.state.store.set(**{UNLISTED: unlisted})
        return number, matching.records

    def _best_match(
        self, named: str | None, replaces: Collection[int] | None, stored: Sequence[Row]
    ) -> tuple[int, Matching] | None:
        state, rows = self.state, self.parsed.rows
        names = {source.name: number for number, source in state.sources.items()}
        if named not in (None, NEW, *names):
            raise InputError(f"There is no source {named!r}. {suggest(named or '', [*names, NEW])}")
        if named is None:
            same_name = [
                n for n, entry in last_imports(state).items() if entry.name == self.path.name
            ]
            candidates = [*same_name, *(replaces or ())]
        else:
            candidates = [names[named]] if named != NEW else []
        matches = []
        for number in dict.fromkeys(reversed(candidates)):
            own = {
                n: stored[n] for n, source in enumerate(state.records.sources) if source == number
            }
            matching = Matching(rows, self.parsed.columns, own)
            if named or self._is_again(
                number, len(own), len(matching.records), replaces is not None
            ):
                matches.append((number, matching))
        return max(matches, key=lambda match: len(match[1].records), default=None)

    def _is_again(self, source: int, had: int, matched: int, is_run_input: bool) -> bool:
        """Whether the file is a source again, of whose `had` records it has `matched`."""
        rows = self.parsed.rows
        size = len(rows) - self.state.settings.get(UNLISTED, {}).get(str(source), 0)
        # A table that has grown is still that table. A wider search is a search of its own.
        if is_run_input or (matched >= STILL_THERE * had and not is_reference(rows[0])):
            size = min(size, had)
        return 2 * matched > size

    def _say_what_came(
        self, source: int, known: int, recognised: int, corrected: Sequence[int], merger: Merger
    ) -> None:
        records, name = self.state.records, self.state.sources[source].name
        added = range(known, len(records))
        copies = sum(records.first_copy[record] != record for record in added)
        new = f"{counted(len(added) - copies, 'record is', 'records are')} new"
        if copies:
            new += f", and {counted(copies, 'is a duplicate', 'are duplicates')}"
            firsts = records.grouped_by(("duplicate",))
            if equal := copies - sum(firsts[record] != record for record in added):
                new += f" ({equal:,} by text alone, each of which still counts in a share)"
        if not (had := records.sources[:known].count(source)):
            note = f"it is a new source, {name!r}, with {counted(len(added), 'record')}: {new}"
            if name != self.path.name:
                note += ". If it is a new version of an earlier file, name that as its source"
            self.file.note(note)
            return
        changes = [new]
        if corrected:
            texts = counted(len(corrected), "text was", "texts were")
            changes.append(f"{texts} corrected ({quoted((records.ids[n] for n in corrected), 5)})")
        for number, what in ((merger.taken, "taken in"), (merger.withdrawn, "removed")):
            if number:
                changes.append(f"{counted(number, 'label was', 'labels were')} {what}")
        if had > recognised:
            changes.append(f"the project keeps {counted(had - recognised, 'record')} that it lacks")
        self.file.note(
            f"it was taken for the source {name!r} again: {'; '.join(changes)}. To keep a "
            f"search or batch apart from one of its name, give {NEW!r} as its source"
        )

    def _add_labels(
        self,
        question: Question,
        cells: Sequence[Labels | None],
        records: Sequence[int],
        known: int,
        merger: Merger,
    ) -> None:
        state, spell = self.state, Speller(self.state, question, self.file)
        for row, cell, record in zip(self.parsed.rows, cells, records, strict=True):
            labels = spell(cell, place := row.place or f"id {row.id}")
            question = spell.question
            decision = Decision(question.number, record, "label", origin=INPUT)
            if record < known:
                history = state.history(question, record)
                given = [d for d in answers_in(history) if (d.origin, d.record) == (INPUT, record)]
                merger.merge(
                    question, decision, Cell(place, labels, labels is None, Outcome(), given)
                )
            elif labels is not None:
                # It follows no decision on a copy, so that two which differ are a conflict.
                decision.classes = question.numbers_of(labels)
                state.append(decision)
                merger.note_conflict(question, record, place)


def add_sightings(state: State, entry: Import, records: Sequence[int], rows: Sequence[Row]) -> None:
    """Note an import, and which record each of its rows was."""
    number = state.store.append("imports", entry)
    for position, (record, row) in enumerate(zip(records, rows, strict=True)):
        seen = {"record": record, "id": row.id, "place": row.place, "split": row.split}
        state.store.insert("sightings", import_number=number, position=position, **seen)
    state.refresh()


def _content(row: Row) -> tuple[object, ...]:
    return row.text, row.group, row.keywords, row.fields or {}
