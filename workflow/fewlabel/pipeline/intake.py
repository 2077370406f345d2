"""The one way that labels come into a run: into the store, and from there into a snapshot."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.ingest.dataset import pool
from fewlabel.ingest.reader import Reader
from fewlabel.ingest.reviewed import ProjectReader, Snapshot
from fewlabel.ingest.rows import ParsedRows
from fewlabel.ingest.source_settings import SourceSettings
from fewlabel.pipeline.returned import edited_files, keep_copy, returned_files
from fewlabel.pipeline.stores import store_path
from fewlabel.project import returned, snapshot
from fewlabel.project.project import new_store
from fewlabel.project.records import Importer
from fewlabel.project.state import State


@dataclass
class Intake:
    """A dataset of a working directory, with its input files."""

    directory: Path
    dataset: str
    reader: Reader
    settings: SourceSettings
    labelled: Sequence[Path]
    unlabelled: Sequence[Path]
    # The folder of its files for review.
    review: Path

    @property
    def is_project(self) -> bool:
        """Whether the store is all the input that the dataset has."""
        return isinstance(self.reader, ProjectReader)

    @property
    def store(self) -> Path:
        """The store's path, where there may be none yet."""
        return store_path(self.directory, None if self.is_project else self.dataset)

    def take_in(self, given: Sequence[Path] = (), always: bool = False) -> list[str]:
        """Bring the store up to date with the inputs and with all files that have come back.

        It is made when there is first something to keep, or `always`. An error changes nothing.
        """
        fresh, path = [*edited_files(self.review), *given], self.store
        files = [*returned_files(self.dataset, self.directory), *fresh]
        if path.exists():
            with closing((state := State(path)).store), state.changing():
                notes = self._fill(state, files)
        elif self.is_project:
            raise InputError(
                f"{self.directory.absolute()}: has no project. Name the labelled FILE."
            )
        elif files or always:
            with new_store(path) as state:
                state.store.set({"datasets": [self.dataset]})
                notes = self._fill(state, files)
        else:
            return []
        for file in fresh:
            keep_copy(file, self.dataset, self.directory)
        return notes

    def _fill(self, state: State, files: Sequence[Path]) -> list[str]:
        importer = Importer(state)
        if not self.is_project and not all(
            map(importer.has_file, [*self.labelled, *self.unlabelled])
        ):
            self._add_inputs(importer)
            importer.notes.clear()  # the ingest stage says those
        for file in sorted(files, key=lambda file: file.stat().st_mtime):
            if not importer.has_file(file):
                returned.take_in(importer, file, file.stat().st_mtime)
        return importer.all_notes()

    def _add_inputs(self, importer: Importer) -> None:
        parsed = self.reader.read(list(self.labelled), self.settings.columns())
        importer.add_file(self.labelled[0], parsed)
        for path in self.labelled[1:]:
            importer.note_file(path, [])
        for path in self.unlabelled:
            if not importer.has_file(path):
                # Any further record is added when a label comes back for it.
                documents = pool.stream_documents(path, parsed.columns, notes := list[str]())
                rows = list(chain.from_iterable(islice(documents, self.settings.max_ranked)))
                importer.add_file(path, ParsedRows(rows, parsed.columns, notes))

    def snapshot(self) -> Snapshot:
        """What the ingest stage reads."""
        if not self.store.exists():
            return Snapshot()
        with closing((state := State(self.store)).store):
            state.refresh()
            return (snapshot.whole_project if self.is_project else snapshot.beyond_the_input)(state)
