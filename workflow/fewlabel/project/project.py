"""A labelling project: all that the Python API, the command line and the page do with one."""

import getpass
import os
import threading
import uuid
import warnings
import weakref
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from fewlabel.core.errors import InputError
from fewlabel.ingest.records import records_frame
from fewlabel.ingest.source_settings import reading_settings
from fewlabel.project import classes as class_changes
from fewlabel.project import exporting, returned
from fewlabel.project.classes import Classes
from fewlabel.project.encoding import ProjectVectors
from fewlabel.project.queue import Learner, Offer, View
from fewlabel.project.records import Importer, read_files
from fewlabel.project.state import State
from fewlabel.project.status import status
from fewlabel.project.store import FILE, Action, Decision, Store
from fewlabel.text.encoders.hub import encoder_settings

if TYPE_CHECKING:
    import pandas as pd

File = str | os.PathLike[str]


@contextmanager
def new_store(path: Path, seed: int = 0) -> Iterator[State]:
    """A store to fill, which appears at `path` only if that succeeds."""
    with (
        Store.creating(path) as partial,
        closing((state := State(partial)).store),
        state.changing(),
    ):
        state.store.set({"identity": uuid.uuid4().hex, "seed": seed})
        yield state


def default_labeller() -> str:
    """The user's name on this machine."""
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "labeller"


class Project:
    """Records to label, the decisions on them, and a model that learns as those come.

    Several threads and processes may work on one project at once. docs/labelling.md has the manual.
    """

    def __init__(self, folder: File) -> None:
        self.folder = Path(folder).expanduser().absolute()
        if not (self.folder / FILE).is_file():
            raise InputError(
                f"{folder}: has no {FILE}, so it is no project. Check the path, or start one with "
                "`fewlabel label FILE --out DIR`."
            )
        self._state, self._learner = State(self.folder / FILE), Learner()
        self._vectors = ProjectVectors(self._state)
        # A refit holds the second lock alone, so that it delays no decision.
        self._lock, self._refitting = threading.RLock(), threading.Lock()
        self._finalise = weakref.finalize(self, _close, self._state, self._vectors)
        self._state.refresh()

    @classmethod
    def create(
        cls,
        folder: File,
        files: File | Sequence[File],
        criteria: str | None = None,
        classes: Classes | None = None,
        multi_label: bool = False,
        encoder: File | Literal[False] | None = None,
        seed: int = 0,
        **options: Any,
    ) -> Self:
        """Start a screening project with `criteria`, or a classifying one with `classes`.

        The options are those of `fewlabel.read`. Labels in the files become decisions. With
        `encoder=False`, records are ranked by their words alone.
        """
        settings, path = reading_settings(files, options), Path(folder).expanduser() / FILE
        if path.exists():
            raise InputError(f"{folder}: has a project already. Open it, or choose another folder.")
        with new_store(path, seed) as state:
            state.store.set({"encoder": encoder and encoder_settings(encoder)})
            if criteria is not None or classes is not None:
                class_changes.set_task(state, criteria, classes, multi_label)
            importer = Importer(state)
            for file, parsed in read_files(settings):
                importer.add_file(file, parsed)
            state.store.set({"multi_label": multi_label or bool(state.settings.get("multi_label"))})
        return cls(folder)

    @property
    def settings(self) -> dict[str, Any]:
        """The task, and how the input was read. Internal to fewlabel."""
        with self._reading() as state:
            return state.settings | {"classes": state.classes, "positive": state.positive}

    def close(self) -> None:
        """Stop the encoder and close the store. Nothing is unsaved, so this is optional."""
        self._finalise()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _reading(self) -> Iterator[State]:
        with self._lock:
            self._state.refresh()
            yield self._state

    @contextmanager
    def _changing(self, edit: bool = True) -> Iterator[State]:
        """An `edit` is a change outside the log that the workflow should notice."""
        with self._lock, self._state.changing():
            yield self._state
            if edit:
                self._state.store.set({"edits": self._state.settings.get("edits", 0) + 1})

    def add(self, files: File | Sequence[File], **options: Any) -> list[str]:
        """Add the new records of a later search, and return notes on what was read."""
        with self._changing() as state:
            importer = Importer(state)
            for file, parsed in read_files(reading_settings(files, options)):
                if not importer.has_file(file):
                    importer.add_file(file, parsed)
        return importer.all_notes()

    def import_labels(self, file: File) -> list[str]:
        """Take in a filled-in export, or another tool's, and return notes on what changed."""
        with self._changing() as state:
            importer, path = Importer(state), Path(file).expanduser()
            if not path.is_file():
                raise InputError(f"{file}: there is no such file. Check the path.")
            if not importer.has_file(path):
                returned.take_in(importer, path, path.stat().st_mtime)
        return importer.all_notes()

    def set_task(
        self, criteria: str | None = None, classes: Classes | None = None, multi_label: bool = False
    ) -> None:
        """Set or change the criteria; or add classes, and change their descriptions."""
        with self._changing() as state:
            class_changes.set_task(state, criteria, classes, multi_label)

    def add_class(self, name: str, description: str = "") -> None:
        """Add a class."""
        self.set_task(classes={name: description})

    def rename_class(self, name: str, new: str) -> None:
        """Rename a class, in earlier decisions too."""
        with self._changing() as state:
            class_changes.rename_class(state, name, new)

    def merge_classes(self, name: str, into: str) -> None:
        """Count one class's decisions for another."""
        with self._changing() as state:
            class_changes.merge_classes(state, name, into)

    def configure(
        self,
        target_recall: float | None = None,
        overlap: bool | None = None,
        keywords: Sequence[str] | None = None,
    ) -> None:
        """Set the stopping test's target, whether labellers share records, or the keywords."""
        if target_recall is not None and not 0 < target_recall < 1:
            raise InputError(f"The target recall cannot be {target_recall}. Give one such as 0.95.")
        given = {"target_recall": target_recall, "overlap": overlap, "keywords": keywords}
        with self._changing(edit=False) as state:
            state.store.set({name: value for name, value in given.items() if value is not None})

    def prepare(self) -> None:
        """Wait until the encoder has read everything. If there is none to be had, warn."""
        with self._reading():
            self._vectors.stop()
        self._vectors.encode()
        if problem := self._vectors.progress()["problem"]:
            warnings.warn(f"Records are ranked by their words alone. {problem}", stacklevel=2)
        with self._refitting:
            self._learner.words(self._view(None, start=False))

    def _view(self, by: str | None, start: bool = True) -> View:
        with self._reading() as state:
            view = View.of(state, by)
            view.vectors, view.directions = self._vectors.ready(start)
            return view

    def _offers(self, count: int, by: str | None, held: Collection[int] = ()) -> list[Offer]:
        """`held` are records that the labeller has in hand, which are not offered again."""
        if count < 0:
            raise InputError(f"Cannot offer {count} records. Ask for 1 or more.")
        with self._reading() as state:
            _need_task(state)
        with self._refitting:
            offers = self._learner.offers(self._view(by), count + len(held))
        offers = [offer for offer in offers if offer[0] not in held][:count]
        # Only how a record was chosen rests on this, so a project that is read-only still ranks.
        with self._lock, suppress(InputError, OSError):
            self._state.store.note_offers(offers, by or "")
        return offers

    def next(self, count: int = 1, by: str | None = None) -> "pd.DataFrame":
        """The records to label next, best first, as `fewlabel.read` gives them.

        With `by`, also those that just one other labeller has decided, without that decision.
        """
        numbers = [record for record, _ in self._offers(count, by)]
        with self._reading() as state:
            rows = state.store.rows(numbers)
            for number, row in zip(numbers, rows, strict=True):
                row.id = state.ids[number]
            frame = records_frame(rows, [None] * len(rows))
            frame.attrs = {"positive": state.positive, "notes": []}
        return frame

    def label(
        self,
        id: str,
        labels: str | Iterable[str],
        by: str | None = None,
        note: str = "",
        reason: str = "",
        settle: bool = False,
        request: str | None = None,
    ) -> None:
        """Decide on a record. The decision is on disk when this returns.

        `settle` makes it final, whatever others say. Of calls with one `request`, the first counts.
        """
        names = [labels] if isinstance(labels, str) else list(dict.fromkeys(map(str, labels)))
        self._decide(id, "settle" if settle else "label", names, by, note, reason, request)

    def skip(
        self, id: str, by: str | None = None, note: str = "", request: str | None = None
    ) -> None:
        """Put a record off. It comes back after all the others."""
        self._decide(id, "skip", [], by, note, "", request)

    def _decide(
        self,
        id_: str,
        action: Action,
        names: list[str],
        by: str | None,
        note: str,
        reason: str,
        request: str | None,
    ) -> None:
        with self._lock, self._state.store.transaction():
            (state := self._state).refresh()
            _need_task(state)
            record, who = state.record(id_), (by or "").strip() or default_labeller()
            if action != "skip" and len(names) != 1 and not state.settings.get("multi_label"):
                raise InputError(f"A record takes exactly one of {', '.join(state.classes)}.")
            numbers = tuple(map(state.class_number, names))
            if not self._is_repeat(request):
                chosen = state.store.how_offered(state.first_copy[record], who)
                state.store.append(
                    Decision(
                        record,
                        action,
                        numbers,
                        who,
                        note=note,
                        reason=reason,
                        chosen=chosen,
                        request=request,
                    )
                )

    def _is_repeat(self, request: str | None) -> bool:
        return bool(self._state.store.query("SELECT 1 FROM decisions WHERE request = ?", [request]))

    def undo(self, by: str | None = None, request: str | None = None) -> str | None:
        """Take back the last decision or skip of this labeller, or of anyone. Returns its id.

        It stays in the record's history. Labels from files are changed by labelling again.
        """
        return self._undo(by, request, None)

    def _undo(self, by: str | None, request: str | None, made_by_request: str | None) -> str | None:
        with self._lock, self._state.store.transaction():
            (state := self._state).refresh()
            for last in reversed(state.log):
                if request is not None and last.request == request:
                    return state.ids[last.record]
            for last in state.undoable(by):
                if made_by_request in (None, last.request):
                    state.store.append(
                        Decision(
                            last.record,
                            "undo",
                            (),
                            last.labeller,
                            chosen=last.chosen,
                            undoes=last.number,
                            request=request,
                        )
                    )
                    return state.ids[last.record]
        return None

    def start_audit(self, size: int = 200) -> None:
        """Draw unread records at random, which `next` offers first. They bound the recall."""
        with self._changing() as state:
            if not state.positive or size < 1:
                raise InputError("An audit is for a screening project, and of at least one record.")
            labelled = state.labelled()
            unread = sorted(set(state.first_copy) - labelled.keys())
            random = np.random.default_rng([state.settings["seed"], len(state.log)])
            found = sum(state.positive in labels for labels in labelled.values())
            sample = random.permutation(unread)[:size].tolist()
            state.store.set(
                {"audit": {"pool": len(unread), "found_before": found, "sample": sample}}
            )

    def history(self, id: str) -> list[dict[str, Any]]:
        """All that was ever decided on a record or its duplicates, oldest first."""
        with self._reading() as state:
            return [
                {
                    name: getattr(d, name)
                    for name in ("action", "labeller", "note", "reason", "origin", "chosen")
                }
                | {"labels": list(state.labels_of(d)), "undone": d.number in state.undone}
                | {"time": datetime.fromtimestamp(d.time, UTC).isoformat(timespec="seconds")}
                for d in state.history.get(state.first_copy[state.record(id)], ())
            ]

    def status(self) -> dict[str, Any]:
        """Counts, agreement, conflicts, the stopping test, and a sentence for a methods section."""
        with self._reading() as state:
            return status(state) | {"encoder": self._vectors.progress()}

    def estimate(self) -> dict[str, Any] | None:
        """The ranking model's accuracy on labels that it did not choose, if there are enough."""
        with self._refitting:
            return self._learner.estimate(self._view(None, start=False))

    def export(self, file: File) -> list[str]:
        """Write every record to .xlsx, .csv, .ris, .jsonl or .parquet, and return notes."""
        with self._refitting:
            view = self._view(None, start=False)
            order = self._learner.order(view) if view.classes else []
        with self._reading() as state:
            return exporting.export(state, order, Path(file).expanduser())


def _need_task(state: State) -> None:
    if not state.classes:
        raise InputError("The project has no task yet. Give it criteria, or classes.")


def _close(state: State, vectors: ProjectVectors) -> None:
    vectors.stop()
    state.store.close()
