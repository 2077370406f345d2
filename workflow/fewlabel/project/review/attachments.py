"""The PDFs in a project's folder, and which record each belongs to."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import time as now
from typing import Any

from fewlabel.core.errors import InputError
from fewlabel.core.storage.provenance import checksum
from fewlabel.ingest.pdf import Pdf, RecordFinder, ScannedPdfError, read_pdf
from fewlabel.ingest.writers.tables import replacing
from fewlabel.project.duplicates import fullest_copy
from fewlabel.project.opened import OpenProject
from fewlabel.project.review import pages
from fewlabel.project.review.stages import Stage, review_question
from fewlabel.project.state import State
from fewlabel.project.store.backups import ATTACHMENTS
from fewlabel.project.wording import counted

MAX_FILES = 10_000


@dataclass
class Attachment:
    """A file, as one row of the store has it. `record` is None until it is matched."""

    sha256: str
    name: str
    record: int | None
    # `pages`, `title`, `scanned`, `by_hand` if a person chose its record or none, and `removed`.
    details: dict[str, Any]
    labeller: str
    time: float = field(default_factory=now)
    number: int = 0


def attachments(state: State) -> dict[str, Attachment]:
    """The project's files as they stand, by checksum."""
    latest = {entry.sha256: entry for entry in state.store.read("attachments", Attachment)}
    return {sha256: entry for sha256, entry in latest.items() if not entry.details.get("removed")}


def by_record(state: State) -> dict[int, list[Attachment]]:
    """The files of each record that has some, by its first copy."""
    found: dict[int, list[Attachment]] = {}
    for entry in attachments(state).values():
        if entry.record is not None:
            found.setdefault(state.records.first_copy[entry.record], []).append(entry)
    return found


def find_attachment(state: State, name: object) -> Attachment:
    """The file with this checksum, or the only one with this name."""
    every = attachments(state)
    found = [entry for entry in every.values() if str(name) in (entry.sha256, entry.name)]
    if len(found) != 1:
        problem = "Several PDFs are" if found else "No PDF is"
        raise InputError(f"{problem} called {name!r}. Give its `sha256` from `attachments()`.")
    return found[0]


def path_of(project: OpenProject, sha256: str) -> Path:
    """Where a file is kept."""
    return project.folder / ATTACHMENTS / f"{sha256}.pdf"


def assign(state: State, entry: Attachment, record: int | None, by: str, **details: Any) -> None:
    """Give a file to a record by hand, or to none. Use it within `State.changing`."""
    details = entry.details | {"by_hand": True} | details
    changed = replace(entry, record=record, details=details, labeller=by, time=now())
    state.store.append("attachments", changed)


def remove(project: OpenProject, name: object, by: str | None) -> None:
    """Delete a file from the project."""
    with project.changing("removed a PDF", by) as state:
        entry = find_attachment(state, name)
        assign(state, entry, None, state.person(by), removed=True)
    path_of(project, entry.sha256).unlink(missing_ok=True)
    shutil.rmtree(_derived(project, entry.sha256), ignore_errors=True)


def _derived(project: OpenProject, sha256: str) -> Path:
    """The folder of what is made from a file, and can be made again."""
    return project.work / "pdf" / sha256


def stored_file(project: OpenProject, entry: Attachment) -> Path:
    """Where a file is kept, which must be there."""
    if not (path := path_of(project, entry.sha256)).is_file():
        raise InputError(f"{entry.name}: is gone from {path.parent}. Attach it again.")
    return path


def page_texts(project: OpenProject, entry: Attachment) -> list[str]:
    """The text of each page. A scan has none."""
    if entry.details.get("scanned"):
        return []
    with suppress(OSError, ValueError):
        return list(json.loads((_derived(project, entry.sha256) / "text.json").read_bytes()))
    pdf = read_pdf(stored_file(project, entry), entry.name)
    _keep_text(project, entry.sha256, pdf)
    return list(pdf.pages)


def _keep_text(project: OpenProject, sha256: str, pdf: Pdf) -> None:
    _keep(_derived(project, sha256) / "text.json", json.dumps(pdf.pages).encode())


def _keep(path: Path, content: bytes) -> None:
    with suppress(InputError, OSError), replacing(path) as partial:
        partial.write_bytes(content)


def page_image(project: OpenProject, entry: Attachment, page: int, marked: str = "") -> bytes:
    """A page, from 1, as a PNG on which a phrase is highlighted."""
    if not 1 <= page <= entry.details["pages"]:
        raise InputError(f"{entry.name}: has no page {page}.")
    kept = _derived(project, entry.sha256) / f"{page}.png"
    if not marked and kept.is_file():
        return kept.read_bytes()
    image = pages.draw(stored_file(project, entry), entry.name, page, marked)
    if not marked:
        _keep(kept, image)
    return image


def pdfs_in(paths: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    """The files that are named, and the PDFs in or under the folders, each with its name."""
    for path in paths:
        if not path.is_dir():
            if not path.exists():
                raise InputError(f"{path}: there is no such file or folder. Check the path.")
            yield path, path.name
            continue
        found = (file for file in path.rglob("*.[pP][dD][fF]") if file.is_file())
        names = sorted(file.relative_to(path) for file in found)
        shown = [name for name in names if not any(part.startswith(".") for part in name.parts)]
        if not shown:
            raise InputError(f"{path}: has no PDF. Check the folder.")
        yield from ((path / name, name.as_posix()) for name in shown)


class Attaching:
    """Files on their way in. Each is read with no lock held, and stored by itself."""

    def __init__(self, project: OpenProject, by: str | None) -> None:
        self.project, self.by = project, by
        self._finders: dict[str, tuple[list[int], RecordFinder]] = {}
        with project.reading() as state:
            self._sought = set(Stage.of(state, review_question(state)).included)

    def run(self, files: Sequence[tuple[Path, str]], record: int | None = None) -> list[str]:
        """Take files in, for this record or for those that they match, and return notes.

        Raises:
            InputError: There is one file, and it cannot be read.
        """
        if len(files) > MAX_FILES:
            raise InputError(f"These are over {MAX_FILES:,} PDFs. Attach the included ones alone.")
        notes, matched = list[str](), 0
        for path, name in files:
            try:
                entry, note = self._take_in(path, name, record)
            except InputError as error:
                if len(files) == 1:
                    raise
                notes.append(f"{error} It was not attached.")
                continue
            matched += entry.record is not None
            notes += [f"{name}: {note}"] if note else []
        return [f"{matched:,} of {counted(len(files), 'PDF')} matched to a record.", *notes]

    def _take_in(self, path: Path, name: str, record: int | None) -> tuple[Attachment, str]:
        project, name = self.project, name.encode(errors="replace").decode()
        try:
            pdf = read_pdf(path, name)
            details: dict[str, Any] = {"pages": len(pdf.pages), "title": pdf.title[:300]}
        except ScannedPdfError:
            pdf, details = None, {"pages": pages.count(path, name), "scanned": True}
        sha256 = self._copy(path)
        found = self._record_of(pdf) if pdf and record is None else record
        with project.changing("attached a PDF", self.by) as state:
            entry, who = attachments(state).get(sha256), state.person(self.by)
            if entry is None:
                details["by_hand"] = record is not None
                state.store.append("attachments", Attachment(sha256, name, found, details, who))
            elif record is not None:
                assign(state, entry, record, who)
            elif entry.record is None and found is not None and not entry.details["by_hand"]:
                assign(state, entry, found, who, by_hand=False)
            entry = attachments(state)[sha256]
            note = self._note(state, entry, name)
        if pdf:
            _keep_text(project, sha256, pdf)
        return entry, note

    def _copy(self, path: Path) -> str:
        sha256 = checksum(path)
        if not (kept := path_of(self.project, sha256)).exists() or checksum(kept) != sha256:
            with replacing(kept) as partial, path.open("rb") as file, partial.open("wb") as copy:
                shutil.copyfileobj(file, copy)
                copy.flush()
                os.fsync(copy.fileno())
        return sha256

    def _note(self, state: State, entry: Attachment, name: str) -> str:
        if entry.record is None and entry.details.get("scanned"):
            return "it has no text, so it is probably a scan. Match it to its record by hand."
        if entry.record is None:
            return "no one record has its DOI or title. Match it to its record by hand."
        if state.records.first_copy[entry.record] not in self._sought:
            id_ = state.records.ids[entry.record]
            return f"its record, {id_}, is not included on title and abstract."
        return f"this is {entry.name} again." if entry.name != name else ""

    def _record_of(self, pdf: Pdf) -> int | None:
        """The included records are tried first, and the others are only read if none fits.

        Of the included, the fullest copies come first, and then all, since one may have the DOI.
        """
        for among in ("fullest", "included", "all"):
            if among not in self._finders:
                self._finders[among] = self._finder(among)
            records, finder = self._finders[among]
            if (place := finder.find(pdf)) is not None:
                return records[place]
        return None

    def _finder(self, among: str) -> tuple[list[int], RecordFinder]:
        with self.project.reading() as state:
            if among == "all":
                records, rows = list(range(len(state.records))), state.rows()
            else:
                records = [fullest_copy(state, record) for record in sorted(self._sought)]
                if among == "included":
                    records = [copy for n in records for copy in state.records.copies_of(n)]
                rows = state.rows(records)
        return records, RecordFinder(rows)
