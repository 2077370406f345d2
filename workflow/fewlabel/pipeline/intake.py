"""The one way that labels come into a run: into the store, and from there into a snapshot."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock

from fewlabel.core.errors import InputError
from fewlabel.core.storage import objects
from fewlabel.core.storage.provenance import checksum
from fewlabel.ingest.dataset import pool
from fewlabel.ingest.dataset.assembly import read_input
from fewlabel.ingest.dataset.combine import Combined
from fewlabel.ingest.dataset.snapshot import Snapshot
from fewlabel.ingest.reader import FileReader, ProjectReader, Reader
from fewlabel.ingest.rows import ParsedRows
from fewlabel.ingest.source_settings import SourceSettings
from fewlabel.pipeline.fingerprint import fingerprint
from fewlabel.pipeline.job import paths
from fewlabel.pipeline.returned import edited_files, keep_copy, returned_files, was_kept
from fewlabel.pipeline.stores import store_path
from fewlabel.project import snapshot
from fewlabel.project.files.returned import ReturnedFile, has_taken_in
from fewlabel.project.files.run_input import File, RunInput, import_input
from fewlabel.project.migration import open_state
from fewlabel.project.questions import Question
from fewlabel.project.state import State, new_state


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
    # The settings of its models' encoder, or False. A project that a run has made uses the same.
    encoder: dict[str, Any] | Literal[False] = False

    @classmethod
    def of_job(cls, dataset: str, job: dict[str, Any], inputs: Any) -> "Intake":
        """From the parameters and the input files of the rule `snapshot`."""
        labelled, unlabelled = paths(inputs.labelled), paths(inputs.unlabelled)
        reader, settings = objects.restore(job["reader"]), SourceSettings(**job["settings"])
        return cls(
            Path(),
            dataset,
            reader,
            settings,
            labelled,
            unlabelled,
            Path(job["review"]),
            job["encoder"],
        )

    @property
    def is_project(self) -> bool:
        """Whether the store is all the input that the dataset has."""
        return isinstance(self.reader, ProjectReader)

    @property
    def store(self) -> Path:
        """The store's path. A public corpus has none until labels come back for it."""
        return store_path(self.directory, None if self.is_project else self.dataset)

    def question(self, state: State) -> Question:
        """The question that the dataset's labels answer."""
        if isinstance(self.reader, ProjectReader):
            return state.question(self.reader.question, required=False)
        return RunInput.of(state).question_in(state)

    def take_in(self, given: Sequence[Path] = (), always: bool = False) -> list[str]:
        """Bring the store up to date with the inputs, and with all files that have come back.

        An error changes nothing. With `always`, a public corpus gets a store too.
        """
        edited, kept = edited_files(self.review), returned_files(self.dataset, self.directory)
        (self.directory / "work").mkdir(parents=True, exist_ok=True)
        # Two datasets of one run must not both make the first store.
        with FileLock(self.directory / "work" / "labels.lock"):
            if not self.store.exists():
                if self.is_project:
                    raise InputError(
                        f"{self.directory.absolute()}: has no project. Name the labelled FILE."
                    )
                if not (isinstance(self.reader, FileReader) or edited or kept or given or always):
                    return []
            with self._changing() as state:
                is_new, notes = not len(state.records), []
                if is_new:
                    self._add_inputs(state)
                notes += self._add_returned(state, kept, [*edited, *given], is_new)
                notes += self._add_inputs(state)
        for file in [*edited, *given]:
            keep_copy(file, self.dataset, self.directory)
        return notes

    def take_in_returned(self) -> list[str]:
        """Take in the files that have come back, for a dataset whose input may be gone."""
        edited, kept = edited_files(self.review), returned_files(self.dataset, self.directory)
        with self._changing() as state:
            notes = self._add_returned(state, kept, edited, False)
        for file in edited:
            keep_copy(file, self.dataset, self.directory)
        return notes

    @contextmanager
    def _changing(self) -> Iterator[State]:
        if self.store.exists():
            with closing(open_state(self.store)) as state, state.changing():
                yield state
            return
        with new_state(self.store) as state:
            # The same input gives the same sheets, wherever it is run.
            mark = hashlib.sha256(" ".join(map(checksum, self.labelled)).encode()).hexdigest()[:8]
            state.store.set(datasets=[self.dataset], mark=mark, encoder_of_last_run=True)
            state.refresh()
            yield state

    def _add_returned(
        self, state: State, kept: Sequence[Path], fresh: Sequence[Path], is_new: bool
    ) -> list[str]:
        notes = []
        for file in sorted([*kept, *fresh], key=lambda file: file.stat().st_mtime):
            # In a folder from before there was a store, a later file corrected an earlier one.
            copy = "reviewed" if is_new and file in kept and was_kept(file) else None
            if not (file in kept and has_taken_in(state, file)):
                returned = ReturnedFile(state, file, copy=copy, question=self.question(state))
                notes += returned.take_in()
        return notes

    def _add_inputs(self, state: State) -> list[str]:
        if (
            state.settings.get("encoder_of_last_run")
            and state.settings.get("encoder") != self.encoder
        ):
            state.store.set(encoder=self.encoder)
        if self.is_project:
            return []
        files = [(path.name, checksum(path)) for path in [*self.labelled, *self.unlabelled]]
        read_by = objects.describe(self.reader), self.settings, fingerprint("snapshot", self.reader)
        digest = hashlib.sha256(repr([files, read_by]).encode()).hexdigest()
        if digest == RunInput.of(state).digest:
            return []
        whole = read_input(self.reader, self.settings, self.labelled, self.unlabelled)
        parts = whole.parts if isinstance(whole, Combined) else [(self.labelled[0], whole)]
        pools = list(self._small_pools(whole))
        state.store.set(streamed_files=len(self.unlabelled) - len(pools))
        notes = import_input(state, digest, whole, parts, pools)
        state.refresh()
        return notes

    def _small_pools(self, whole: ParsedRows) -> Iterator[File]:
        """The unlabelled files that can all be ranked. Larger ones stream past the store."""
        room, columns = (
            self.settings.max_ranked,
            whole.columns.model_copy(update={"ignore_labels": True}),
        )
        for path in self.unlabelled:
            documents = list(islice(pool.stream_documents(path, whole.columns, []), room + 1))
            if len(documents) <= room:
                room -= len(documents)
                yield path, ParsedRows(list(chain.from_iterable(documents)), columns)

    def snapshot(self) -> Snapshot:
        """What the run trains on."""
        if not self.store.exists():
            return Snapshot(
                **vars(read_input(self.reader, self.settings, self.labelled, self.unlabelled))
            )
        with closing(open_state(self.store)) as state, state.store.transaction(write=False):
            state.refresh()
            if self.is_project:
                return snapshot.of_project(state, self.question(state))
            return RunInput.of(state).snapshot(state)
