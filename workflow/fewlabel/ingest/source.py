"""A user's file while it is read: its bytes, its options, and the warnings about it."""

import io
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO

from fewlabel.core.errors import InputError
from fewlabel.core.limits import MAX_FILE_BYTES
from fewlabel.core.storage.compressed import open_bytes
from fewlabel.ingest.exporters.exporter import Exporter
from fewlabel.ingest.rows import Columns


def option(name: str) -> str:
    """Name a field of `Columns` as a config key and as a flag."""
    return f"`{name}:` or --{name.replace('_', '-')}"


def quoted(values: Iterable[str], limit: int = 12) -> str:
    """List values in a message, cutting long ones and long lists short."""
    shown = [repr(v if len(v) <= 50 else v[:50] + "…") for v in islice(values, limit + 1)]
    return ", ".join(shown if len(shown) <= limit else [*shown[:limit], "…"])


@dataclass
class InputFile:
    """A file or folder that is being read."""

    path: Path
    columns: Columns
    notes: list[str] = field(default_factory=list)
    # False when the options were meant for another file, and so are only hints.
    strict: bool = True
    # Options from another file, for what `columns` leaves open. Its text columns may not be
    # replaced by others, since a model has learned from those.
    trained_on: Columns | None = None
    # Whether all its records are kept in memory.
    held: bool = False
    # Set when the file is first opened as text.
    encoding: str | None = field(default=None, init=False)
    head: str | None = field(default=None, init=False, repr=False)
    # Set when it is read: the program that wrote it, and the columns of its annotators' answers.
    exporter: Exporter | None = field(default=None, init=False)
    answers: dict[str, None] = field(default_factory=dict, init=False)
    _noted: set[str] = field(default_factory=set, init=False)

    @property
    def suffix(self) -> str:
        """The suffix in lower case, looking past `.gz`."""
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    def is_folder(self) -> bool:
        """Tell whether this is a folder. A path that is wrong is left for the reader to explain."""
        try:
            return self.path.is_dir()
        except OSError:
            return False

    def error(self, problem: str, place: str | None = None) -> InputError:
        """Make the error for a problem at a place such as "line 3"."""
        return InputError(
            f"{self.path}, {place}: {problem}" if place else f"{self.path}: {problem}"
        )

    def note(self, remark: str, place: str | None = None) -> None:
        """Add a warning, unless it is there already, with the first place that it applies to."""
        if remark not in self._noted:
            self._noted.add(remark)
            self.notes.append(f"{self.path.name}: {remark}{f' (first: {place})' if place else ''}.")

    @contextmanager
    def open_seekable(self) -> Iterator[IO[bytes]]:
        """Open the bytes for random access. A compressed file is unpacked to a temporary one."""
        with open_bytes(self.path) as file, tempfile.TemporaryFile() as unpacked:
            if isinstance(getattr(file, "raw", None), io.FileIO):
                yield file
            else:
                while chunk := file.read(1 << 20):
                    if unpacked.write(chunk) and unpacked.tell() > MAX_FILE_BYTES:
                        raise self.error(
                            f"unpacked, it is past the limit of {MAX_FILE_BYTES >> 20:,} MB. "
                            "Unpack it first."
                        )
                yield unpacked

    def first_bytes(self, count: int) -> bytes:
        """Read the start of the file."""
        with open_bytes(self.path) as file:
            return file.read(count)
