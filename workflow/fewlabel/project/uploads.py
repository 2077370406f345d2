"""Files that wait, while a person checks how they are read, before they go into a project."""

import json
import re
import shutil
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from fewlabel.core.errors import InputError
from fewlabel.core.storage.provenance import checksum
from fewlabel.ingest.formats.registry import read_table
from fewlabel.ingest.rows import Columns, ParsedRows
from fewlabel.ingest.source import InputFile
from fewlabel.ingest.source_settings import reading_settings
from fewlabel.ingest.userfile import read_labelled
from fewlabel.project.files.from_export import is_export
from fewlabel.project.files.input_labels import inferred_task
from fewlabel.project.files.sources import FileImport, last_imports
from fewlabel.project.state import State

MAX_FILES = 200
# Uploads that nobody has come back to for this long are deleted.
KEPT_SECONDS = 86400
_PREVIEW, _PREVIEW_CHARACTERS = 3, 300


@dataclass
class Reading:
    """How a file is read under some options."""

    options: dict[str, Any] = field(default_factory=dict)
    # The file's columns, and the roles that they were given or guessed to have.
    names: list[str] = field(default_factory=list)
    roles: dict[str, Any] = field(default_factory=dict)
    records: int = 0
    labelled: int = 0
    classes: list[str] = field(default_factory=list)
    # The first records: id, text and labels.
    preview: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_export: bool = False
    # Why it cannot be read.
    problem: str | None = None
    # In a project: the source that it seems to be a version of, and whether it is that very file.
    source: str | None = None
    is_repeat: bool = False


@dataclass
class Upload:
    """One file, in a folder of its own, since two may have one name."""

    folder: Path

    @property
    def path(self) -> Path:
        """The file, under the name that it came with."""
        return next((self.folder / "file").iterdir())

    @property
    def reading(self) -> Reading:
        """The last result of `read`."""
        with suppress(FileNotFoundError):
            return Reading(**json.loads((self.folder / "reading.json").read_text()))
        return Reading(problem=f"{self.path.name}: has not been read yet. Reload the page.")

    def read(self, options: Mapping[str, Any]) -> ParsedRows | None:
        """Try some options of `fewlabel.read`, and keep what they give, even an error."""
        found, parsed, path = Reading(dict(options)), None, self.path
        try:
            columns = reading_settings(path, options).columns()
            found.names = _column_names(path, columns)
            found.is_export = is_export(path, columns)
            source = InputFile(path, columns, strict=not found.is_export)
            parsed = read_labelled(source, need_labels=False)
        except InputError as error:
            found.problem = str(error).replace(str(path), path.name)
        else:
            found.roles, found.notes = parsed.columns.model_dump(), parsed.notes
            found.records, found.classes = len(parsed.rows), inferred_task(parsed)[0]
            found.labelled = sum(row.labels is not None for row in parsed.rows)
            found.preview = [
                [row.id, row.text[:_PREVIEW_CHARACTERS], "; ".join(row.labels or ())]
                for row in parsed.rows[:_PREVIEW]
            ]
        self._keep(found)
        return parsed

    def compare(self, state: State, parsed: ParsedRows) -> None:
        """Note which of a project's sources the file would be taken for."""
        found, digest = self.reading, checksum(self.path)
        for number, entry in last_imports(state).items():
            if entry.sha256 == digest:
                found.source, found.is_repeat = state.sources[number].name, True
        if not found.is_repeat:
            earlier = FileImport(state, self.path, parsed).earlier_source()
            found.source = found.source if earlier is None else state.sources[earlier].name
        self._keep(found)

    def _keep(self, reading: Reading) -> None:
        (self.folder / "reading.json").write_text(json.dumps(asdict(reading)))


def _column_names(path: Path, columns: Columns) -> list[str]:
    table = read_table(InputFile(path, columns, strict=False))
    later = (name for record in islice(table.records, 200) for name in record.cells)
    return list(dict.fromkeys([*table.names, *later]))


class Batch:
    """The files that were dropped together. Its name is random, and made by the page."""

    def __init__(self, parent: Path, name: str) -> None:
        if not re.fullmatch(r"[0-9a-f]{16}", name):
            raise InputError("These files are no longer here. Drop them again.")
        self.name, self.folder = name, parent / f"batch-{name}"

    @property
    def uploads(self) -> list[Upload]:
        """In the order in which they came."""
        return [Upload(file.parent.parent) for file in sorted(self.folder.glob("*/file/*"))]

    def find(self, name: str) -> Upload:
        """The upload whose folder has this name."""
        for upload in self.uploads:
            if upload.folder.name == name:
                return upload
        raise InputError("That file is no longer here. Drop it again.")

    def add(self, file: Path) -> Upload:
        """Move a file here."""
        if len(self.uploads) >= MAX_FILES:
            raise InputError(f"At most {MAX_FILES} files go in at once. Add the others afterwards.")
        for left in self.folder.parent.glob("*"):
            if time.time() - left.stat().st_mtime > KEPT_SECONDS:
                shutil.rmtree(left, ignore_errors=True)
        self.folder.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=f"{time.time_ns()}-", dir=self.folder))
        (folder / "file").mkdir()
        shutil.move(file, folder / "file" / file.name)
        return Upload(folder)

    def ready(self) -> list[Upload]:
        """The uploads, if there are some and all can be read."""
        if not (uploads := self.uploads):
            raise InputError("There is no file. Drop one first.")
        for upload in uploads:
            if upload.reading.problem:
                raise InputError(
                    f"{upload.path.name} cannot be read yet. Correct its columns, or remove it."
                )
        return uploads

    def discard(self, upload: Upload | None = None) -> None:
        """Delete one file, or all."""
        shutil.rmtree(upload.folder if upload else self.folder, ignore_errors=True)
