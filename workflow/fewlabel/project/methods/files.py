"""Files into a project, and out of it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from fewlabel.core.errors import InputError
from fewlabel.core.storage.provenance import checksum
from fewlabel.ingest.formats.registry import refuse_unused
from fewlabel.ingest.records import read_records
from fewlabel.ingest.source import InputFile
from fewlabel.ingest.source_settings import reading_settings
from fewlabel.ingest.userfile import read_labelled
from fewlabel.project.files import tables
from fewlabel.project.files.export import Export
from fewlabel.project.files.from_export import add_export, is_export
from fewlabel.project.files.returned import ReturnedFile
from fewlabel.project.files.sources import FileImport, last_imports
from fewlabel.project.opened import OpenProject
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
    settings, notes = reading_settings(files, options), list[str]()
    paths = [Path(path).expanduser() for path in settings.path]
    if settings.included or not paths:
        parsed = read_records(settings)
        return list(FileImport(state, paths[0], parsed).run(source).notes)
    refuse_unused(settings, paths)
    for place, path in enumerate(paths):
        # The options are for the first file, and hints for the others.
        first = state.question(required=False)
        update: dict[str, Any] = {"known_classes": [*first.classes, *first.aliases]}
        columns = settings.columns().model_copy(
            update=update | ({"positive": None} if place else {})
        )
        exported, digest = is_export(path, columns), checksum(path)
        same = next((n for n in last_imports(state).values() if n.sha256 == digest), None)
        if same is not None and source is None:
            if same.name != path.name:
                notes.append(f"{path.name}: this is {same.name} again, so nothing was added.")
        elif exported:
            notes += add_export(state, path, columns)
        else:
            parsed = read_labelled(InputFile(path, columns, strict=not place), need_labels=False)
            notes += FileImport(state, path, parsed).run(source).notes
    return notes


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
            **options: Those of `fewlabel.read`.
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
            return ReturnedFile(state, path, by, question=state.question(question)).take_in()

    def export(self, file: File) -> list[str]:
        """Write every record with its decisions, to .xlsx, .csv, .ris, .jsonl or .parquet."""
        return self.write_export(Path(file).expanduser())

    def write_export(
        self,
        path: Path,
        records: Sequence[int] | None = None,
        by: str | None = None,
        extra: Mapping[str, pa.Array] | None = None,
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
        with self.reading() as state:
            chosen = range(size) if records is None else records
            return Export(state, chosen, orders, by, extra or {}).write(path)

    def backup(self, file: File) -> None:
        """Write a zip file with the store and the attachments, even while others are at work."""
        with self.reading() as state:
            write_backup(state.store, Path(file).expanduser())
