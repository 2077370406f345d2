"""A project's vectors. Another process makes them, so that labelling never waits for the encoder.

Usage: python -m fewlabel.project.encoding STORE FOLDER PARENT_PROCESS
"""

import hashlib
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from filelock import FileLock

from fewlabel.core.errors import InputError
from fewlabel.core.progress import progress
from fewlabel.models.live.learner import SCREENED_CHARACTERS
from fewlabel.project.questions import Question
from fewlabel.project.state import State
from fewlabel.text.encoders.descriptions import describe_classes
from fewlabel.text.encoders.encoder import Encoder
from fewlabel.text.encoders.space import VectorSpace
from fewlabel.text.preprocess.language import is_english

_CHUNK = 200
_SECONDS_BETWEEN_LOOKS = 0.25


def load_encoder(settings: Mapping[str, Any], english: bool) -> Encoder:
    """The encoder that a project's settings name."""
    folders = {settings["folder"]: Path(settings["folder"])} if "folder" in settings else {}
    return Encoder(**settings).load(english, folders)


class ProjectVectors:
    """The vectors of a project's records and of its classes, as files in a folder."""

    def __init__(self, state: State, folder: Path) -> None:
        self.state, self.folder = state, folder
        self._worker: subprocess.Popen[bytes] | None = None
        self._started_for: list[Path] = []
        self._loaded: dict[Path, np.ndarray] = {}

    @property
    def wanted(self) -> bool:
        """Whether the project uses an encoder at all."""
        return self.state.settings.get("encoder") is not False

    def _paths(self, question: Question) -> tuple[Path, Path]:
        """The records' file and the classes', named for all that they depend on."""
        encoder = self.state.settings.get("encoder")
        records = [self.state.records.digest, _characters(question), encoder]
        keys = (records, [records, _descriptions(question)])
        first, second = (hashlib.sha256(json.dumps(key).encode()).hexdigest()[:16] for key in keys)
        return self.folder / f"records-{first}.npy", self.folder / f"classes-{second}.npy"

    def _all_paths(self) -> list[Path]:
        return [path for question in self.state.questions for path in self._paths(question)]

    def ready(self, question: Question, start: bool) -> tuple[np.ndarray | None, np.ndarray | None]:
        """The records' and the classes' vectors, or None. `start` has the missing ones made."""
        paths, every = self._paths(question), self._all_paths()
        self._loaded = {path: self._loaded[path] for path in every if path in self._loaded}
        for path in set(paths) - self._loaded.keys():
            with suppress(OSError, ValueError, EOFError):
                self._loaded[path] = np.load(path)
        if start and self.wanted and paths[1] not in self._loaded and self._started_for != every:
            self.stop()
            self._started_for = every
            threads = dict.fromkeys(
                ("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(max((os.cpu_count() or 2) - 1, 1))
            )
            command = [
                sys.executable,
                "-m",
                __spec__.name,
                str(self.state.store.path),
                str(self.folder),
                str(os.getpid()),
            ]
            quiet = subprocess.DEVNULL
            self._worker = subprocess.Popen(
                command,
                stdin=quiet,
                stdout=quiet,
                stderr=quiet,
                env=threads | dict(os.environ),
            )
        return self._loaded.get(paths[0]), self._loaded.get(paths[1])

    def stop(self) -> None:
        """End the other process. What it has encoded stays in the user's cache."""
        if self._worker is not None:
            with self._worker:
                self._worker.kill()
            self._worker = None

    def progress(self) -> dict[str, Any]:
        """`done` of `total` records, and the `problem` if the encoder has failed."""
        total = len(self.state.records) * self.wanted
        found = {"done": 0, "total": total, "problem": None}
        if self.state.questions and all(path.exists() for path in self._all_paths()):
            return found | {"done": total}
        with suppress(OSError, ValueError):
            found |= json.loads((self.folder / "progress.json").read_text())
        return found

    def encode(self) -> None:
        """Make the files in this process, or wait for the one that is at it."""
        if not self.wanted:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "lock"):
            if all(path.exists() for path in self._all_paths()):
                return
            try:
                self._encode()
            except Exception as error:
                self._report(problem=str(error) or type(error).__name__)
                raise

    def _encode(self) -> None:
        state = self.state
        settings = state.settings.get("encoder") or {}
        encoder = load_encoder(settings, is_english(state.records.model_texts))
        if encoder.missing_:
            self._report(problem=encoder.missing_)
            return
        wanted = {
            q.number: (_characters(q), _descriptions(q), self._paths(q)) for q in state.questions
        }
        spaces: dict[Path, VectorSpace] = {}
        for characters, descriptions, (of_records, of_classes) in wanted.values():
            if of_records not in spaces:
                texts = [text[:characters] for text in state.records.model_texts]
                spaces[of_records] = self._encode_records(encoder, texts, of_records)
            self._save(spaces[of_records].directions(descriptions), of_classes)
        for earlier in set(self.folder.glob("*.npy")) - {
            p for *_, ps in wanted.values() for p in ps
        }:
            earlier.unlink()
        self._report()

    def _encode_records(self, encoder: Encoder, texts: list[str], path: Path) -> VectorSpace:
        vectors = np.empty((len(texts), sum(encoder.widths)), np.float32)
        for first in progress(range(0, len(texts), _CHUNK), f"encoding, {_CHUNK} texts at a time"):
            self._report(done=first)
            vectors[first : first + _CHUNK] = encoder.vectors(texts[first : first + _CHUNK])
        space = VectorSpace(encoder, vectors.mean(0))
        for first in range(0, len(texts), _CHUNK):
            vectors[first : first + _CHUNK] = space.project(vectors[first : first + _CHUNK])
        self._save(vectors, path)
        return space

    def _save(self, values: np.ndarray, path: Path) -> None:
        np.save(partial := self.folder / "partial.npy", values)
        partial.replace(path)

    def _report(self, done: int = 0, problem: str | None = None) -> None:
        (partial := self.folder / "partial.json").write_text(
            json.dumps({"done": done, "problem": problem})
        )
        partial.replace(self.folder / "progress.json")


def _characters(question: Question) -> int | None:
    """How much of each text is encoded."""
    return SCREENED_CHARACTERS if question.screens else None


def _descriptions(question: Question) -> list[str]:
    return describe_classes(list(question.classes), question.descriptions)


def _end_with(process_id: int) -> None:
    """End this process when that one has ended, even if it was killed.

    Waiting for its pipe to close would be simpler. But on Windows, reading a pipe in one thread
    blocks the import of SciPy in another.
    """
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with, args=[int(sys.argv[3])], daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)
    (project := State(Path(sys.argv[1]))).refresh()
    with suppress(InputError):
        ProjectVectors(project, Path(sys.argv[2])).encode()
