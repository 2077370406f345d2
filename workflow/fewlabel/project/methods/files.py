"""Files into a project, and out of it."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from fewlabel.core.errors import InputError
from fewlabel.core.storage.provenance import checksum
from fewlabel.ingest.formats.registry import read_table, refuse_unused
from fewlabel.ingest.records import read_records
from fewlabel.ingest.rows import Columns
from fewlabel.ingest.source import InputFile
from fewlabel.ingest.source_settings import reading_settings
from fewlabel.ingest.userfile import read_labelled
from fewlabel.project.duplicates import fullest_copy
from fewlabel.project.files import tables
from fewlabel.project.files.columns import our_cells
from fewlabel.project.files.export import Export
from fewlabel.project.files.from_export import add_export, is_export
from fewlabel.project.files.labels import take_back_several
from fewlabel.project.files.returned import ReturnedFile
from fewlabel.project.files.sources import NEW, FileImport, last_imports
from fewlabel.project.opened import OpenProject
from fewlabel.project.review.searches import DETAILS, contradicts, describe_source, details_by_file
from fewlabel.project.review.selections import select
from fewlabel.project.state import State
from fewlabel.project.store.backups import write_backup

File = str | os.PathLike[str]


def add_files(
    state: State,
    files: File | Sequence[File],
    options: Mapping[str, Any],
    source: str | None = None,
) -> list[str]:
    """Read input files into a project, and return notes on them."""
    reading = {key: value for key, value in options.items() if key not in DETAILS}
    settings, notes = reading_settings(files, reading), list[str]()
    paths = [Path(path).expanduser() for path in settings.path]
    given = {key: value for key, value in options.items() if key in DETAILS}
    details = details_by_file(given, max(len(paths), 1))
    if settings.included or not paths:
        entry = FileImport(state, paths[0], read_records(settings)).run(source)
        describe_source(state, state.sources[entry.source or 0], **details[0])
        return list(entry.notes)
    refuse_unused(settings, paths)
    for place, path in enumerate(paths):
        columns = _columns_for(state, path, settings.columns(), is_first=not place)
        exported, digest = is_export(path, columns), checksum(path)
        # A file that is said to be from another database or update is no earlier file again.
        fitting = [
            entry
            for number, entry in last_imports(state).items()
            if not contradicts(state, state.sources[number], details[place])
        ]
        same = next((entry for entry in fitting if entry.sha256 == digest), None)
        # Other options may read more from a file than was read before.
        read_with = json.dumps(
            columns.model_dump(include={*reading} - {"known_classes"}), sort_keys=True
        )
        if (
            same is not None
            and source is None
            and (not reading or exported or same.sheet == read_with or same.name != path.name)
        ):
            if same.name != path.name:
                notes.append(f"{path.name}: this is {same.name} again, so nothing was added.")
            entry = same
        elif exported:
            if any(value is not None for value in details[place].values()):
                raise InputError(
                    f"{path.name}: a project's export has sources of its own. Add it as it is, and "
                    "then describe each of those."
                )
            notes += add_export(state, path, columns)
            continue
        else:
            parsed = read_labelled(InputFile(path, columns, strict=not place), need_labels=False)
            is_new = source is None and all(entry.name != path.name for entry in fitting)
            entry = FileImport(state, path, parsed, options=read_with).run(
                NEW if is_new else source
            )
            notes += entry.notes
        describe_source(state, state.sources[entry.source or 0], **details[place])
    return notes


def _columns_for(state: State, path: Path, given: Columns, is_first: bool) -> Columns:
    """How to read a file. The options are for the first of several, and hints for the others."""
    columns = given if is_first else given.model_copy(update={"positive": None})
    if state.settings.get("columns", {}).get("ignore_labels") and not given.label:
        return columns.model_copy(update={"ignore_labels": True})
    own = state.settings.get("columns", {}).get("label")
    if own and not (given.label or given.ignore_labels):
        first_row = next(read_table(InputFile(path, columns, strict=False)).records, None)
        fields = first_row.fields if first_row else {}
        # The project's own label column may bring a new class.
        if set(own) <= fields.keys() and not our_cells(fields):
            return columns.model_copy(update={"label": own})
    first = state.question(required=False)
    return columns.model_copy(update={"known_classes": [*first.classes, *first.aliases]})


class Files(OpenProject):
    """Each method returns its notes for the user."""

    def add(
        self, files: File | Sequence[File], source: str | None = None, **options: Any
    ) -> list[str]:
        """Add a later search or batch, or a corrected version of an earlier file.

        A file under a name that the project has, most of whose records are that file's, is taken
        for the same source again. Any other is a new source. The notes say which.

        Args:
            files: One file or several.
            source: "new", or the name of the source that the file is, to overrule that.
            **options: Those of `fewlabel.read`; and `database`, `searched`, `origin` and `update`,
                as in `describe_search`, each for all the files or as a list with one for each.
        """
        with self.changing("added a file") as state:
            return add_files(state, files, options, source)

    def import_labels(
        self, file: File, by: str | None = None, question: str | None = None
    ) -> list[str]:
        """Take in a filled-in export, or another tool's.

        A cell that has not changed since it was exported, or last taken in, changes nothing. If
        both the cell and the project have changed, that is a conflict.

        Args:
            file: The file.
            by: The person whose independent decisions it holds, which then count as their votes.
            question: What the labels answer, if the file is another tool's.
        """
        if not (path := Path(file).expanduser()).is_file():
            raise InputError(f"{file}: there is no such file. Check the path.")
        with self.changing(f"imported {path.name}") as state:
            notes = ReturnedFile(state, path, by, question=state.question(question)).take_in()
            state.refresh()
            return notes + take_back_several(state)

    def export(self, file: File, only: str | None = None, question: str | None = None) -> list[str]:
        """Write records with their decisions, to .xlsx, .csv, .ris, .jsonl or .parquet.

        Args:
            file: Its name.
            only: A selection, of which the fullest copy of each record is written: "unique" for
                all, a class, or in a review "included", which means at the last stage begun.
                docs/screening.md lists the others. By default, every copy of every record.
            question: The question that the selection is about.
        """
        records = None if only is None else self.selection(only, question)
        return self.write_export(Path(file).expanduser(), records)

    def selection(self, only: str, question: str | None = None) -> list[int]:
        """The fullest copy of each record of a selection. Internal to fewlabel."""
        with self.reading() as state:
            asked = state.question(question, required=False)
            return [fullest_copy(state, record) for record in select(state, asked, only)]

    def export_columns(self, records: Sequence[int], by: str | None) -> dict[str, pa.Array]:
        """Further columns, with a cell for each record. Subclasses add theirs. Internal.

        It is called with no lock held. `by` is as in `Export`.
        """
        return {}

    def write_export(
        self,
        path: Path,
        records: Sequence[int] | None = None,
        by: str | None = None,
    ) -> list[str]:
        """Export some records or all. `Export` explains the arguments. Internal to fewlabel."""
        tables.check_suffix(path)
        with self.reading() as state:
            size, questions = len(state.records), list(state.questions)
        # A ranking would tell a blind reviewer what the others have decided.
        orders = {
            question.number: [n for n, _ in self.offers(size, None, question.name, note=False)]
            for question in questions
            if by is None
        }
        chosen = range(size) if records is None else records
        further = self.export_columns(chosen, by)
        with self.reading() as state:
            return Export(state, chosen, orders, by, further).write(path)

    def backup(self, file: File) -> None:
        """Write a zip file with the store and the attachments, even while others are at work."""
        with self.reading() as state:
            write_backup(state.store, Path(file).expanduser())
